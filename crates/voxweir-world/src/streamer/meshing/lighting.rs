//! Keeps the leaves in step with the sky heights.

use std::mem;

use voxweir_mesh::{MeshData, Mesher};
use voxweir_voxel::{BaseWorld, BlockRegistry, ChunkKey};

use super::leaf::State;
use super::{Meshing, Requests};
use crate::Viewer;
use crate::streamer::loading::Loading;
use crate::sync::Arc;

impl<M: Mesher> Meshing<M> {
    /// With no viewer that has meshes, those that are left keep their light until they go.
    pub(in crate::streamer) fn follow_viewers(&mut self, viewers: &[Viewer]) {
        if M::Output::TAKES_LIGHT && viewers.iter().any(Viewer::is_meshed) {
            self.leaves.set_lit(viewers.iter().any(Viewer::is_lit));
        }
    }

    /// Returns the registry that it had.
    pub(in crate::streamer) fn follow_blocks(
        &mut self,
        blocks: Arc<BlockRegistry>,
    ) -> Arc<BlockRegistry> {
        if M::Output::TAKES_LIGHT && self.leaves.sky.follow_blocks(&blocks) && self.leaves.is_lit()
        {
            self.leaves.make_full_detail_stale();
        }
        mem::replace(&mut self.blocks, blocks)
    }

    /// Shades the columns that edits have changed, and up to `most` others. Returns whether there were any.
    pub(in crate::streamer) fn shade<G: BaseWorld>(
        &mut self,
        most: usize,
        loading: &mut Loading<G>,
        requests: &mut Requests<G, M>,
    ) -> bool {
        let has_worked = self.leaves.sky.shade(most, loading, requests);
        let has_worked = has_worked || !self.leaves.sky.outdated.is_empty();
        for key in mem::take(&mut self.leaves.sky.woken) {
            if (self.leaves.get(key)).is_some_and(|leaf| leaf.state == State::AwaitingSky) {
                self.leaves.set_state(key, State::Queued);
            }
        }
        for key in mem::take(&mut self.leaves.sky.outdated) {
            self.note_light_changed(key);
        }
        has_worked
    }

    pub(super) fn note_voxels_changed(&mut self, key: ChunkKey) {
        if self.leaves.takes_light(key) {
            self.leaves.sky.note_changed(key);
        }
    }

    pub(in crate::streamer) fn sky_bytes(&self) -> usize {
        self.leaves.sky.bytes()
    }
}
