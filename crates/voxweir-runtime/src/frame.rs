//! One frame of a world and a renderer.

use std::fmt;
use std::time::Duration;

use tracing::trace_span;
use voxweir_mesh::{MeshData, Mesher, SwapGroup};
use voxweir_voxel::{BaseWorld, BlockRegistry};
use voxweir_world::{Budget, Viewer, World};

/// The part of a renderer that takes a world's meshes.
pub trait MeshSink {
    /// What the world's mesher makes.
    type Mesh: MeshData;

    /// How many more bytes of meshes it wants now. The world meshes only about this much at a time,
    /// so a renderer that falls behind should answer less. It may still be given more.
    fn upload_room(&self) -> usize;

    /// Takes changes that must all show in the same frame, and no sooner than the groups before them.
    fn enqueue(&mut self, group: SwapGroup<Self::Mesh>);

    /// Gives up the meshes that it has finished copying, so that the mesher can fill them again.
    fn drain_spent_meshes(&mut self) -> impl Iterator<Item = Self::Mesh>;

    /// Learns the world's blocks, which may have changed since the last frame. The default ignores them.
    fn set_blocks(&mut self, blocks: &BlockRegistry) {
        let _ = blocks;
    }

    /// What its meshes take, for a [`MemoryGovernor`](crate::MemoryGovernor). The default has no cap.
    fn memory(&self) -> MeshMemory {
        MeshMemory::default()
    }
}

/// The memory that a renderer's meshes take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshMemory {
    /// What they will take on the device once every group that was enqueued shows.
    pub wanted_bytes: u64,
    /// The most that they may take there, if there is a cap.
    pub max_bytes: Option<u64>,
    /// Those that wait in RAM to be uploaded.
    pub waiting_bytes: u64,
    /// Whether a group waits for room that no change already enqueued will free.
    pub is_at_cap: bool,
}

type Watcher<'a, Mesh> = &'a mut dyn FnMut(&SwapGroup<Mesh>);

/// Joins a world and a renderer for one frame.
///
/// Flush any [`EditQueue`](crate::EditQueue) first, and take the world's errors afterwards.
#[must_use = "a frame does nothing until it is run"]
pub struct Frame<'a, Mesh> {
    viewers: &'a [Viewer],
    time: Duration,
    watcher: Option<Watcher<'a, Mesh>>,
}

impl<'a, Mesh> Frame<'a, Mesh> {
    /// A frame for these viewers, in which the world has the time of its default [`Budget`].
    pub fn new(viewers: &'a [Viewer]) -> Self {
        Self {
            viewers,
            time: Budget::default().time,
            watcher: None,
        }
    }

    /// Sets how much of this thread's time the world's update may take.
    pub fn with_time(self, time: Duration) -> Self {
        Self { time, ..self }
    }

    /// Shows each group to `watcher` on its way to the renderer, as for a minimap or a measurement.
    pub fn with_watcher(mut self, watcher: &'a mut dyn FnMut(&SwapGroup<Mesh>)) -> Self {
        self.watcher = Some(watcher);
        self
    }

    /// Updates the world within the renderer's room for uploads, gives the renderer the changed meshes
    /// and the blocks, calls `draw`, and recycles the meshes that are spent. Returns what `draw` did.
    ///
    /// `draw` need not draw, as when a window is hidden. It must still do whatever moves the renderer's
    /// uploads along.
    pub fn run<G, M, S, R>(
        mut self,
        world: &mut World<G, M>,
        renderer: &mut S,
        draw: impl FnOnce(&mut World<G, M>, &mut S) -> R,
    ) -> R
    where
        G: BaseWorld,
        M: Mesher<Output = Mesh>,
        S: MeshSink<Mesh = Mesh>,
    {
        trace_span!("update the world").in_scope(|| {
            let budget = Budget::new(self.time, renderer.upload_room());
            for group in world.update(self.viewers, budget) {
                if let Some(watcher) = &mut self.watcher {
                    watcher(&group);
                }
                renderer.enqueue(group);
            }
        });
        renderer.set_blocks(world.blocks());
        let drawn = draw(world, renderer);
        for mesh in renderer.drain_spent_meshes() {
            world.recycle(mesh);
        }
        drawn
    }
}

impl<Mesh> fmt::Debug for Frame<'_, Mesh> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (out.debug_struct("Frame"))
            .field("viewers", &self.viewers)
            .field("time", &self.time)
            .finish_non_exhaustive()
    }
}
