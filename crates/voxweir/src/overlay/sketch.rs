//! Outlines and see-through faces at places in the world. They are drawn over the picture, with no depth test.

use std::array::from_fn;

use egui::{Color32, Mesh, Pos2, Rect, Ui, vec2};
use voxweir_render::Camera;
use voxweir_voxel::{BlockBox, BlockPos, Face, FaceSet, ShapeFace};

use super::facets::{self, Facet, Point, dot};

/// Nothing nearer the eye than this is drawn, in blocks.
const NEAR: f64 = 0.02;

const FACE_ALPHA: u8 = 130;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pen {
    Target,
    Selection,
    Preview,
}

struct Outline {
    corners: [Point; 2],
    /// The sides that nothing lies against.
    open_sides: FaceSet,
    pen: Pen,
}

#[derive(Default)]
pub(crate) struct Sketch {
    outlines: Vec<Outline>,
    faces: Vec<([Point; 4], Color32)>,
}

fn placed(block: BlockPos, point: [f32; 3]) -> Point {
    from_fn(|axis| f64::from(block.to_array()[axis]) + f64::from(point[axis]))
}

impl Sketch {
    pub(crate) fn outline_blocks(&mut self, blocks: BlockBox, pen: Pen) {
        self.outlines.push(Outline {
            corners: [
                placed(blocks.min(), [0.0; 3]),
                placed(blocks.max(), [1.0; 3]),
            ],
            open_sides: FaceSet::ALL,
            pen,
        });
    }

    /// Outlines a box within a block.
    pub(crate) fn outline_target(
        &mut self,
        block: BlockPos,
        corners: [[f32; 3]; 2],
        open_sides: FaceSet,
    ) {
        self.outlines.push(Outline {
            corners: corners.map(|corner| placed(block, corner)),
            open_sides,
            pen: Pen::Target,
        });
    }

    pub(crate) fn add_face(&mut self, block: BlockPos, face: &ShapeFace, colour: [u8; 4]) {
        let colour = facets::lit(face, colour, FACE_ALPHA);
        (self.faces).push((face.corners().map(|corner| placed(block, corner)), colour));
    }

    pub(super) fn show(&self, ui: &Ui, camera: Camera) {
        let lens = Lens::new(camera, ui.max_rect());
        let facets = self.faces.iter().filter_map(|&(corners, colour)| {
            let seen = corners.map(|corner| lens.seen(corner));
            let is_in_front = seen.iter().all(|point| point[2] >= NEAR);
            let depth = seen.iter().map(|&point| dot(point, point)).sum();
            let on_screen = is_in_front.then(|| seen.map(|point| lens.on_screen(point)))?;
            Facet::new(on_screen, depth, colour)
        });
        let mut mesh = Mesh::default();
        facets::add(&mut mesh, facets.collect());
        ui.painter().add(mesh);

        for outline in &self.outlines {
            let ink = match outline.pen {
                Pen::Target => Color32::WHITE,
                Pen::Selection => Color32::from_rgb(255, 210, 60),
                Pen::Preview => Color32::from_rgb(110, 220, 255),
            };
            let edges = outline.edges(camera.position);
            let lines = edges.filter_map(|(ends, is_near)| Some((lens.line(ends)?, is_near)));
            let (near, far): (Vec<_>, Vec<_>) = lines.partition(|(_, is_near)| *is_near);
            let far = if outline.pen == Pen::Target {
                &[][..]
            } else {
                &far
            };
            let shadow = Color32::from_black_alpha(150);
            for (lines, stroke) in [
                (far, (1.0, ink.gamma_multiply(0.55))),
                (&near, (3.0, shadow)),
                (&near, (1.25, ink)),
            ] {
                for (ends, _) in lines {
                    ui.painter().line_segment(*ends, stroke);
                }
            }
        }
    }
}

impl Outline {
    /// Each edge, and whether it borders an open side that faces the eye.
    fn edges(&self, eye: Point) -> impl Iterator<Item = ([Point; 2], bool)> {
        (0..12).map(move |edge| {
            let along = edge / 4;
            let sides = [((along + 1) % 3, edge % 2), ((along + 2) % 3, edge / 2 % 2)];
            let mut ends = self.corners;
            let mut is_near = false;
            for (axis, end) in sides {
                let plane = self.corners[end][axis];
                (ends[0][axis], ends[1][axis]) = (plane, plane);
                let faces_eye = if end == 0 {
                    eye[axis] < plane
                } else {
                    eye[axis] > plane
                };
                is_near |= faces_eye && self.open_sides.contains(Face::ALL[2 * axis + end]);
            }
            (ends, is_near)
        })
    }
}

/// Takes points in the world to the screen, as the renderer does.
struct Lens {
    eye: Point,
    /// Right, up and forward.
    axes: [Point; 3],
    screen: Rect,
    /// The screen's points to a block, at a distance of one block.
    scale: f64,
}

impl Lens {
    fn new(camera: Camera, screen: Rect) -> Self {
        Self {
            eye: camera.position,
            axes: [camera.right(), camera.up(), camera.forward()],
            screen,
            scale: f64::from(screen.height())
                / 2.0
                / (camera.field_of_view / 2.0).to_radians().tan(),
        }
    }

    /// A point along the camera's axes.
    fn seen(&self, point: Point) -> Point {
        let from_eye = from_fn(|axis| point[axis] - self.eye[axis]);
        self.axes.map(|axis| dot(axis, from_eye))
    }

    fn on_screen(&self, [right, up, forward]: Point) -> Pos2 {
        let [x, y] = [right, -up].map(|length| (length * self.scale / forward) as f32);
        self.screen.center() + vec2(x, y)
    }

    /// The part of a line that is in the picture.
    fn line(&self, ends: [Point; 2]) -> Option<[Pos2; 2]> {
        let [from, to] = ends.map(|end| self.seen(end));
        let [across, above] =
            [self.screen.width(), self.screen.height()].map(|it| f64::from(it) / 2.0 / self.scale);
        let margins = |[x, y, z]: Point| {
            [
                z - NEAR,
                z * across - x,
                z * across + x,
                z * above - y,
                z * above + y,
            ]
        };
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for (start, end) in margins(from).into_iter().zip(margins(to)) {
            match (start < 0.0, end < 0.0) {
                (true, true) => return None,
                (true, false) => enters = enters.max(start / (start - end)),
                (false, true) => leaves = leaves.min(start / (start - end)),
                (false, false) => {}
            }
        }
        let at = |share: f64| {
            self.on_screen(from_fn(|axis| from[axis] + (to[axis] - from[axis]) * share))
        };
        (enters < leaves).then(|| [enters, leaves].map(at))
    }
}

#[cfg(test)]
mod tests {
    use egui::pos2;

    use super::*;

    fn lens(camera: Camera) -> Lens {
        Lens::new(camera, Rect::from_min_size(Pos2::ZERO, vec2(640.0, 360.0)))
    }

    #[test]
    fn a_point_on_the_ray_through_a_pixel_is_drawn_at_that_pixel() {
        let camera = Camera::new([1e9, -70.5, 3.25], 217.0, -33.0);
        for pixel in [[0, 0], [639, 12], [200, 359]] {
            let direction = camera.ray_through(pixel, [640, 360]);
            let point = from_fn(|axis| camera.position[axis] + 9.0 * direction[axis]);
            let drawn = lens(camera).on_screen(lens(camera).seen(point));
            assert!(drawn.distance(pixel.map(|c| c as f32 + 0.5).into()) < 0.01);
        }
    }

    #[test]
    fn a_line_that_passes_behind_the_eye_ends_at_the_edge_of_the_picture() {
        let lens = lens(Camera::new([0.0; 3], 0.0, 0.0));
        let [far, near] = lens.line([[0.0, -1.0, -1e6], [0.0, -1.0, 50.0]]).unwrap();
        assert!(
            far.distance(pos2(320.0, 180.0)) < 0.01 && near.distance(pos2(320.0, 360.0)) < 0.01
        );
        assert_eq!(lens.line([[-5.0, 0.0, 1.0], [5.0, 0.0, 2.0]]), None);
    }

    #[test]
    fn a_block_in_a_floor_shows_only_the_edges_of_its_top() {
        let near_edges = |open_sides| {
            let (corners, pen) = ([[0.0; 3], [1.0; 3]], Pen::Target);
            let outline = Outline {
                corners,
                open_sides,
                pen,
            };
            Vec::from_iter(
                outline
                    .edges([4.0, 5.0, -3.0])
                    .filter(|edge| edge.1)
                    .map(|edge| edge.0),
            )
        };
        assert_eq!(near_edges(FaceSet::ALL).len(), 9);
        let top = near_edges(FaceSet::EMPTY.with(Face::PosY));
        assert!(top.len() == 4 && top.as_flattened().iter().all(|end| end[1] == 1.0));
    }
}
