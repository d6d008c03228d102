//! The blocks that bodies break, on their way from the simulation's thread to the world.

use voxweir_mesh::Mesher;
use voxweir_runtime::{EditQueue, EditQueueOptions, EditSender};
use voxweir_voxel::{BaseWorld, BlockId, BlockPos};
use voxweir_world::{Edit, World};

/// The main thread's end. Impacts are ordered by step and body, and stay out of the undo history.
pub(crate) struct Impacts {
    queue: EditQueue,
    /// While this is set, bodies break nothing.
    pub(crate) are_dropped: bool,
}

impl Impacts {
    pub(crate) fn new() -> Self {
        let mut options = EditQueueOptions::default();
        (options.is_undoable, options.is_sorted_by_tag) = (false, true);
        Self {
            queue: EditQueue::new(options),
            are_dropped: false,
        }
    }

    pub(super) fn sender(&self) -> ImpactSender {
        ImpactSender(self.queue.sender())
    }

    /// Has the world accept up to `most` impacts, and returns whether none is left. One in a chunk
    /// that cannot be loaded is dropped.
    pub(crate) fn flush<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        most: usize,
    ) -> bool {
        if self.are_dropped {
            self.queue.clear();
            return true;
        }
        let before = self.queue.accepted();
        let room = |queue: &EditQueue| most.saturating_sub((queue.accepted() - before) as usize);
        while let left @ 1.. = room(&self.queue)
            && self.queue.flush_at_most(world, left).is_err()
        {}
        self.queue.is_empty()
    }
}

/// The simulation's end.
pub(super) struct ImpactSender(EditSender);

impl ImpactSender {
    /// Queues the removal of a block, unless the queue is full.
    pub(super) fn remove(&mut self, step: u64, body: u32, position: BlockPos) -> bool {
        let (tag, block) = (step << u32::BITS | u64::from(body), BlockId::AIR);
        self.0.send(tag, Edit::Set { position, block }).is_ok()
    }
}
