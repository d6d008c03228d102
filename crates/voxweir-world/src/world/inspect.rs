//! What a world's streaming is doing.

use voxweir_mesh::Mesher;
use voxweir_scheduler::SchedulerStats;
use voxweir_voxel::{BlockPos, Chunk, ChunkKey, Generator};

use super::World;
use crate::{ChunkStage, WorldStats};

/// What the tables of the main thread and the planner take for a chunk in memory, with its share of
/// their spare capacity.
const TABLE_BYTES_A_CHUNK: usize = 1024;

impl<G: Generator, M: Mesher> World<G, M> {
    /// The counts. They take no lock, and no time that grows with the world.
    pub fn stats(&self) -> WorldStats {
        let is_planned = self.planning.is_current();
        let leaves = self.meshing.counts();
        WorldStats {
            generated: self.generated,
            meshed: self.meshed,
            resident: self.loading.resident(),
            resident_bytes: self.loading.resident_bytes(),
            overhead_bytes: self.loading.resident() * TABLE_BYTES_A_CHUNK
                + self.loading.region_bytes()
                + self.pyramid.bytes()
                + self.meshing.swaps.held_bytes(),
            in_view: leaves.in_view,
            missing: leaves.missing,
            failed: self.loading.failed() + self.meshing.failed(),
            pending: self.pending.chunks(),
            unsaved: (self.saving.unsaved()).max(self.saving.staged().is_some().into()),
            is_save_failing: self.is_save_failing(),
            undo_bytes: self.history.bytes(),
            requests: self.jobs.scheduler.outstanding(),
            reach: self.planning.reach,
            is_planned,
            is_complete: is_planned
                && self.planning.is_final()
                && self.loading.is_idle()
                && self.pending.is_idle()
                && self.pyramid.is_idle()
                && self.meshing.is_idle(),
        }
    }

    /// Where the workers' requests are. It takes no lock.
    pub fn scheduler_stats(&self) -> SchedulerStats {
        self.jobs.scheduler.stats()
    }

    /// Why a chunk is, or is not yet, on the screen.
    pub fn stage(&self, key: ChunkKey) -> ChunkStage {
        let occupancy = &self.loading.occupancy;
        match self.meshing.stage(key) {
            Some(stage) => self.loading.stage(key).unwrap_or(stage),
            None if occupancy.is_air(key) => ChunkStage::Air,
            None if occupancy.is_buried(key) => ChunkStage::Buried,
            None => ChunkStage::OutOfView,
        }
    }

    /// The chunk in view that holds a block, at whatever level, and its [`stage`](Self::stage).
    /// Where there is none, it is the full-detail chunk.
    pub fn stage_at(&self, position: BlockPos) -> (ChunkKey, ChunkStage) {
        let finest = ChunkKey::containing(position, 0);
        let mut keys = [finest].into_iter().chain(finest.ancestors());
        let key = keys.find(|&key| self.meshing.is_in_view(key));
        let key = key.unwrap_or(finest);
        (key, self.stage(key))
    }

    /// A chunk of any level, if it is loaded or known to be air. Unlike [`block`](Self::block), it
    /// answers while edits to the chunk are waiting, without them.
    pub fn chunk(&self, key: ChunkKey) -> Option<&Chunk> {
        self.loading.known(key)
    }

    /// Every chunk in memory, in no particular order.
    pub fn resident_chunks(&self) -> impl Iterator<Item = (ChunkKey, &Chunk)> {
        self.loading.store.iter().map(|(&key, chunk)| (key, chunk))
    }

    /// The chunks that the viewers want drawn, other than those known to be air or buried, in no
    /// particular order.
    pub fn chunks_in_view(&self) -> impl Iterator<Item = ChunkKey> {
        self.meshing.in_view()
    }
}
