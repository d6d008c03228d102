//! One face of a shape.

use std::array::from_fn;

use super::Presence;
use super::units::{self, Point, from_blocks, in_blocks, plane_of, projected};
use crate::{Face, Turn};

/// A quadrilateral that is seen from one side, with a part of a texture on it.
///
/// Its corners run anticlockwise as seen from that side: top left, bottom left, bottom right and top
/// right. In a texture, (0, 0) is the top left and (1, 1) the bottom right. For a triangle, give the
/// last corner twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeFace {
    pub(super) corners: [Point; 4],
    pub(super) uvs: [[i16; 2]; 4],
    facing: Face,
    slot: u8,
    culling_side: Option<Face>,
    presence: Presence,
    is_shaded: bool,
}

impl ShapeFace {
    /// A face with the whole texture of the way that it [faces](Self::facing). If it lies on that side
    /// of the block, that is its [culling side](Self::with_culling_side).
    pub fn new(corners: [[f32; 3]; 4]) -> Self {
        let corners = corners.map(|corner| corner.map(from_blocks));
        Self::facing_with(corners, facing_of(corners), Presence::Always)
            .with_uv([0.0, 0.0, 1.0, 1.0])
    }

    pub(super) const fn facing_with(corners: [Point; 4], facing: Face, presence: Presence) -> Self {
        let [a, b, c, d] = corners;
        let mut face = Self {
            corners,
            uvs: [
                projected(a, facing),
                projected(b, facing),
                projected(c, facing),
                projected(d, facing),
            ],
            facing,
            slot: facing.index() as u8,
            culling_side: None,
            presence,
            is_shaded: true,
        };
        if face.lies_on(facing) {
            face.culling_side = Some(facing);
        }
        face
    }

    /// Shows this rectangle of the texture: its left, top, right and bottom.
    #[must_use]
    pub fn with_uv(self, [left, top, right, bottom]: [f32; 4]) -> Self {
        self.with_uvs([[left, top], [left, bottom], [right, bottom], [right, top]])
    }

    /// Gives each corner its place in the texture, which can also turn the texture.
    #[must_use]
    pub fn with_uvs(self, uvs: [[f32; 2]; 4]) -> Self {
        let uvs = uvs.map(|uv| uv.map(from_blocks));
        Self { uvs, ..self }
    }

    /// Chooses which of the block's textures it shows. Slots 0 to 5 are those of a cube's faces, in
    /// [`Face::ALL`] order.
    #[must_use]
    pub fn with_slot(self, slot: u8) -> Self {
        Self { slot, ..self }
    }

    /// Names the neighbour that can hide it. A face that lies on that side is hidden when the neighbour
    /// covers it, and any other when the neighbour covers the whole side.
    #[must_use]
    pub fn with_culling_side(self, culling_side: Option<Face>) -> Self {
        Self {
            culling_side,
            ..self
        }
    }

    /// Makes it depend on whether the block joins a neighbour.
    #[must_use]
    pub fn with_presence(self, presence: Presence) -> Self {
        Self { presence, ..self }
    }

    /// Whether it is lighter or darker by the way that it faces. Plants and flames look better if not.
    #[must_use]
    pub fn with_shading(self, is_shaded: bool) -> Self {
        Self { is_shaded, ..self }
    }

    /// The other side of the same sheet.
    #[must_use]
    pub fn reversed(mut self) -> Self {
        self.corners.reverse();
        self.uvs.reverse();
        self.facing = self.facing.opposite();
        self
    }

    /// The corners, in blocks from the block's lowest corner.
    #[inline]
    pub fn corners(&self) -> [[f32; 3]; 4] {
        self.corners.map(|corner| corner.map(in_blocks))
    }

    /// Each corner's place in the texture.
    pub fn uvs(&self) -> [[f32; 2]; 4] {
        self.uvs.map(|uv| uv.map(in_blocks))
    }

    /// The unit normal, or zero if the face has no area.
    pub fn normal(&self) -> [f32; 3] {
        let [x, y, z] = area_vector(self.corners).map(|c| c as f32);
        let length = x.hypot(y).hypot(z).max(1.0);
        [x, y, z].map(|c| c / length)
    }

    /// A side whose normal is nearest to this face's.
    #[inline]
    pub fn facing(&self) -> Face {
        self.facing
    }

    /// Which of the block's textures it shows.
    pub fn slot(&self) -> u8 {
        self.slot
    }

    /// The side whose neighbour can hide it.
    #[inline]
    pub fn culling_side(&self) -> Option<Face> {
        self.culling_side
    }

    /// When it is there.
    #[inline]
    pub fn presence(&self) -> Presence {
        self.presence
    }

    /// Whether it is lighter or darker by the way that it faces.
    #[inline]
    pub fn is_shaded(&self) -> bool {
        self.is_shaded
    }

    /// Whether all four corners are in the plane of this side of the block.
    #[inline]
    pub const fn lies_on(&self, side: Face) -> bool {
        let ([a, b, c, d], axis, plane) = (&self.corners, side.axis(), plane_of(side));
        a[axis] == plane && b[axis] == plane && c[axis] == plane && d[axis] == plane
    }

    pub(super) fn turned(self, turn: Turn) -> Self {
        let corners = self.corners.map(|corner| units::turned(corner, turn));
        let turned = Self {
            corners,
            facing: facing_of(corners),
            culling_side: self.culling_side.map(|side| turn.face(side)),
            presence: self.presence.turned(turn),
            ..self
        };
        if turn.is_mirror() {
            turned.reversed()
        } else {
            turned
        }
    }

    pub(super) fn aligned(self) -> Self {
        let plain = Self::facing_with(self.corners, self.facing, self.presence);
        Self {
            uvs: plain.uvs,
            slot: if self.slot < 6 { plain.slot } else { self.slot },
            ..self
        }
    }

    pub(super) fn has_area(&self) -> bool {
        area_vector(self.corners) != [0; 3]
    }
}

/// A tie goes to a side rather than to the top or the bottom.
fn facing_of(corners: [Point; 4]) -> Face {
    let area = area_vector(corners);
    let axis = [1, 2, 0].into_iter().max_by_key(|&axis| area[axis].abs());
    axis.map_or(Face::PosY, |axis| Face::along(axis, area[axis] > 0))
}

/// The cross product of the diagonals.
fn area_vector([a, b, c, d]: [Point; 4]) -> [i64; 3] {
    let between = |from: Point, to: Point, axis: usize| i64::from(to[axis % 3] - from[axis % 3]);
    from_fn(|axis| {
        between(a, c, axis + 1) * between(b, d, axis + 2)
            - between(a, c, axis + 2) * between(b, d, axis + 1)
    })
}
