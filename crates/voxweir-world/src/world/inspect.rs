//! What a world's streaming is doing.

use voxweir_mesh::Mesher;
use voxweir_scheduler::SchedulerStats;
use voxweir_voxel::{BaseWorld, BlockPos, Chunk, ChunkKey};

use super::World;
use crate::{ChunkStage, WorldStats};

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// The counts. They take no lock, and no time that grows with the world.
    pub fn stats(&self) -> WorldStats {
        let (link, view) = (&self.link, self.progress.view());
        WorldStats {
            generated: view.generated,
            meshed: view.meshed,
            resident: self.resident.count() + view.coarse_chunks,
            resident_bytes: self.resident.bytes() + view.coarse_bytes,
            overhead_bytes: view.overhead_bytes
                + self.lighting.as_ref().map_or(0, |it| it.cache.bytes()),
            in_view: view.in_view,
            missing: view.missing,
            failed: view.failed,
            pending: self.pending.chunks(),
            unsaved: (self.saving.unsaved()).max(self.saving.has_other_than_chunks().into()),
            is_save_failing: self.is_save_failing(),
            undo_bytes: self.history.bytes(),
            event_bytes: self.resident.events.as_ref().map_or(0, |log| log.bytes()),
            world_data_bytes: self.world_data.bytes(),
            requests: link.status.requests.max(link.errands()),
            reach: 1.0 - view.shortfall,
            is_planned: self.progress.is_planned(),
            is_complete: self.progress.is_complete()
                && !self.has_unsent_edits_to_show()
                && self.pending.is_idle(),
        }
    }

    /// Where the workers' requests were at the last exchange. It takes no lock.
    pub fn scheduler_stats(&self) -> SchedulerStats {
        self.link.status.scheduler
    }

    /// Why a chunk is, or is not yet, on the screen.
    ///
    /// This asks the streamer, and so may wait for it to end a round of its work, which is usually
    /// well under a millisecond. The answer may be newer than the last update.
    pub fn stage(&self, key: ChunkKey) -> ChunkStage {
        let streamer = self.link.visit();
        let stage = (streamer.view()).and_then(|view| view.stage(key, self.groups_handed_out));
        drop(streamer);
        match stage {
            Some(stage) => stage,
            None if self.resident.occupancy.is_air(key) => ChunkStage::Air,
            None if self.resident.occupancy.is_buried(key) => ChunkStage::Buried,
            None => ChunkStage::OutOfView,
        }
    }

    /// The chunk in view that holds a block, at whatever level, and its [`stage`](Self::stage).
    /// Where there is none, it is the full-detail chunk.
    pub fn stage_at(&self, position: BlockPos) -> (ChunkKey, ChunkStage) {
        let finest = ChunkKey::containing(position, 0);
        let mut keys = [finest].into_iter().chain(finest.ancestors());
        let streamer = self.link.visit();
        let key = (streamer.view()).and_then(|view| keys.find(|&key| view.is_in_view(key)));
        drop(streamer);
        let key = key.unwrap_or(finest);
        (key, self.stage(key))
    }

    /// A chunk, if it is loaded or known to be air. Unlike [`block`](Self::block), it lacks the
    /// edits that are still waiting to be applied. It has those that [events](Self::events) have reported.
    ///
    /// The coarse chunks of a view are kept compressed, on another thread. To read one, load it with
    /// [`load_area_at_level`](Self::load_area_at_level), or take a [copy](Self::copy_of_chunk).
    pub fn chunk(&self, key: ChunkKey) -> Option<&Chunk> {
        self.resident.known(key)
    }

    /// A copy of a chunk of any level, if it is in memory or known to be air. For a coarse chunk this
    /// waits as [`stage`](Self::stage) does, and takes a few microseconds.
    pub fn copy_of_chunk(&self, key: ChunkKey) -> Option<Chunk> {
        let coarse = || self.link.visit().view()?.copy_of_chunk(key);
        let own = self.chunk(key).cloned();
        own.or_else(|| (key.level() > 0).then(coarse)?)
    }

    /// Whether edits have been accepted for a chunk, and [`chunk`](Self::chunk) does not have them yet.
    pub fn has_pending_edits(&self, key: ChunkKey) -> bool {
        self.pending.holds(key)
    }

    /// Whether a chunk that is in view at full detail, or in an area, could not be loaded.
    pub fn has_failed(&self, key: ChunkKey) -> bool {
        self.resident.has_failed(key)
    }

    /// Every full-detail chunk that the storage has, or that an edit has changed, in no particular order.
    pub fn edited_chunks(&self) -> impl Iterator<Item = ChunkKey> {
        self.resident.occupancy.edited.members()
    }

    /// Every chunk in memory that [`chunk`](Self::chunk) gives, in no particular order.
    pub fn resident_chunks(&self) -> impl Iterator<Item = (ChunkKey, &Chunk)> {
        self.resident.iter()
    }

    /// The chunks that the viewers want drawn, other than those known to be air or buried, in no
    /// particular order. It waits as [`stage`](Self::stage) does.
    pub fn chunks_in_view(&self) -> impl Iterator<Item = ChunkKey> {
        let keys = (self.link.visit().view()).map(|view| Vec::from_iter(view.in_view()));
        keys.into_iter().flatten()
    }
}
