//! A world joined to a renderer that does everything but rasterise.

use std::time::{Duration, Instant};

use voxweir_mesh::{GreedyMesher, QuadMesh, SwapGroup};
use voxweir_render::{Camera, Renderer, RendererOptions, View};
use voxweir_terrain::Terrain;
use voxweir_world::{Budget, Viewer, World, WorldOptions};

use crate::scene::{DETAIL_DISTANCE, Scene, VIEW_DISTANCE};

pub(crate) struct Stream {
    pub(crate) world: World<Terrain, GreedyMesher>,
    pub(crate) renderer: Renderer,
}

impl Stream {
    pub(crate) fn new(scene: &Scene) -> Self {
        let Scene {
            terrain, blocks, ..
        } = scene.clone();
        let mut renderer = Renderer::headless(RendererOptions::default()).expect("a renderer");
        renderer.set_blocks(&blocks);
        let world = World::new(
            terrain,
            GreedyMesher::new(),
            blocks,
            WorldOptions::default(),
        );
        Self {
            world: world.expect("a world"),
            renderer,
        }
    }

    /// Returns the frame's time, less any wait for an earlier frame's graphics work.
    pub(crate) fn frame(
        &mut self,
        position: [f64; 3],
        mut watch: impl FnMut(&SwapGroup<QuadMesh>),
    ) -> Duration {
        let start = Instant::now();
        let viewer = Viewer::new(position, VIEW_DISTANCE)
            .and_then(|viewer| viewer.with_detail_distance(DETAIL_DISTANCE));
        let mut budget = Budget::default();
        budget.mesh_bytes = self.renderer.upload_room();
        for group in self.world.update(&[viewer.expect("a viewer")], budget) {
            watch(&group);
            self.renderer.enqueue(group);
        }
        let view = View::new(Camera::new(position, 90.0, -10.0));
        let report = self.renderer.frame_without_drawing(&view).expect("a frame");
        for mesh in self.renderer.drain_spent_meshes() {
            self.world.recycle(mesh);
        }
        start.elapsed() - report.graphics_wait
    }

    /// Runs frames, at most a thousand a second, until the view is complete.
    pub(crate) fn complete(
        &mut self,
        position: [f64; 3],
        mut watch: impl FnMut(&SwapGroup<QuadMesh>),
    ) {
        loop {
            let time = self.frame(position, &mut watch);
            if self.world.stats().is_complete && self.renderer.stats().pending_groups == 0 {
                return;
            }
            std::thread::sleep(Duration::from_millis(1).saturating_sub(time));
        }
    }
}
