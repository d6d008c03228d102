//! The coarse chunks that come from the pyramid, and not straight from the base world.

use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, ChunkKey};

use super::{Loading, Requests, State};
use crate::StreamError;
use crate::coarse::sources_of;
use crate::voxels::{Scratch, Voxels};

/// What a coarse chunk needs from the pyramid.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::streamer) enum Need {
    /// It is not held, or has failed.
    Nothing,
    /// It cannot be loaded until its edits are known.
    Edits,
    /// It has, or is being made with, the edits of this stamp.
    NewerThan(u64),
}

impl<G: BaseWorld> Loading<G> {
    pub(in crate::streamer) fn has_coarse(&self) -> bool {
        self.counts.held_coarse > 0
    }

    pub(in crate::streamer) fn is_made_by_pyramid(&self, key: ChunkKey) -> bool {
        key.level() > 0 && (self.reach.contains(key) || !self.occupancy.base.has_coarse_form())
    }

    /// The chunks whose patches a coarse one is made from.
    pub(in crate::streamer) fn sources(&self, key: ChunkKey) -> Vec<ChunkKey> {
        if self.occupancy.base.has_coarse_form() {
            // A neighbour matters only by what it clears, and nothing is cleared from air.
            let may_matter = |source: ChunkKey| {
                source.parent() == Some(key) || !self.occupancy.base.is_known_air(source)
            };
            (sources_of(key).filter(|&source| self.reach.contains(source) && may_matter(source)))
                .collect()
        } else {
            // Nothing is cleared from a base that counts as air, so only the children matter.
            let children = key.children().into_iter().flatten();
            (children.filter(|&child| !self.occupancy.is_air(child))).collect()
        }
    }

    pub(in crate::streamer) fn need(&self, key: ChunkKey) -> Need {
        match self.slots.get(key).map(|slot| (&slot.state, slot.stamp)) {
            Some((State::AwaitingEdits, _)) => Need::Edits,
            None | Some((State::Failed, _)) => Need::Nothing,
            Some((_, stamp)) => Need::NewerThan(stamp),
        }
    }

    /// Has the base world give a chunk that edits turn out not to change.
    pub(in crate::streamer) fn ask_base_if_awaited<M: Mesher>(
        &mut self,
        key: ChunkKey,
        requests: &mut Requests<G, M>,
    ) {
        if self.need(key) == Need::Edits {
            self.ask_base(key, requests);
        }
    }

    /// A chunk that is loaded keeps the voxels that it has.
    pub(in crate::streamer) fn fail_coarse(&mut self, key: ChunkKey, error: StreamError) {
        match self.need(key) {
            Need::Edits => self.fail(key, error),
            Need::Nothing | Need::NewerThan(_) => self.errors.push(error),
        }
    }

    /// Takes a chunk from the pyramid, if it is needed.
    pub(in crate::streamer) fn install_coarse<M: Mesher>(
        &mut self,
        key: ChunkKey,
        voxels: Voxels,
        stamp: u64,
        requests: &mut Requests<G, M>,
    ) {
        let need = self.need(key);
        let is_needed = need != Need::Nothing && need != Need::NewerThan(stamp);
        let Some(slot) = self.slots.get_mut(key).filter(|_| is_needed) else {
            return;
        };
        slot.stamp = stamp;
        let [a, b] = &mut <[Scratch; 2]>::default();
        if slot
            .voxels()
            .is_none_or(|old| old.read(a) != voxels.read(b))
        {
            self.set_loaded(key, voxels, requests);
        }
    }
}
