//! The chunks in view, and how far each one's mesh has got.

use std::collections::{BTreeSet, VecDeque};
use std::mem;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_mesh::Neighbourhood;
use voxweir_scheduler::RequestId;
use voxweir_voxel::{ChunkKey, FaceSet};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Queued,
    /// It waits for the neighbour with this index in [`Neighbourhood::OFFSETS`] to load.
    Blocked(usize),
    Running {
        id: RequestId,
        /// Its seams changed after it started. It still finishes, so that something is drawn.
        is_stale: bool,
    },
    Done,
    Failed,
}

#[derive(Clone, Copy)]
pub(super) struct Leaf {
    pub(super) seams: FaceSet,
    pub(super) state: State,
    /// Where among its neighbours to start looking for one that is not loaded: where it last waited.
    /// At first it is the centre, because a leaf that is all air needs no other.
    pub(super) search_from: usize,
}

#[derive(Default)]
pub(super) struct Leaves {
    leaves: HashMap<ChunkKey, Leaf>,
    /// Leaves to mesh. A key that is no longer queued is skipped when its turn comes.
    queue: VecDeque<ChunkKey>,
    /// For each chunk that is awaited, a bit for each index at which a leaf has it as a neighbour.
    awaited: HashMap<ChunkKey, u32>,
    done: usize,
    failed: BTreeSet<ChunkKey>,
}

impl Leaves {
    pub(super) fn get(&self, key: ChunkKey) -> Option<Leaf> {
        self.leaves.get(&key).copied()
    }

    pub(super) fn keys(&self) -> impl ExactSizeIterator<Item = ChunkKey> {
        self.leaves.keys().copied()
    }

    pub(super) fn have_all_ended(&self) -> bool {
        self.done + self.failed.len() == self.leaves.len()
    }

    /// Adds a leaf, or changes its seams, and sees that it is meshed with them.
    pub(super) fn show(&mut self, key: ChunkKey, seams: FaceSet) {
        let leaf = self.leaves.entry(key).or_insert(Leaf {
            seams,
            state: State::Failed,
            search_from: Neighbourhood::OFFSETS.len() / 2,
        });
        leaf.seams = seams;
        match &mut leaf.state {
            State::Running { is_stale, .. } => *is_stale = true,
            State::Done | State::Failed => self.set_state(key, State::Queued),
            State::Queued | State::Blocked(_) => {}
        }
    }

    /// Removes a leaf, and returns the state that it was in.
    pub(super) fn hide(&mut self, key: ChunkKey) -> Option<State> {
        let state = self.leaves.remove(&key)?.state;
        self.leave_state(key, state);
        // When meshing is held back, skipped keys would pile up behind the head of the queue.
        if self.queue.len() > 2 * self.leaves.len() + 64 {
            let mut seen = hashbrown::HashSet::new();
            self.queue
                .retain(|key| is_queued(&self.leaves, *key) && seen.insert(*key));
        }
        Some(state)
    }

    pub(super) fn set_state(&mut self, key: ChunkKey, state: State) {
        let Some(leaf) = self.leaves.get_mut(&key) else {
            return;
        };
        if let State::Blocked(index) = state {
            leaf.search_from = index;
        }
        let old = mem::replace(&mut leaf.state, state);
        self.leave_state(key, old);
        match state {
            State::Queued => self.queue.push_back(key),
            State::Blocked(index) => {
                *self.awaited.entry(neighbour(key, index)).or_default() |= 1 << index
            }
            State::Done => self.done += 1,
            State::Failed => _ = self.failed.insert(key),
            State::Running { .. } => {}
        }
    }

    fn leave_state(&mut self, key: ChunkKey, state: State) {
        if state == State::Done {
            self.done -= 1;
        } else if state == State::Failed {
            self.failed.remove(&key);
        } else if let State::Blocked(index) = state
            && let Entry::Occupied(mut waiters) = self.awaited.entry(neighbour(key, index))
        {
            *waiters.get_mut() &= !(1 << index);
            if *waiters.get() == 0 {
                waiters.remove();
            }
        }
    }

    /// Queues the leaves that were waiting for this chunk.
    pub(super) fn wake(&mut self, loaded: ChunkKey) {
        let Some(waiters) = self.awaited.remove(&loaded) else {
            return;
        };
        for index in (0..27).filter(|index| waiters >> index & 1 == 1) {
            self.set_state(
                loaded.offset(Neighbourhood::OFFSETS[index].map(|c| -c)),
                State::Queued,
            );
        }
    }

    /// The next queued leaf. The caller gives it another state.
    pub(super) fn pop_queued(&mut self) -> Option<ChunkKey> {
        std::iter::from_fn(|| self.queue.pop_front()).find(|&key| is_queued(&self.leaves, key))
    }

    pub(super) fn retry_failed(&mut self) {
        for key in mem::take(&mut self.failed) {
            self.set_state(key, State::Queued);
        }
    }
}

pub(super) fn neighbour(key: ChunkKey, index: usize) -> ChunkKey {
    key.offset(Neighbourhood::OFFSETS[index])
}

fn is_queued(leaves: &HashMap<ChunkKey, Leaf>, key: ChunkKey) -> bool {
    leaves
        .get(&key)
        .is_some_and(|leaf| leaf.state == State::Queued)
}
