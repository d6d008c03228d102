//! The overlay's contents.

use egui::{
    Align2, Color32, FontId, Frame, Rect, RichText, Sense, Ui, UiBuilder, Vec2, pos2, vec2,
};
use voxweir_voxel::ChunkKey;

use super::graph::FrameGraph;
use super::{Caption, FONT, in_points};
use crate::memory::mib;
use crate::stream::Stream;
use crate::why::Why;

const WIDTH: f32 = 240.0;
pub(super) const MARGIN: f32 = 6.0;
pub(super) const SHADE: Color32 = Color32::from_rgba_premultiplied(8, 10, 14, 205);
const FILL: Color32 = Color32::from_rgb(30, 120, 90);
const WARNING: Color32 = Color32::from_rgb(255, 200, 90);

/// Lines of text across the foot of the picture. Returns the room above them.
pub(super) fn status(ui: &Ui, lines: &[&str]) -> Rect {
    let (screen, painter) = (ui.max_rect(), ui.painter());
    let width = (screen.width() - 2.0 * MARGIN).max(0.0);
    let text = painter.layout(lines.join("\n"), FONT, ui.visuals().text_color(), width);
    let top = screen.bottom() - text.size().y - MARGIN;
    painter.rect_filled(screen.with_min_y(top), 0.0, SHADE);
    painter.galley(pos2(MARGIN, top + MARGIN / 2.0), text, Color32::WHITE);
    screen.with_max_y(top)
}

/// A bar along the foot of the room, while the view of a Minecraft world fills in. Any other is soon complete.
pub(super) fn progress(ui: &Ui, room: Rect, stream: &Stream) {
    let (gauges, origin) = (stream.gauges(), &stream.origin);
    if gauges.missing() > 0 && (origin.is_read_in_place() || origin.is_imported()) {
        let left = (gauges.missing() as f32 / gauges.world.in_view as f32).min(1.0);
        let track = room.with_min_y(room.bottom() - 4.0);
        ui.painter().rect_filled(track, 0.0, SHADE);
        (ui.painter()).rect_filled(
            track.with_max_x(track.right() - left * track.width()),
            0.0,
            FILL,
        );
    }
}

/// Lines of text in the middle of the picture, as small as they must be to fit.
pub(super) fn notice(ui: &Ui, lines: &[String]) {
    let (screen, painter, ink) = (ui.max_rect(), ui.painter(), ui.visuals().text_color());
    let lay_out = |size| painter.layout_no_wrap(lines.join("\n"), FontId::monospace(size), ink);
    let share = (screen.shrink(MARGIN).size() / lay_out(FONT.size).size()).min_elem();
    // Each size has glyphs of its own, so there are few.
    let text = lay_out((FONT.size * share).floor().clamp(4.0, FONT.size));
    let place = Align2::CENTER_CENTER.anchor_size(screen.center(), text.size());
    painter.rect_filled(place.expand(MARGIN), 4.0, SHADE.to_opaque());
    painter.galley(place.min, text, ink);
}

pub(super) fn streaming(ui: &mut Ui, stream: &Stream, graph: &FrameGraph, caption: &Caption<'_>) {
    let size = stream.renderer.size();
    let pixel = caption.pointer.unwrap_or(size.map(|side| side / 2));
    crosshair(ui, in_points(pixel, ui.pixels_per_point()));
    let direction = caption.camera.ray_through(pixel, size);
    let why = Why::along(stream, caption.camera.position, direction);

    let place = Rect::from_min_size(pos2(MARGIN, MARGIN), vec2(WIDTH + 2.0 * MARGIN, 1e3));
    let frame = Frame::NONE
        .fill(SHADE)
        .inner_margin(MARGIN)
        .corner_radius(4);
    ui.scope_builder(UiBuilder::new().max_rect(place), |ui| {
        frame.show(ui, |ui| {
            graph.show(ui);
            queues_and_memory(ui, stream);
            distances(ui, stream, caption);
            legend(ui, stream);
            ui.separator();
            ui.label(why.map_or("no chunk under the crosshair".to_owned(), |it| {
                it.to_string()
            }));
        });
    });
}

fn crosshair(ui: &Ui, centre: egui::Pos2) {
    for stroke in [(3.0, Color32::from_black_alpha(140)), (1.0, Color32::WHITE)] {
        for arm in [Vec2::X * 6.0, Vec2::Y * 6.0] {
            ui.painter()
                .line_segment([centre - arm, centre + arm], stroke);
        }
    }
}

fn queues_and_memory(ui: &mut Ui, stream: &Stream) {
    let gauges = stream.gauges();
    let (wanted, missing) = (gauges.world.in_view, gauges.missing());
    ui.label(format!("chunks  {wanted} wanted, {missing} missing"));
    let (pool, io, renderer) = (gauges.pool_depth(), gauges.io_depth(), gauges.renderer);
    let uploads = renderer.pending_meshes;
    ui.label(format!("queues  work {pool}, disk {io}, up {uploads}"));
    meter(
        ui,
        "staging ring",
        renderer.staging_used_bytes,
        Some(renderer.staging_bytes),
    );
    meter(
        ui,
        "megabuffer",
        renderer.megabuffer_bytes,
        Some(renderer.max_megabuffer_bytes),
    );
    meter(
        ui,
        "view in RAM",
        gauges.ram_bytes(),
        stream.caps.ram_allowance(),
    );
}

fn meter(ui: &mut Ui, name: &str, used: u64, capacity: Option<u64>) {
    let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), 15.0), Sense::hover());
    let share = capacity.map_or(0.0, |all| (used as f32 / all as f32).min(1.0));
    let of = capacity.map_or(String::new(), |all| format!(" of {:.0}", mib(all)));
    let (painter, ink) = (ui.painter(), ui.visuals().text_color());
    painter.rect_filled(area, 2.0, Color32::from_white_alpha(18));
    painter.rect_filled(
        area.with_max_x(area.left() + area.width() * share),
        2.0,
        FILL,
    );
    let area = area.shrink2(vec2(3.0, 0.0));
    painter.text(area.left_center(), Align2::LEFT_CENTER, name, FONT, ink);
    let amount = format!("{:.1}{of} MiB", mib(used));
    painter.text(area.right_center(), Align2::RIGHT_CENTER, amount, FONT, ink);
}

fn distances(ui: &mut Ui, stream: &Stream, caption: &Caption<'_>) {
    ui.label(stream.sight_in_use(caption.camera).to_string());
    if let Some(loss) = stream.caps.loss() {
        ui.colored_label(WARNING, format!("memory cap: {loss}"));
    }
}

fn legend(ui: &mut Ui, stream: &Stream) {
    let levels = || stream.renderer.drawable_keys().map(ChunkKey::level);
    let swatches = stream.tint.legend(|| levels().max().unwrap_or(0));
    if swatches.is_empty() {
        return;
    }
    ui.horizontal_wrapped(|ui| {
        for (name, [red, green, blue]) in swatches {
            let fill = Color32::from_rgb(red, green, blue).lerp_to_gamma(Color32::WHITE, 0.15);
            let text = RichText::new(format!(" {name} ")).color(Color32::BLACK);
            ui.add(egui::Label::new(text.background_color(fill)).extend());
        }
    });
}
