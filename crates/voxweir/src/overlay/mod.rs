//! What streaming is doing, drawn over the picture with egui. It takes no input of its own.

mod graph;
mod painter;
mod panel;

use std::sync::Arc;

use clap::ValueEnum;
use egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Pos2, RawInput, Rect, Vec2,
    ViewportId,
};
use voxweir_render::Camera;

use self::graph::FrameGraph;
pub(crate) use self::painter::Painter;
use crate::stream::{Drawing, Stream};
use crate::timing::FrameTime;

const FONT: FontId = FontId::monospace(11.0);

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum OverlayMode {
    None,
    Status,
    Full,
}

impl OverlayMode {
    pub(crate) fn next(self) -> Self {
        match self {
            Self::Full => Self::Status,
            Self::Status => Self::None,
            Self::None => Self::Full,
        }
    }
}

/// What the overlay shows that a [`Stream`] does not know.
pub(crate) struct Caption<'a> {
    pub(crate) camera: Camera,
    /// The lines at the foot of the picture.
    pub(crate) status: &'a [&'a str],
    /// The pixel to ask about, if it is not the middle one.
    pub(crate) pointer: Option<[u32; 2]>,
    pub(crate) pixels_per_point: f32,
}

pub(crate) struct Overlay {
    pub(crate) mode: OverlayMode,
    context: Context,
    graph: FrameGraph,
    painter: Painter,
}

impl Overlay {
    pub(crate) fn new(mode: OverlayMode, stream: &Stream) -> Self {
        let mut fonts = FontDefinitions::empty();
        let hack = FontData::from_static(epaint_default_fonts::HACK_REGULAR);
        fonts.font_data.insert("Hack".to_owned(), Arc::new(hack));
        for family in [FontFamily::Monospace, FontFamily::Proportional] {
            fonts.families.insert(family, vec!["Hack".to_owned()]);
        }
        let context = Context::default();
        context.set_fonts(fonts);
        context.all_styles_mut(|style| {
            style.override_font_id = Some(FONT);
            style.visuals.override_text_color = Some(Color32::from_gray(235));
            style.visuals.text_options.subpixel_binning = false;
            style.spacing.item_spacing = Vec2::new(6.0, 3.0);
            style.spacing.interact_size.y = 12.0;
            style.interaction.selectable_labels = false;
        });
        Self {
            mode,
            context,
            graph: FrameGraph::default(),
            painter: Painter::new(stream.renderer.vulkan()),
        }
    }

    pub(crate) fn record(&mut self, time: FrameTime) {
        self.graph.push(time);
    }

    /// Lays out a frame's overlay, and returns the way to draw that frame.
    pub(crate) fn lay_out(&mut self, stream: &Stream, caption: &Caption<'_>) -> Drawing<'_> {
        if self.mode == OverlayMode::None {
            return Drawing::Rasterise;
        }
        let _span = tracing::trace_span!("lay out the overlay").entered();
        let size = Vec2::from(stream.renderer.size().map(|side| side as f32));
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(
                Pos2::ZERO,
                size / caption.pixels_per_point,
            )),
            ..RawInput::default()
        };
        let viewport = input.viewports.entry(ViewportId::ROOT).or_default();
        viewport.native_pixels_per_point = Some(caption.pixels_per_point);

        let output = self.context.run_ui(input, |ui| {
            // A glyph's first use waits for the device, so all the usual ones are used from the start.
            let _ = (ui.painter()).layout_no_wrap((' '..='~').collect(), FONT, Color32::WHITE);
            panel::status(ui, caption.status);
            if self.mode == OverlayMode::Full {
                panel::streaming(ui, stream, &self.graph, caption);
            }
        });
        let scale = output.pixels_per_point;
        let primitives = self.context.tessellate(output.shapes, scale);
        self.painter
            .prepare(primitives, output.textures_delta, scale);
        Drawing::Overlaid(&mut self.painter)
    }
}
