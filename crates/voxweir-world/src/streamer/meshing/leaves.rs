//! The chunks that are drawn or are to be, and the order in which they are meshed.

use std::collections::{BTreeSet, VecDeque};
use std::mem;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_mesh::Neighbourhood;
use voxweir_voxel::{BlockBox, BlockRegistry, ChunkKey, MAX_LEVEL};

use super::leaf::{Awaited, Leaf, State};
use crate::chunk_map::ChunkMap;
use crate::edits::chunks_spanned;
use crate::haste::Haste;
use crate::plan::Want;
use crate::streamer::sky::Sky;

/// How many leaves there are of the sorts that are asked about in every frame.
#[derive(Clone, Copy, Default)]
pub(in crate::streamer) struct Counts {
    pub(crate) in_view: usize,
    /// In view, and not drawn.
    pub(crate) missing: usize,
    pub(crate) missing_stand_ins: usize,
    /// Neither done nor failed.
    pub(crate) busy: usize,
}

impl Counts {
    fn count(&mut self, leaf: &Leaf, sign: isize) {
        for (count, applies) in [
            (&mut self.in_view, leaf.want.is_in_view),
            (&mut self.missing, leaf.want.is_in_view && !leaf.is_drawn),
            (
                &mut self.missing_stand_ins,
                !leaf.want.is_in_view && !leaf.is_drawn,
            ),
            (
                &mut self.busy,
                !matches!(leaf.state, State::Done | State::Failed),
            ),
        ] {
            *count = count.wrapping_add_signed(sign * isize::from(applies));
        }
    }
}

pub(super) struct Leaves {
    leaves: ChunkMap<Leaf>,
    /// Leaves to mesh, with normal haste and early. A key that is no longer queued is skipped when
    /// its turn comes.
    queues: [VecDeque<ChunkKey>; 2],
    /// For each chunk that is awaited, a bit for each index at which a leaf has it as a neighbour.
    awaited: HashMap<ChunkKey, u32>,
    failed: BTreeSet<ChunkKey>,
    /// Leaves that may have a wall to remove.
    walled: BTreeSet<ChunkKey>,
    counts: Counts,
    /// It knows every full-detail leaf while meshes are lit, and otherwise none.
    pub(super) sky: Sky,
    is_lit: bool,
}

impl Leaves {
    pub(super) fn new(blocks: &BlockRegistry) -> Self {
        Self {
            leaves: ChunkMap::default(),
            queues: Default::default(),
            awaited: HashMap::new(),
            failed: BTreeSet::new(),
            walled: BTreeSet::new(),
            counts: Counts::default(),
            sky: Sky::new(blocks),
            is_lit: false,
        }
    }

    pub(super) fn is_lit(&self) -> bool {
        self.is_lit
    }

    pub(super) fn takes_light(&self, key: ChunkKey) -> bool {
        self.is_lit && key.level() == 0
    }

    pub(super) fn set_lit(&mut self, is_lit: bool) {
        if mem::replace(&mut self.is_lit, is_lit) == is_lit {
            return;
        }
        for key in self.make_full_detail_stale() {
            match is_lit {
                true => self.sky.add_leaf(key, Haste::Normal),
                false => self.sky.remove_leaf(key),
            }
        }
    }

    /// Returns those leaves.
    pub(super) fn make_full_detail_stale(&mut self) -> Vec<ChunkKey> {
        let keys = self.leaves.iter().map(|(key, _)| key);
        let mut keys = Vec::from_iter(keys.filter(|key| key.level() == 0));
        keys.sort_unstable();
        for &key in &keys {
            self.change(key, |leaf| {
                leaf.is_stale |= leaf.may_have_faces();
                if leaf.state == State::AwaitingSky {
                    leaf.state = State::Queued;
                }
            });
        }
        keys
    }

    pub(super) fn get(&self, key: ChunkKey) -> Option<Leaf> {
        self.leaves.get(key).copied()
    }

    pub(super) fn in_view(&self) -> impl Iterator<Item = ChunkKey> {
        let leaves = self.leaves.iter();
        leaves.filter_map(|(key, leaf)| leaf.want.is_in_view.then_some(key))
    }

    pub(super) fn counts(&self) -> Counts {
        self.counts
    }

    pub(super) fn failed(&self) -> usize {
        self.failed.len()
    }

    pub(super) fn len(&self) -> usize {
        self.leaves.len()
    }

    /// The leaves of every level that hold any block of a box, finest first.
    pub(super) fn meeting(&self, blocks: BlockBox) -> Vec<ChunkKey> {
        let meets = |key: &ChunkKey| blocks.intersection(key.bounds()).is_some();
        let mut keys: Vec<_> = if chunks_spanned(blocks, 0) < self.leaves.len() as u128 {
            let keys = (0..=MAX_LEVEL).flat_map(|level| ChunkKey::covering(blocks, level));
            keys.filter(|&key| self.leaves.contains(key)).collect()
        } else {
            self.leaves
                .iter()
                .map(|(key, _)| key)
                .filter(meets)
                .collect()
        };
        keys.sort_unstable();
        keys
    }

    pub(super) fn make_stale(&mut self, key: ChunkKey) {
        self.change(key, |leaf| {
            leaf.is_stale = true;
            if leaf.state == State::Failed {
                leaf.state = State::Queued;
            }
        });
    }

    /// Adds a leaf, or changes what is wanted of it.
    pub(super) fn show(&mut self, key: ChunkKey, want: Want) -> Leaf {
        if !self.leaves.contains(key) {
            let leaf = Leaf {
                want,
                state: if want.is_deferred {
                    State::Done
                } else {
                    State::Queued
                },
                built: None,
                is_drawn: false,
                group: 0,
                is_stale: false,
            };
            self.leaves.insert(key, leaf);
            self.counts.count(&leaf, 1);
            if self.takes_light(key) {
                self.sky.add_leaf(key, want.haste);
            }
            self.queues[want.haste as usize].extend((!want.is_deferred).then_some(key));
            return leaf;
        }
        self.change(key, |leaf| leaf.want = want)
    }

    pub(super) fn remove(&mut self, key: ChunkKey) -> Option<Leaf> {
        let leaf = self.leaves.remove(key)?;
        self.counts.count(&leaf, -1);
        self.walled.remove(&key);
        if self.takes_light(key) {
            self.sky.remove_leaf(key);
        }
        self.leave_state(key, leaf.state);
        // When meshing is held back, skipped keys would pile up behind the head of a queue.
        for queue in &mut self.queues {
            if queue.len() > 2 * self.leaves.len() + 64 {
                let mut seen = hashbrown::HashSet::new();
                queue.retain(|key| is_queued(&self.leaves, *key) && seen.insert(*key));
            }
        }
        Some(leaf)
    }

    /// Changes a leaf, queues it if that leaves it in need of a mesh, and returns it as it now is.
    pub(super) fn change(&mut self, key: ChunkKey, change: impl FnOnce(&mut Leaf)) -> Leaf {
        let leaf = self.leaves.get_mut(key).expect("the chunk is a leaf");
        let old = *leaf;
        change(leaf);
        if leaf.state == State::Done && leaf.needs_mesh() {
            leaf.state = State::Queued;
        } else if leaf.state == State::Done && leaf.has_wall_to_remove() {
            self.walled.insert(key);
        }
        let new = *leaf;
        self.counts.count(&old, -1);
        self.counts.count(&new, 1);
        if new.state != old.state {
            self.leave_state(key, old.state);
        }
        match new.state {
            State::Queued if old.state != State::Queued || new.haste() > old.haste() => {
                self.queues[new.haste() as usize].push_back(key)
            }
            State::Blocked(Awaited { watched: index, .. }) => {
                *self.awaited.entry(neighbour(key, index)).or_default() |= 1 << index
            }
            State::Failed => _ = self.failed.insert(key),
            _ => {}
        }
        new
    }

    pub(super) fn set_state(&mut self, key: ChunkKey, state: State) {
        self.change(key, |leaf| leaf.state = state);
    }

    fn leave_state(&mut self, key: ChunkKey, state: State) {
        if state == State::Failed {
            self.failed.remove(&key);
        } else if let State::Blocked(Awaited { watched: index, .. }) = state
            && let Entry::Occupied(mut waiters) = self.awaited.entry(neighbour(key, index))
        {
            *waiters.get_mut() &= !(1 << index);
            if *waiters.get() == 0 {
                waiters.remove();
            }
        }
    }

    /// Counts down the leaves that were watching this chunk. Each is queued, or watches another that it lacks.
    pub(super) fn wake(&mut self, loaded: ChunkKey, is_awaited: impl Fn(ChunkKey) -> bool) {
        let mut waiters = self.awaited.remove(&loaded).unwrap_or_default();
        while waiters != 0 {
            let index = waiters.trailing_zeros();
            waiters &= waiters - 1;
            let key = loaded.offset(Neighbourhood::OFFSETS[index as usize].map(|c| -c));
            self.change(key, |leaf| {
                let State::Blocked(Awaited { all, .. }) = leaf.state else {
                    return;
                };
                let mut all = all & !(1 << index);
                while all != 0 && !is_awaited(neighbour(key, all.trailing_zeros() as u8)) {
                    all &= all - 1;
                }
                let watched = all.trailing_zeros() as u8;
                leaf.state = match all {
                    0 => State::Queued,
                    _ => State::Blocked(Awaited { watched, all }),
                };
            });
        }
    }

    /// Queues the leaves with needless walls, at rest or once no leaf is missing. In a flight that outruns the
    /// workers, most would be replaced before that helped. Returns whether there were any.
    pub(super) fn remove_walls_if_due(&mut self, is_at_rest: bool) -> bool {
        let is_due = (is_at_rest || self.counts.missing == 0) && !self.walled.is_empty();
        while is_due && let Some(key) = self.walled.pop_first() {
            let leaf = self.get(key).expect("only leaves have walls");
            if leaf.state == State::Done && leaf.has_wall_to_remove() {
                self.set_state(key, State::Queued);
            }
        }
        is_due
    }

    pub(super) fn is_idle(&self) -> bool {
        self.counts.busy == 0 && self.walled.is_empty()
    }

    /// Puts a leaf back in its queue, if it was taken out and given no other state.
    pub(super) fn requeue(&mut self, key: ChunkKey) {
        if let Some(leaf) = self.get(key).filter(|leaf| leaf.state == State::Queued) {
            self.queues[leaf.haste() as usize].push_back(key);
        }
    }

    /// At least as many as are queued with this haste.
    pub(super) fn queued(&self, haste: Haste) -> usize {
        self.queues[haste as usize].len()
    }

    /// The next leaf that was queued with this haste. The caller gives it another state.
    pub(super) fn pop_queued(&mut self, haste: Haste) -> Option<(ChunkKey, Leaf)> {
        std::iter::from_fn(|| self.queues[haste as usize].pop_front())
            .filter_map(|key| Some((key, *self.leaves.get(key)?)))
            .find(|(_, leaf)| leaf.state == State::Queued)
    }

    pub(super) fn retry_failed(&mut self) {
        for key in mem::take(&mut self.failed) {
            self.set_state(key, State::Queued);
        }
    }
}

pub(super) fn neighbour(key: ChunkKey, index: u8) -> ChunkKey {
    key.offset(Neighbourhood::OFFSETS[usize::from(index)])
}

fn is_queued(leaves: &ChunkMap<Leaf>, key: ChunkKey) -> bool {
    leaves
        .get(key)
        .is_some_and(|leaf| leaf.state == State::Queued)
}
