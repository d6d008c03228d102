//! The renderer's part of a frame.

use anyhow::Result;
use voxweir_render::{Backdrop, Camera, FrameReport, Renderer, View};
use voxweir_voxel::BlockId;

use crate::cli::GraphicsOptions;
use crate::painter::Painter;
use crate::source::AppWorld;
use crate::tint::Tint;

/// A .vox scene is built at any scale, so a room may lie a hundred voxels from its window. Minecraft's nether has no sky at all.
const DIM_UNLIT_PERCENT: u8 = 75;

/// What lies behind a world that has no sky.
const VOID: [u8; 3] = [24, 14, 20];

pub(crate) enum Drawing<'a> {
    Rasterise,
    Overlaid(&'a mut Painter),
    /// Everything but rasterising.
    Skip,
    /// The device culls too, so that the report has its counts.
    Count,
}

/// What the command line says of every picture.
#[derive(Clone, Copy)]
pub(super) struct Look {
    hour: f64,
    /// `None` leaves the renderer's default.
    unlit_percent: Option<u8>,
    background: Option<[u8; 3]>,
    has_shadows: bool,
    cull_caves: bool,
    cull_occluded: bool,
}

impl Look {
    pub(super) fn new(graphics: &GraphicsOptions, is_vox: bool, has_sky: bool) -> Self {
        let is_dim = is_vox || !has_sky;
        Self {
            hour: graphics.time,
            unlit_percent: (graphics.unlit_brightness).or(is_dim.then_some(DIM_UNLIT_PERCENT)),
            background: graphics.background.or((!has_sky).then_some(VOID)),
            has_shadows: has_sky && !graphics.no_shadows,
            cull_caves: !graphics.no_cave_culling,
            cull_occluded: !graphics.no_occlusion_culling,
        }
    }
}

/// How one picture is to look, apart from what only the updated world knows.
pub(super) struct Shot {
    pub(super) camera: Camera,
    /// The time that animates the water.
    pub(super) seconds: f64,
    /// Where the view ends, if it does.
    pub(super) view_distance: Option<f64>,
    /// Where the coarse levels begin, if there are any.
    pub(super) detail_distance: Option<f64>,
    /// How far shadows must reach, for a world that is all in view.
    pub(super) shadow_distance: Option<f64>,
    pub(super) look: Look,
    pub(super) tint: Tint,
}

impl Shot {
    pub(super) fn draw(
        &self,
        world: &AppWorld,
        renderer: &mut Renderer,
        drawing: Drawing<'_>,
        before_present: impl FnOnce(),
    ) -> Result<FrameReport> {
        let view = self.view(world);
        match drawing {
            Drawing::Skip => return Ok(renderer.frame_without_drawing(&view)?),
            Drawing::Count => return Ok(renderer.count(&view)?),
            Drawing::Rasterise | Drawing::Overlaid(_) => {}
        }
        let mut painted = Ok(());
        let tinted = self
            .tint
            .hooks(|| world.chunks_in_view().collect(), renderer);
        let mut hooks = tinted.with_before_present(before_present);
        if let Drawing::Overlaid(painter) = drawing {
            hooks = hooks.with_overlay(|pass| painted = painter.paint(pass));
        }
        let report = renderer.draw_with(&view, hooks)?;
        painted.map(|()| report)
    }

    fn view(&self, world: &AppWorld) -> View {
        let reach = world.stats().reach;
        let fog_distance = (self.view_distance).map(|distance| distance * reach);
        let eye = self.camera.position.map(|c| c.floor() as i32);
        let mut view = View::new(self.camera);
        view.backdrop =
            (self.look.background).map_or(Backdrop::Sky { fog_distance }, Backdrop::Flat);
        view.seconds = self.seconds;
        view.light_distance = (self.detail_distance).map_or(f64::INFINITY, |it| it * reach);
        if let Some(percent) = self.look.unlit_percent {
            view.unlit_brightness = f32::from(percent) / 100.0;
        }
        view.hour = self.look.hour;
        (view.shadows, view.shadow_distance) = (self.look.has_shadows, self.shadow_distance);
        (view.cull_caves, view.cull_occluded) = (self.look.cull_caves, self.look.cull_occluded);
        let around = world.block(eye.into()).unwrap_or(BlockId::AIR);
        view.eye_block = world.blocks().held_fluid(around).unwrap_or(around);
        view
    }
}
