//! `voxweir-render` as the other half of a frame.

use voxweir_mesh::{QuadMesh, SwapGroup};
use voxweir_render::{Renderer, VoxelPass};
use voxweir_voxel::BlockRegistry;

use crate::{MeshMemory, MeshSink};

/// Both have the same methods for meshes.
macro_rules! mesh_sinks {
    ($($(#[$documentation:meta])* $sink:ident;)*) => {$(
        $(#[$documentation])*
        impl MeshSink for $sink {
            type Mesh = QuadMesh;

            fn upload_room(&self) -> usize {
                $sink::upload_room(self)
            }

            fn enqueue(&mut self, group: SwapGroup<QuadMesh>) {
                $sink::enqueue(self, group);
            }

            fn drain_spent_meshes(&mut self) -> impl Iterator<Item = QuadMesh> {
                $sink::drain_spent_meshes(self)
            }

            fn set_blocks(&mut self, blocks: &BlockRegistry) {
                $sink::set_blocks(self, blocks);
            }

            fn memory(&self) -> MeshMemory {
                let stats = self.stats();
                MeshMemory {
                    wanted_bytes: stats.wanted_megabuffer_bytes,
                    max_bytes: Some(stats.max_megabuffer_bytes),
                    waiting_bytes: stats.unstaged_bytes,
                    is_at_cap: stats.is_at_cap,
                }
            }
        }
    )*};
}

mesh_sinks! {
    /// In each frame, call [`Renderer::draw`] or [`Renderer::frame_without_drawing`].
    ///
    /// ```
    /// use voxweir_runtime::mesh::GreedyMesher;
    /// use voxweir_runtime::render::{Camera, Renderer, RendererOptions, View};
    /// use voxweir_runtime::world::{Viewer, WorldOptions};
    /// use voxweir_runtime::{Frame, OpenOptions};
    ///
    /// let opened = voxweir_runtime::open("terrain", &OpenOptions::default())?;
    /// let mut world = opened.into_world(GreedyMesher::new(), WorldOptions::default())?;
    /// let mut renderer = Renderer::headless(RendererOptions::default())?;
    ///
    /// let view = View::new(Camera::new([0.0, 60.0, 0.0], 0.0, -60.0));
    /// let viewers = [Viewer::new(view.camera.position, 128.0)?];
    /// while renderer.stats().resident_quads == 0 {
    ///     Frame::new(&viewers).run(&mut world, &mut renderer, |_, renderer| renderer.draw(&view))?;
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    Renderer;

    /// In each frame, call [`VoxelPass::begin_frame`], and record any views.
    VoxelPass;
}
