//! The packed quad.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use voxweir_voxel::{BlockId, CHUNK_SIZE, Face, VoxelPos};

pub(crate) const WIDTH_SHIFT: u32 = 15;
pub(crate) const HEIGHT_SHIFT: u32 = 20;
pub(crate) const FACE_SHIFT: u32 = 25;
pub(crate) const OCCLUSION_SHIFT: u32 = 16;

/// A rectangle of voxel faces, as two 32-bit words for a vertex shader to decode.
///
/// | Word | Bits | Field |
/// |---|---|---|
/// | 0 | 0–4, 5–9, 10–14 | x, **z**, **y** of the lowest voxel: its [`VoxelPos::index`] |
/// | 0 | 15–19 | width − 1, along u |
/// | 0 | 20–24 | height − 1, along v |
/// | 0 | 25–27 | [`Face::index`] |
/// | 1 | 0–15 | block |
/// | 1 | 16–23 | occlusion of corners 0 to 3, two bits each: 0 is open and 3 is darkest |
///
/// The other bits are zero. The quad lies on the low side of its voxels if it faces a negative
/// direction, and one unit further along the normal's axis if it faces a positive one.
///
/// | Facing | u | v | Corners 0, 1, 2 seen from outside |
/// |---|---|---|---|
/// | −x, +x | z | y | anticlockwise, clockwise |
/// | −y, +y | x | z | anticlockwise, clockwise |
/// | −z, +z | x | y | clockwise, anticlockwise |
///
/// Corner `i` is `(i & 1) * width` along u and `(i >> 1) * height` along v from corner 0.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Quad([u32; 2]);

impl Quad {
    /// A quad with no occlusion, whose lowest voxel is `position` and whose `size` is `[width, height]`.
    ///
    /// # Panics
    /// If the quad is empty or leaves the chunk.
    pub fn new(position: VoxelPos, face: Face, size: [usize; 2], block: BlockId) -> Self {
        for (axis, length) in Self::axes(face).into_iter().zip(size) {
            assert!(
                (1..=CHUNK_SIZE - position.to_array()[axis]).contains(&length),
                "a quad covers at least one face, and stays inside its chunk"
            );
        }
        let [width, height] = size.map(|length| length as u32 - 1);
        let shape =
            width << WIDTH_SHIFT | height << HEIGHT_SHIFT | (face.index() as u32) << FACE_SHIFT;
        Self([position.index() as u32 | shape, block.get().into()])
    }

    /// The same quad, with this occlusion at its four corners.
    ///
    /// # Panics
    /// If a value is above 3.
    #[must_use]
    pub fn with_occlusion(self, occlusion: [u8; 4]) -> Self {
        assert!(
            occlusion.iter().all(|&value| value <= 3),
            "occlusion runs from 0 to 3"
        );
        let packed = occlusion
            .iter()
            .rfold(0, |packed, &value| packed << 2 | u32::from(value));
        Self([
            self.0[0],
            u32::from(self.block().get()) | packed << OCCLUSION_SHIFT,
        ])
    }

    /// The same quad, as the faces of another block.
    #[must_use]
    pub fn with_block(self, block: BlockId) -> Self {
        Self([
            self.0[0],
            self.0[1] & !u32::from(u16::MAX) | u32::from(block.get()),
        ])
    }

    /// The axes u and v of quads with this facing: 0, 1 or 2 for x, y or z.
    #[inline]
    pub const fn axes(face: Face) -> [usize; 2] {
        [[2, 1], [0, 2], [0, 1]][face.axis()]
    }

    /// The two words.
    #[inline]
    pub const fn to_words(self) -> [u32; 2] {
        self.0
    }

    /// The lowest voxel whose face the quad covers.
    #[inline]
    pub const fn position(self) -> VoxelPos {
        VoxelPos::new(self.field(0), self.field(10), self.field(5))
    }

    /// The faces covered along u, from 1 to 32.
    #[inline]
    pub const fn width(self) -> usize {
        self.field(WIDTH_SHIFT) + 1
    }

    /// The faces covered along v, from 1 to 32.
    #[inline]
    pub const fn height(self) -> usize {
        self.field(HEIGHT_SHIFT) + 1
    }

    /// The number of voxel faces covered.
    #[inline]
    pub const fn area(self) -> usize {
        self.width() * self.height()
    }

    /// Which way it faces.
    #[inline]
    pub const fn face(self) -> Face {
        Face::ALL[self.field(FACE_SHIFT) % Face::ALL.len()]
    }

    /// The block whose faces these are.
    #[inline]
    pub const fn block(self) -> BlockId {
        BlockId::new(self.0[1] as u16)
    }

    /// The ambient occlusion at each corner, from 0 (open) to 3 (darkest).
    #[inline]
    pub fn occlusion(self) -> [u8; 4] {
        [0, 2, 4, 6].map(|shift| (self.0[1] >> (OCCLUSION_SHIFT + shift)) as u8 & 3)
    }

    /// The corners as x, y, z, in voxels from the chunk's origin: each runs from 0 to 32.
    #[inline]
    pub fn corners(self) -> [[u8; 3]; 4] {
        let face = self.face();
        let [u, v] = Self::axes(face);
        let mut lowest = self.position().to_array();
        lowest[face.axis()] += usize::from(face.is_positive());
        std::array::from_fn(|index| {
            let mut corner = lowest;
            corner[u] += (index & 1) * self.width();
            corner[v] += (index >> 1) * self.height();
            corner.map(|c| c as u8)
        })
    }

    /// Two triangles of [`corners`](Self::corners), anticlockwise seen from outside. They share the
    /// lighter diagonal, so that shading does not depend on how a quad is turned.
    pub fn triangles(self) -> [[usize; 3]; 2] {
        let [a, b, c, d] = self.occlusion();
        let triangles = if a + d < b + c {
            [[0, 1, 3], [0, 3, 2]]
        } else {
            [[0, 1, 2], [1, 3, 2]]
        };
        match self.face() {
            Face::NegX | Face::NegY | Face::PosZ => triangles,
            Face::PosX | Face::PosY | Face::NegZ => triangles.map(|[a, b, c]| [a, c, b]),
        }
    }

    const fn field(self, shift: u32) -> usize {
        (self.0[0] >> shift) as usize % CHUNK_SIZE
    }
}

impl fmt::Debug for Quad {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.position().to_array();
        let [a, b, c, d] = self.occlusion();
        let (face, width, height, block) =
            (self.face(), self.width(), self.height(), self.block().get());
        write!(
            formatter,
            "{face:?} {width}x{height} at ({x}, {y}, {z}), block {block}, occlusion {a}{b}{c}{d}"
        )
    }
}
