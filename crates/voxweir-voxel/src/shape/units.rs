//! Shapes are kept in fixed point, so that they compare, turn and save exactly.

use crate::{Face, Turn};

pub(super) const BLOCK: i16 = 4096;
pub(super) const SIXTEENTH: i16 = BLOCK / 16;

pub(super) type Point = [i16; 3];

/// A value that is too large or is not a number becomes one that no shape accepts.
pub(super) fn from_blocks(length: f32) -> i16 {
    let limit = f32::from(3 * BLOCK);
    (length * f32::from(BLOCK)).round().min(limit).max(-limit) as i16
}

#[inline]
pub(super) fn in_blocks(length: i16) -> f32 {
    f32::from(length) / f32::from(BLOCK)
}

pub(super) fn turned(point: Point, turn: Turn) -> Point {
    let from_middle = point.map(|c| i32::from(c - BLOCK / 2));
    turn.vector(from_middle).map(|c| c as i16 + BLOCK / 2)
}

/// The coordinate of a side of the block, along its axis.
pub(super) const fn plane_of(side: Face) -> i16 {
    if side.is_positive() { BLOCK } else { 0 }
}

/// Where a point falls in the texture of a cube's face.
pub(super) const fn projected([x, y, z]: Point, facing: Face) -> [i16; 2] {
    match facing {
        Face::NegX => [z, BLOCK - y],
        Face::PosX => [BLOCK - z, BLOCK - y],
        Face::NegY => [x, BLOCK - z],
        Face::PosY => [x, z],
        Face::NegZ => [BLOCK - x, BLOCK - y],
        Face::PosZ => [x, BLOCK - y],
    }
}
