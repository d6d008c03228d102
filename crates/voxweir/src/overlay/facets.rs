//! Flat, shaded faces, painted from the back to the front.

use egui::{Color32, Mesh, Pos2};
use voxweir_voxel::ShapeFace;

pub(super) type Point = [f64; 3];

pub(super) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// A face as it lies on the screen.
pub(super) struct Facet {
    corners: [Pos2; 4],
    /// Anything that grows with its distance.
    depth: f64,
    colour: Color32,
}

impl Facet {
    /// `None` if it is seen from behind.
    pub(super) fn new(corners: [Pos2; 4], depth: f64, colour: Color32) -> Option<Self> {
        let (first, second) = (corners[2] - corners[0], corners[3] - corners[1]);
        (first.x * second.y < first.y * second.x).then_some(Self {
            corners,
            depth,
            colour,
        })
    }
}

/// A face's colour, shaded by the way that it looks, so that the faces of one block can be told apart.
pub(super) fn lit(face: &ShapeFace, [red, green, blue, _]: [u8; 4], alpha: u8) -> Color32 {
    let share = dot(
        face.normal().map(|part| f64::from(part * part)),
        [0.62, 1.0, 0.8],
    );
    let [red, green, blue] = [red, green, blue].map(|channel| (f64::from(channel) * share) as u8);
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub(super) fn add(mesh: &mut Mesh, mut facets: Vec<Facet>) {
    facets.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    for facet in facets {
        let first = mesh.vertices.len() as u32;
        for corner in facet.corners {
            mesh.colored_vertex(corner, facet.colour);
        }
        mesh.add_triangle(first, first + 1, first + 2);
        mesh.add_triangle(first, first + 2, first + 3);
    }
}
