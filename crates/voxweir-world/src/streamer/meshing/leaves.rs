//! The chunks that are drawn or are to be, and how far each one's mesh has got.

use std::collections::{BTreeSet, VecDeque};
use std::mem;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_mesh::Neighbourhood;
use voxweir_scheduler::RequestId;
use voxweir_voxel::{BlockBox, ChunkKey, FaceSet, MAX_LEVEL};

use crate::edits::chunks_spanned;
use crate::haste::Haste;
use crate::plan::Want;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Queued,
    Blocked(Awaited),
    Running {
        id: RequestId,
        seams: FaceSet,
    },
    /// It needs no mesh now.
    Done,
    Failed,
}

/// The chunks that a leaf lacks, by their indices in [`Neighbourhood::OFFSETS`].
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Awaited {
    /// The one whose arrival wakes it.
    pub(super) watched: u8,
    /// A bit for each that had not come when it was last looked at.
    pub(super) all: u32,
}

/// What is known of a leaf's latest mesh.
#[derive(Clone, Copy)]
pub(super) struct Built {
    pub(super) seams: FaceSet,
    pub(super) has_faces: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub(super) want: Want,
    pub(super) state: State,
    pub(super) built: Option<Built>,
    /// Whether its meshes go out as they are built. An empty one counts.
    pub(super) is_drawn: bool,
    /// The number of the group that first drew it.
    pub(super) group: u64,
    /// Whether its latest mesh, or the one on its way, must be made again though no seam has changed.
    pub(super) is_stale: bool,
}

impl Leaf {
    fn closes_its_seams(&self) -> bool {
        self.built
            .is_some_and(|built| built.seams.is_superset(self.want.seams))
    }

    /// Whether it closes the seams that the plan asks for, and no mesh on its way would open one.
    pub(super) fn is_ready(&self) -> bool {
        match self.state {
            State::Running { seams, .. } if !seams.is_superset(self.want.seams) => false,
            // It must not hold up the rest of its swap for good.
            State::Failed => true,
            _ => self.closes_its_seams(),
        }
    }

    fn needs_mesh(&self) -> bool {
        (self.is_stale || !self.closes_its_seams()) && !self.want.is_deferred
    }

    /// A wall that is not needed does no harm, so it is taken away only from a leaf that stays drawn.
    fn has_wall_to_remove(&self) -> bool {
        let has_spare_wall = self
            .built
            .is_some_and(|built| built.seams != self.want.seams);
        has_spare_wall && self.is_drawn && self.want.is_in_view && !self.want.is_deferred
    }

    /// A leaf that has been meshed, and lacks a wall, holds up a swap.
    pub(super) fn haste(&self) -> Haste {
        if self.built.is_some() && !self.closes_its_seams() {
            Haste::Early
        } else {
            self.want.haste
        }
    }
}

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

#[derive(Default)]
pub(super) struct Leaves {
    leaves: HashMap<ChunkKey, Leaf>,
    /// Leaves to mesh, with normal haste and early. A key that is no longer queued is skipped when
    /// its turn comes.
    queues: [VecDeque<ChunkKey>; 2],
    /// For each chunk that is awaited, a bit for each index at which a leaf has it as a neighbour.
    awaited: HashMap<ChunkKey, u32>,
    failed: BTreeSet<ChunkKey>,
    /// Leaves that may have a wall to remove.
    walled: BTreeSet<ChunkKey>,
    counts: Counts,
}

impl Leaves {
    pub(super) fn get(&self, key: ChunkKey) -> Option<Leaf> {
        self.leaves.get(&key).copied()
    }

    pub(super) fn in_view(&self) -> impl Iterator<Item = ChunkKey> {
        let leaves = self.leaves.iter();
        leaves.filter_map(|(&key, leaf)| leaf.want.is_in_view.then_some(key))
    }

    pub(super) fn counts(&self) -> Counts {
        self.counts
    }

    pub(super) fn failed(&self) -> usize {
        self.failed.len()
    }

    pub(super) fn make_room_for(&mut self, leaves: usize) {
        (self.leaves).reserve(leaves.saturating_sub(self.leaves.len()));
    }

    pub(super) fn len(&self) -> usize {
        self.leaves.len()
    }

    /// The leaves of every level that hold any block of a box, finest first.
    pub(super) fn meeting(&self, blocks: BlockBox) -> Vec<ChunkKey> {
        let meets = |key: &ChunkKey| blocks.intersection(key.bounds()).is_some();
        let mut keys: Vec<_> = if chunks_spanned(blocks, 0) < self.leaves.len() as u128 {
            let keys = (0..=MAX_LEVEL).flat_map(|level| ChunkKey::covering(blocks, level));
            keys.filter(|key| self.leaves.contains_key(key)).collect()
        } else {
            self.leaves.keys().copied().filter(meets).collect()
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
        if let Entry::Vacant(entry) = self.leaves.entry(key) {
            let leaf = entry.insert(Leaf {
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
            });
            self.counts.count(leaf, 1);
            self.queues[want.haste as usize].extend((!want.is_deferred).then_some(key));
            return *leaf;
        }
        self.change(key, |leaf| leaf.want = want)
    }

    pub(super) fn remove(&mut self, key: ChunkKey) -> Option<Leaf> {
        let leaf = self.leaves.remove(&key)?;
        self.counts.count(&leaf, -1);
        self.walled.remove(&key);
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
        let leaf = self.leaves.get_mut(&key).expect("the chunk is a leaf");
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

    /// Queues the leaves with needless walls, once no leaf is missing. In a flight that outruns the
    /// workers, most would be replaced before that helped. Returns whether there were any.
    pub(super) fn remove_walls_if_due(&mut self) -> bool {
        let is_due = self.counts.missing == 0 && !self.walled.is_empty();
        while is_due && let Some(key) = self.walled.pop_first() {
            let leaf = self.leaves[&key];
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
            .filter_map(|key| Some((key, *self.leaves.get(&key)?)))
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

fn is_queued(leaves: &HashMap<ChunkKey, Leaf>, key: ChunkKey) -> bool {
    leaves
        .get(&key)
        .is_some_and(|leaf| leaf.state == State::Queued)
}
