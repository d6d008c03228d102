//! The world's and the renderer's counts, read together.

use voxweir_render::RenderStats;
use voxweir_runtime::{MeshMemory, RamCap};
use voxweir_scheduler::SchedulerStats;
use voxweir_world::WorldStats;

#[derive(Clone, Copy)]
pub(crate) struct Gauges {
    pub(crate) world: WorldStats,
    pub(crate) depths: SchedulerStats,
    pub(crate) renderer: RenderStats,
    pub(super) meshes: MeshMemory,
}

impl Gauges {
    /// The chunks that are wanted and cannot be drawn yet.
    pub(crate) fn missing(&self) -> u64 {
        self.world.missing as u64 + self.renderer.pending_meshes
    }

    pub(crate) fn pool_depth(&self) -> usize {
        self.depths.pool.waiting + self.depths.pool.running
    }

    pub(crate) fn io_depth(&self) -> usize {
        self.depths.io.waiting + self.depths.io.running
    }

    /// The memory that grows with the view.
    pub(crate) fn ram_bytes(&self) -> u64 {
        RamCap::view_bytes(&self.world, self.meshes)
    }
}
