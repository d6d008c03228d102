//! The palette: a strip of the blocks around the chosen one, and a grid of them all.

use egui::{Align2, Color32, Mesh, Pos2, Rect, StrokeKind, Ui, Vec2, pos2, vec2};
use voxweir_voxel::{Block, Face, FaceSet};

use super::FONT;
use super::facets::{self, Facet};
use super::panel::{MARGIN, SHADE};

/// The side of a swatch, in points.
const CELL: f32 = 28.0;

/// The height of the line that names a block.
const CAPTION: f32 = 16.0;

const MOST_COLUMNS: usize = 16;

/// How many blocks the strip shows on each side of the chosen one.
const STRIP_REACH: usize = 4;

pub(crate) struct Swatches<'a> {
    /// There is at least one.
    pub(crate) blocks: &'a [Block],
    pub(crate) chosen: usize,
    pub(crate) is_open: bool,
}

/// Where one page of the open palette has its swatches.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    cells: Rect,
    columns: usize,
    /// The places in the palette of the page's first swatch, and of the one after its last.
    places: [usize; 2],
    pub(super) page: usize,
    pages: usize,
}

impl Grid {
    /// With no page given, it is the chosen block's.
    pub(super) fn new(room: Rect, swatches: &Swatches<'_>, page: Option<usize>) -> Self {
        let count = swatches.blocks.len();
        let fitting = ((room.size() - vec2(0.0, CAPTION)) - Vec2::splat(4.0 * MARGIN)) / CELL;
        let columns = (fitting.x as usize).clamp(1, MOST_COLUMNS);
        let rows = (fitting.y as usize).clamp(1, count.div_ceil(columns));
        let pages = count.div_ceil(columns * rows);
        let page = page
            .unwrap_or(swatches.chosen / (columns * rows))
            .min(pages - 1);
        let size = vec2(columns as f32, rows as f32) * CELL;
        Self {
            cells: Rect::from_center_size(room.center() - vec2(0.0, CAPTION / 2.0), size),
            columns,
            places: [page, page + 1].map(|page| count.min(page * columns * rows)),
            page,
            pages,
        }
    }

    fn cells(self) -> impl Iterator<Item = (usize, Rect)> {
        (self.places[0]..self.places[1])
            .enumerate()
            .map(move |(cell, place)| {
                let offset =
                    vec2((cell % self.columns) as f32, (cell / self.columns) as f32) * CELL;
                (
                    place,
                    Rect::from_min_size(self.cells.min + offset, Vec2::splat(CELL)),
                )
            })
    }

    /// The place in the palette of the swatch at a point.
    pub(super) fn place_at(self, point: Pos2) -> Option<usize> {
        (self.cells().find(|(_, cell)| cell.contains(point))).map(|(place, _)| place)
    }

    pub(super) fn show(self, ui: &Ui, swatches: &Swatches<'_>, pointer: Option<Pos2>) {
        let frame = (self.cells.with_max_y(self.cells.bottom() + CAPTION)).expand(MARGIN);
        ui.painter().rect_filled(frame, 4.0, SHADE);
        let hovered = pointer.and_then(|point| self.place_at(point));
        for (place, cell) in self.cells() {
            if hovered == Some(place) {
                ui.painter()
                    .rect_filled(cell, 3.0, Color32::from_white_alpha(50));
            }
            swatch(ui, cell, &swatches.blocks[place], place == swatches.chosen);
        }
        let (foot, ink) = (
            frame.shrink2(vec2(MARGIN, MARGIN / 2.0)),
            ui.visuals().text_color(),
        );
        let named = &swatches.blocks[hovered.unwrap_or(swatches.chosen)];
        let painter = ui.painter().with_clip_rect(frame);
        painter.text(
            foot.left_bottom(),
            Align2::LEFT_BOTTOM,
            named.name(),
            FONT,
            ink,
        );
        if self.pages > 1 {
            let page = format!("page {} of {}", self.page + 1, self.pages);
            painter.text(foot.right_bottom(), Align2::RIGHT_BOTTOM, page, FONT, ink);
        }
    }
}

/// In the bottom right corner, clear of the streaming panel.
pub(super) fn strip(ui: &Ui, room: Rect, swatches: &Swatches<'_>) {
    let count = swatches.blocks.len();
    let reach = ((room.width() / CELL / 4.0) as usize)
        .min(STRIP_REACH)
        .min((count - 1) / 2);
    let size = vec2((2 * reach + 1) as f32, 1.0) * CELL;
    let strip = Rect::from_min_size(room.max - Vec2::splat(MARGIN) - size, size);
    ui.painter().rect_filled(strip.expand(2.0), 4.0, SHADE);
    for cell in 0..=2 * reach {
        let block = &swatches.blocks[(swatches.chosen + count + cell - reach) % count];
        let area =
            Rect::from_min_size(strip.min + vec2(cell as f32 * CELL, 0.0), Vec2::splat(CELL));
        swatch(ui, area, block, cell == reach);
    }
}

/// A block's shape in its colour, from above one corner. A fence or a pane is joined along x.
fn swatch(ui: &Ui, cell: Rect, block: &Block, is_chosen: bool) {
    let joins = FaceSet::EMPTY.with(Face::NegX).with(Face::PosX);
    let faces = block.shape().faces().iter();
    let facets = faces
        .filter(|face| face.presence().holds(joins))
        .filter_map(|face| {
            let corners = face
                .corners()
                .map(|corner| corner.map(|c| f64::from(c) - 0.5));
            // From −x and +z, which shows the steps of stairs that rise to the north or the east.
            let on_screen = corners.map(|[x, y, z]| {
                let point = pos2(
                    (0.36 * x + 0.3 * z) as f32,
                    (0.19 * z - 0.16 * x - 0.42 * y) as f32,
                );
                cell.center() + point.to_vec2() * CELL
            });
            let depth = corners.iter().map(|[x, y, z]| x - y - z).sum();
            let colour = block.colour();
            Facet::new(
                on_screen,
                depth,
                facets::lit(face, colour, colour[3].max(140)),
            )
        });
    let mut mesh = Mesh::default();
    facets::add(&mut mesh, facets.collect());
    ui.painter().with_clip_rect(cell).add(mesh);
    if is_chosen {
        (ui.painter()).rect_stroke(cell, 3.0, (1.5, Color32::WHITE), StrokeKind::Inside);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_block_can_be_clicked_on_one_page_in_any_window() {
        let blocks = Vec::from_iter((0..=255).map(|red| Block::of_colour([red, 0, 0])));
        let swatches = Swatches {
            blocks: &blocks,
            chosen: 200,
            is_open: true,
        };
        for size in [
            vec2(1.0, 1.0),
            vec2(200.0, 120.0),
            vec2(640.0, 330.0),
            vec2(3840.0, 2160.0),
        ] {
            let grid = |page| Grid::new(Rect::from_min_size(Pos2::ZERO, size), &swatches, page);
            let pages = (0..grid(None).pages).map(|page| grid(Some(page)));
            let clicked = pages.flat_map(|grid| {
                grid.cells()
                    .map(move |(_, cell)| grid.place_at(cell.center()))
            });
            assert!(clicked.eq((0..256).map(Some)));
            assert!(grid(None).cells().any(|(place, _)| place == 200));
            assert_eq!(grid(Some(usize::MAX)).places[1], 256);
        }
    }
}
