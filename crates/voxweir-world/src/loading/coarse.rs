//! The coarse chunks that edits reach, which come from the pyramid and not straight from the generator.

use voxweir_mesh::Mesher;
use voxweir_voxel::{Chunk, ChunkKey, Generator};

use super::{Loading, State};
use crate::jobs::{Haste, Jobs};

/// What a coarse chunk needs from the pyramid.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    /// It is not held, or will ask when its turn comes.
    Nothing,
    /// It cannot be loaded until its edits are known.
    Edits,
    /// It has, or is being made with, the edits of this stamp.
    NewerThan(u64),
}

impl<G: Generator> Loading<G> {
    pub(crate) fn has_coarse(&self) -> bool {
        self.held_coarse > 0
    }

    pub(crate) fn pop_awaiting_edits(&mut self) -> Option<(ChunkKey, Haste)> {
        self.awaiting_edits.pop()
    }

    pub(crate) fn need(&self, key: ChunkKey) -> Need {
        match self.held.get(&key).map(|held| (held.state, held.stamp)) {
            Some((State::AwaitingEdits, _)) => Need::Edits,
            None | Some((State::Failed, _) | (_, None)) => Need::Nothing,
            Some((_, Some(stamp))) => Need::NewerThan(stamp),
        }
    }

    /// Has the generator make a chunk that edits turn out not to change.
    pub(crate) fn generate_if_awaited(&mut self, key: ChunkKey) {
        if self.need(key) == Need::Edits {
            self.held.entry(key).and_modify(|held| held.stamp = Some(0));
            self.enqueue(key);
        }
    }

    /// Returns whether it was awaited.
    pub(crate) fn fail_if_awaited(&mut self, key: ChunkKey) -> bool {
        let is_awaited = self.need(key) == Need::Edits;
        if is_awaited {
            let held = self.held.entry(key);
            held.and_modify(|held| held.state = State::Failed);
            self.failed.insert(key);
        }
        is_awaited
    }

    /// Takes a chunk from the pyramid, if it is needed. Returns whether that changes its voxels.
    pub(crate) fn install<M: Mesher>(
        &mut self,
        key: ChunkKey,
        chunk: Chunk,
        stamp: u64,
        jobs: &mut Jobs<G, M>,
    ) -> bool {
        let need = self.need(key);
        let is_needed = need != Need::Nothing && need != Need::NewerThan(stamp);
        let Some(held) = self.held.get_mut(&key).filter(|_| is_needed) else {
            return false;
        };
        held.stamp = Some(stamp);
        if self.store.get(&key) == Some(&chunk) {
            return false;
        }
        match std::mem::replace(&mut held.state, State::Loaded(chunk.as_uniform())) {
            State::Loaded(_) => self.resident_bytes -= self.bytes_of(key),
            State::Requested(id) => {
                jobs.scheduler.cancel(id);
                self.resident += 1;
            }
            _ => self.resident += 1,
        }
        self.resident_bytes += chunk.heap_bytes();
        // This also disowns a loan that is out.
        self.store.remove(&key);
        self.store.insert(key, chunk);
        true
    }
}
