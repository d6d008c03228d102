//! A translucent face, or a part of one, with the room that it takes.

use std::array::from_fn;

use voxweir_voxel::{Face, VoxelPos};

use super::partition::Plane;
use crate::{Quad, ShapeQuad, ShapeTable, strips};

#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) words: [u32; 2],
    pub(super) plane: Plane,
    /// The planes between voxels that enclose it. They are equal along an axis if it lies in one.
    pub(super) low: [u8; 3],
    pub(super) high: [u8; 3],
}

impl Piece {
    pub(super) fn of_quad(quad: Quad, table: &ShapeTable) -> Self {
        let [mut low, _, _, high] = quad.corners();
        let drop = match quad.face() {
            Face::PosY => table.drop(quad.block()),
            _ => 0.0,
        };
        let corner = [low[0].into(), f32::from(low[1]) - drop, low[2].into()];
        low[1] -= u8::from(drop > 0.0);
        Self {
            words: quad.to_words(),
            plane: Plane::through(corner, quad.face().normal().map(|c| c as f32)),
            low,
            high,
        }
    }

    pub(super) fn of_shape_quad(quad: ShapeQuad, table: &ShapeTable) -> Self {
        let corners = table.shape_corners(quad);
        let normal = table.face(quad).map_or([0.0; 3], |face| face.normal);
        let mut low = quad.position().to_array().map(|c| c as u8);
        let mut high = low.map(|c| c + 1);
        let axis = quad.facing().axis();
        let holds = |side: &u8| {
            corners
                .iter()
                .all(|corner| corner[axis] == f32::from(*side))
        };
        if let Some(side) = [low[axis], high[axis]].into_iter().find(holds) {
            (low[axis], high[axis]) = (side, side);
        }
        Self {
            words: quad.to_words(),
            plane: Plane::through(corners[0], normal),
            low,
            high,
        }
    }

    pub(super) fn corners(&self, table: &ShapeTable) -> [[f32; 3]; 4] {
        match ShapeQuad::from_words(self.words) {
            Some(quad) => table.shape_corners(quad),
            None => table.corners(bytemuck::cast(self.words), 0),
        }
    }

    /// Cuts a quad at a plane between voxels that runs through it, and adds the parts to each side.
    pub(super) fn cut(&self, axis: usize, at: u8, table: &ShapeTable, sides: &mut [Vec<Self>; 2]) {
        let quad: Quad = bytemuck::cast(self.words);
        let [below, above] = [[self.low[axis], at], [at, self.high[axis]]].map(|[from, to]| {
            let mut lowest = quad.position().to_array();
            lowest[axis] = from.into();
            let size = from_fn(|index| match Quad::axes(quad.face())[index] == axis {
                true => usize::from(to - from),
                false => [quad.width(), quad.height()][index],
            });
            // A merged quad's occlusion does not change along the way that it was merged.
            Quad::new(
                VoxelPos::new(lowest[0], lowest[1], lowest[2]),
                quad.face(),
                size,
                quad.block(),
            )
            .with_occlusion(quad.occlusion())
        });
        sides[0].push(Self::of_quad(below, table));
        sides[1].push(Self::of_quad(above, table));
        // The lower part of a fluid's side now has an upper edge of its own, which will be lowered.
        if axis == 1 && table.drop(quad.block()) > 0.0 {
            sides[0].extend(strips::outer(below).map(|strip| Self::of_shape_quad(strip, table)));
        }
    }
}
