//! What streaming is doing, and the builder's tools, drawn over the picture with egui. It takes no input of its own.

mod facets;
mod graph;
mod panel;
mod sketch;
mod swatches;

use std::sync::Arc;

use egui::epaint::ImageDelta;
use egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Pos2, RawInput, Rect,
    TextureId, TexturesDelta, Vec2, ViewportId,
};
use voxweir_render::Camera;

use self::graph::FrameGraph;
pub(crate) use self::sketch::{Pen, Sketch};
use self::swatches::Grid;
pub(crate) use self::swatches::Swatches;
use crate::bindings;
use crate::cli::OverlayMode;
use crate::painter::Painter;
use crate::stream::{Drawing, Stream};
use crate::timing::FrameTime;

const FONT: FontId = FontId::monospace(11.0);

/// The picture, in points, that the full overlay is laid out to leave most of.
const ROOMY_SIZE: Vec2 = Vec2::new(640.0, 360.0);

/// What the overlay shows that a [`Stream`] does not know.
pub(crate) struct Caption<'a> {
    pub(crate) camera: Camera,
    /// The lines at the foot of the picture.
    pub(crate) status: &'a [&'a str],
    /// The pixel to ask about, if it is not the middle one.
    pub(crate) pointer: Option<[u32; 2]>,
    /// The display's physical pixels to a logical one.
    pub(crate) display_scale: f32,
}

/// What a window adds for its builder.
pub(crate) struct Tools<'a> {
    pub(crate) sketch: Sketch,
    pub(crate) swatches: Swatches<'a>,
    pub(crate) shows_help: bool,
}

pub(crate) struct Overlay {
    pub(crate) mode: OverlayMode,
    context: Context,
    graph: FrameGraph,
    painter: Painter,
    /// The open palette, as it was last drawn.
    grid: Option<Grid>,
    /// How many pages the wheel has turned since then.
    pages_turned: f64,
}

impl Overlay {
    pub(crate) fn new(mode: OverlayMode, stream: &Stream) -> Self {
        Self {
            mode,
            context: styled_context(),
            graph: FrameGraph::default(),
            painter: Painter::new(stream.renderer.vulkan()),
            grid: None,
            pages_turned: 0.0,
        }
    }

    pub(crate) fn record(&mut self, time: FrameTime) {
        self.graph.push(time);
    }

    /// Lays out a frame's overlay, and returns the way to draw that frame.
    pub(crate) fn lay_out(&mut self, stream: &Stream, caption: &Caption<'_>) -> Drawing<'_> {
        self.lay_out_with(stream, caption, None)
    }

    /// The help and the open palette have been asked for, so they show in any mode.
    pub(crate) fn lay_out_with(
        &mut self,
        stream: &Stream,
        caption: &Caption<'_>,
        tools: Option<&Tools<'_>>,
    ) -> Drawing<'_> {
        let open_palette = tools.map(|it| &it.swatches).filter(|it| it.is_open);
        let shows_help = tools.is_some_and(|it| it.shows_help);
        let turned = self.pages_turned.trunc();
        self.pages_turned -= turned;
        let page = (self.grid.take()).map(|grid| grid.page.saturating_add_signed(turned as isize));
        if self.mode == OverlayMode::None && open_palette.is_none() && !shows_help {
            return Drawing::Rasterise;
        }
        let _span = tracing::trace_span!("lay out the overlay").entered();
        let size = Vec2::from(stream.renderer.size().map(|side| side as f32));
        let scale = pixels_per_point(size, caption.display_scale);
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size / scale)),
            ..RawInput::default()
        };
        let viewport = input.viewports.entry(ViewportId::ROOT).or_default();
        viewport.native_pixels_per_point = Some(scale);

        let output = self.context.run_ui(input, |ui| {
            // A glyph's first use waits for the device, so all the usual ones are used from the start.
            let _ = (ui.painter()).layout_no_wrap((' '..='~').collect(), FONT, Color32::WHITE);
            let mut room = ui.max_rect();
            if self.mode != OverlayMode::None {
                tools.inspect(|tools| tools.sketch.show(ui, caption.camera));
                room = panel::status(ui, caption.status);
                panel::progress(ui, room, stream);
                tools.inspect(|tools| swatches::strip(ui, room, &tools.swatches));
            }
            if let Some(swatches) = open_palette {
                let grid = *self.grid.insert(Grid::new(room, swatches, page));
                grid.show(ui, swatches, caption.pointer.map(|it| in_points(it, scale)));
            } else if self.mode == OverlayMode::Full && !shows_help {
                panel::streaming(ui, stream, &self.graph, caption);
            }
            if shows_help {
                panel::notice(ui, &bindings::help());
            }
        });
        let primitives = self.context.tessellate(output.shapes, scale);
        let atlas = whole_atlas_if_changed(&self.context, output.textures_delta);
        self.painter.prepare(primitives, atlas, scale);
        Drawing::Overlaid(&mut self.painter)
    }

    /// The place in the open palette of the swatch at a pixel.
    pub(crate) fn swatch_at(&self, pixel: [u32; 2]) -> Option<usize> {
        (self.grid?).place_at(in_points(pixel, self.context.pixels_per_point()))
    }

    pub(crate) fn turn_pages(&mut self, pages: f64) {
        self.pages_turned += pages;
    }
}

fn in_points(pixel: [u32; 2], pixels_per_point: f32) -> Pos2 {
    pixel.map(|c| c as f32 / pixels_per_point).into()
}

fn styled_context() -> Context {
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
    context
}

/// The display's scale, lowered in quarters towards 1 until the overlay leaves room for the world.
fn pixels_per_point(picture: Vec2, display_scale: f32) -> f32 {
    let fitting = ((picture / ROOMY_SIZE).min_elem() * 4.0).floor() / 4.0;
    display_scale.min(fitting.max(1.0))
}

/// The one texture is the font's, which changes only for a new glyph. It is never patched, because
/// egui-ash-renderer does that from the undefined layout, and a driver may then discard the rest.
fn whole_atlas_if_changed(context: &Context, mut changes: TexturesDelta) -> Option<ImageDelta> {
    let deltas = changes.set.remove(&TextureId::default());
    changes.clear();
    let options = deltas?.first()?.options;
    Some(ImageDelta::full(
        context.fonts(|fonts| fonts.image()),
        options,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_overlay_follows_the_display_s_scale_as_far_as_there_is_room() {
        let at_double = |width, height| pixels_per_point(Vec2::new(width, height), 2.0);
        assert_eq!(at_double(2560.0, 1440.0), 2.0);
        assert_eq!(at_double(1280.0, 720.0), 2.0);
        assert_eq!(at_double(1280.0, 600.0), 1.5);
        assert_eq!(at_double(320.0, 180.0), 1.0);
    }

    #[test]
    fn a_new_glyph_sends_the_whole_atlas_and_an_old_one_nothing() {
        let context = styled_context();
        let atlas_after = |text: &str| {
            let output = context.run_ui(RawInput::default(), |ui| drop(ui.label(text)));
            whole_atlas_if_changed(&context, output.textures_delta)
        };
        let first = atlas_after("a").unwrap();
        assert!(atlas_after("aa").is_none());
        let second = atlas_after("é").unwrap();
        assert!(second.is_whole() && second.image.width() == first.image.width());
        assert!(second.image != first.image);
    }
}
