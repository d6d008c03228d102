//! A box within a block.

use std::array::from_fn;

use super::units::{self, BLOCK, Point, from_blocks, in_blocks};
use super::{Presence, ShapeFace};
use crate::{Face, Turn};

/// The highest that a collider may reach: half a block over its own, as a fence does.
const COLLIDER_LIMITS: Point = [BLOCK, BLOCK + BLOCK / 2, BLOCK];

/// An axis-aligned box, to draw or to collide with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ShapeBox {
    pub(super) min: Point,
    pub(super) max: Point,
    presence: Presence,
}

impl ShapeBox {
    /// The whole block.
    pub const WHOLE: Self = Self {
        min: [0; 3],
        max: [BLOCK; 3],
        presence: Presence::Always,
    };

    /// The box between two opposite corners, in blocks from the block's lowest corner.
    pub fn new(a: [f32; 3], b: [f32; 3]) -> Self {
        Self::between(a.map(from_blocks), b.map(from_blocks), Presence::Always)
    }

    /// The box between two opposite corners, in sixteenths of a block.
    pub fn in_sixteenths(a: [i8; 3], b: [i8; 3]) -> Self {
        let [a, b] = [a, b].map(|corner| corner.map(|c| f32::from(c) / 16.0));
        Self::new(a, b)
    }

    fn between(a: Point, b: Point, presence: Presence) -> Self {
        Self {
            min: from_fn(|axis| a[axis].min(b[axis])),
            max: from_fn(|axis| a[axis].max(b[axis])),
            presence,
        }
    }

    /// Makes it, and its faces, depend on whether the block joins a neighbour.
    #[must_use]
    pub fn with_presence(self, presence: Presence) -> Self {
        Self { presence, ..self }
    }

    /// The lowest corner.
    #[inline]
    pub fn min(&self) -> [f32; 3] {
        self.min.map(in_blocks)
    }

    /// The highest corner.
    #[inline]
    pub fn max(&self) -> [f32; 3] {
        self.max.map(in_blocks)
    }

    /// When it is there.
    #[inline]
    pub fn presence(&self) -> Presence {
        self.presence
    }

    /// One of its faces, with the part of the texture that a cube's face has at that place.
    pub const fn face(&self, side: Face) -> ShapeFace {
        let ([x, y, z], [right, top, front]) = (self.min, self.max);
        #[rustfmt::skip]
        let corners = match side {
            Face::NegX => [[x, top, z], [x, y, z], [x, y, front], [x, top, front]],
            Face::PosX => [[right, top, front], [right, y, front], [right, y, z], [right, top, z]],
            Face::NegY => [[x, y, front], [x, y, z], [right, y, z], [right, y, front]],
            Face::PosY => [[x, top, z], [x, top, front], [right, top, front], [right, top, z]],
            Face::NegZ => [[right, top, z], [right, y, z], [x, y, z], [x, top, z]],
            Face::PosZ => [[x, top, front], [x, y, front], [right, y, front], [right, top, front]],
        };
        ShapeFace::facing_with(corners, side, self.presence)
    }

    /// Its six faces, in [`Face::ALL`] order.
    pub const fn faces(&self) -> [ShapeFace; 6] {
        let mut faces = [self.face(Face::NegX); 6];
        let mut side = 1;
        while side < faces.len() {
            faces[side] = self.face(Face::ALL[side]);
            side += 1;
        }
        faces
    }

    pub(super) fn turned(self, turn: Turn) -> Self {
        let [a, b] = [self.min, self.max].map(|corner| units::turned(corner, turn));
        Self::between(a, b, self.presence.turned(turn))
    }

    /// The part that is within a collider's limits, if it has any volume.
    pub(super) fn as_collider(self) -> Option<Self> {
        let clip = |at: Point| from_fn(|axis| at[axis].clamp(0, COLLIDER_LIMITS[axis]));
        let clipped = Self::between(clip(self.min), clip(self.max), self.presence);
        (clipped.volume() > 0).then_some(clipped)
    }

    /// In cubed units.
    pub(super) fn volume(&self) -> i64 {
        (0..3)
            .map(|axis| i64::from(self.max[axis] - self.min[axis]))
            .product()
    }
}
