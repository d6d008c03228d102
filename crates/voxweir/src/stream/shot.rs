//! The renderer's part of a frame.

use anyhow::Result;
use voxweir_render::{Backdrop, Camera, FrameReport, Renderer, View};
use voxweir_voxel::BlockId;

use crate::painter::Painter;
use crate::source::AppWorld;
use crate::tint::Tint;

pub(crate) enum Drawing<'a> {
    Rasterise,
    Overlaid(&'a mut Painter),
    /// Everything but rasterising.
    Skip,
}

/// How one picture is to look, apart from what only the updated world knows.
pub(super) struct Shot {
    pub(super) camera: Camera,
    /// The time that animates the water.
    pub(super) seconds: f64,
    pub(super) hour: f64,
    /// Where the view ends, if it does.
    pub(super) view_distance: Option<f64>,
    /// Where the coarse levels begin, if there are any.
    pub(super) detail_distance: Option<f64>,
    /// `None` leaves the renderer's default.
    pub(super) unlit_percent: Option<u8>,
    pub(super) background: Option<[u8; 3]>,
    pub(super) cull_caves: bool,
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
        if let Drawing::Skip = drawing {
            return Ok(renderer.frame_without_drawing(&view)?);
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
        view.backdrop = (self.background).map_or(Backdrop::Sky { fog_distance }, Backdrop::Flat);
        view.seconds = self.seconds;
        view.light_distance = (self.detail_distance).map_or(f64::INFINITY, |it| it * reach);
        if let Some(percent) = self.unlit_percent {
            view.unlit_brightness = f32::from(percent) / 100.0;
        }
        view.hour = self.hour;
        view.cull_caves = self.cull_caves;
        view.eye_block = world.block(eye.into()).unwrap_or(BlockId::AIR);
        view
    }
}
