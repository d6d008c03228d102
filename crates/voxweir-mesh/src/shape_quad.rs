//! The packed face of a shape.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use voxweir_voxel::{BlockId, Face, VoxelPos};

use crate::Quad;
use crate::quad::{FACE_SHIFT, OCCLUSION_SHIFT};

const NUMBER_SHIFT: u32 = 15;
const NUMBER_MASK: u32 = 1023;
const MARK: u32 = 1 << 31;

/// One face of the shape in one voxel, as two 32-bit words. Its corners are in a
/// [`ShapeTable`](crate::ShapeTable).
///
/// | Word | Bits | Field |
/// |---|---|---|
/// | 0 | 0–14 | The voxel, as in a [`Quad`] |
/// | 0 | 15–24 | The face's number among those of its block |
/// | 0 | 25–27 | The [`Face::index`] that is nearest to its normal |
/// | 0 | 31 | Set, which tells it from a [`Quad`] |
/// | 1 | 0–15 | block |
/// | 1 | 16–23 | occlusion, as in a [`Quad`] |
///
/// The other bits are zero. The occlusion is that of the corners of the voxel's whole square, along
/// [`Quad::axes`]. Interpolate it by where a point lies in its voxel.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct ShapeQuad([u32; 2]);

impl ShapeQuad {
    #[inline]
    pub(crate) fn new(position: VoxelPos, number: usize, facing: Face, block: BlockId) -> Self {
        let face = (number as u32) << NUMBER_SHIFT | (facing.index() as u32) << FACE_SHIFT;
        Self([MARK | face | position.index() as u32, block.get().into()])
    }

    #[inline]
    pub(crate) fn with_packed_occlusion(self, corners: u8) -> Self {
        Self([self.0[0], self.0[1] | u32::from(corners) << OCCLUSION_SHIFT])
    }

    /// The shape quad that these words are, unless they are a [`Quad`].
    pub fn from_words(words: [u32; 2]) -> Option<Self> {
        (words[0] & MARK != 0).then_some(Self(words))
    }

    /// The two words.
    #[inline]
    pub const fn to_words(self) -> [u32; 2] {
        self.0
    }

    /// For the fields that the two have in common.
    #[inline]
    fn as_quad(self) -> Quad {
        bytemuck::cast(self)
    }

    /// The voxel that holds the shape.
    #[inline]
    pub fn position(self) -> VoxelPos {
        self.as_quad().position()
    }

    /// Which face it is. For a model, that is its place in [`Shape::faces`](voxweir_voxel::Shape::faces).
    #[inline]
    pub fn number(self) -> usize {
        (self.0[0] >> NUMBER_SHIFT & NUMBER_MASK) as usize
    }

    /// The side whose normal is nearest to its own.
    #[inline]
    pub fn facing(self) -> Face {
        self.as_quad().face()
    }

    /// The block whose face it is.
    #[inline]
    pub fn block(self) -> BlockId {
        self.as_quad().block()
    }

    /// The ambient occlusion at each corner of the voxel's square, from 0 (open) to 3 (darkest).
    #[inline]
    pub fn occlusion(self) -> [u8; 4] {
        self.as_quad().occlusion()
    }
}

impl fmt::Debug for ShapeQuad {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.position().to_array();
        let [a, b, c, d] = self.occlusion();
        let (facing, number, block) = (self.facing(), self.number(), self.block().get());
        write!(
            formatter,
            "{facing:?} face {number} at ({x}, {y}, {z}), block {block}, occlusion {a}{b}{c}{d}"
        )
    }
}
