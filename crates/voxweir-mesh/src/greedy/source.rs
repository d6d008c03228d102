//! Where voxels come from.

use fearless_simd::Simd;
use voxweir_voxel::{BlockId, CHUNK_SIZE, Face};

use super::bit_volume::ROWS;
use super::cells::Cells;
use super::forms::{FormSet, Forms};

/// How far apart adjacent voxels are in a chunk's index order, along each axis.
pub(super) const STRIDES: [usize; 3] = [1, ROWS, CHUNK_SIZE];

/// A palette index for each voxel on one side of a chunk, at `u + 32 * v`.
pub(super) type IndexPlane = [u8; ROWS];

/// What [`Source::read_beyond`] found.
pub(super) enum Beyond<'a> {
    /// Nothing but this block.
    Uniform(BlockId),
    /// The plane now holds indices into this palette of distinct blocks.
    Indexed(&'a [BlockId]),
    /// Blocks that have no palette, and must be read one by one.
    Wide,
}

impl Beyond<'_> {
    /// Every block that may be there, if that is known.
    #[inline(always)]
    pub(super) fn palette(&self) -> Option<&[BlockId]> {
        match self {
            Self::Uniform(block) => Some(std::slice::from_ref(block)),
            Self::Indexed(palette) => Some(palette),
            Self::Wide => None,
        }
    }
}

/// The voxels of a chunk and those that touch it.
pub(super) trait Source {
    /// Reads the chunk itself. This comes before any other read.
    fn read_centre<S: Simd>(&mut self, simd: S, cells: &mut Cells);

    /// Reads the voxels across a face.
    fn read_beyond<S: Simd>(&self, simd: S, face: Face, plane: &mut IndexPlane) -> Beyond<'_>;

    /// The block of a voxel whose coordinates are each from −1 to 32.
    fn block(&self, voxel: [i32; 3]) -> BlockId;

    /// A bit for each voxel of a wanted form in a line of 32 along an axis, on which `first` must be zero.
    fn marked_along(&self, first: [i32; 3], axis: usize, forms: Forms<'_>, wanted: FormSet) -> u32;
}

/// The lowest of the voxels that touch the chunk in a direction.
#[inline(always)]
pub(super) fn first_voxel_towards([x, y, z]: [i32; 3]) -> [i32; 3] {
    let first = |step: i32| if step > 0 { CHUNK_SIZE as i32 } else { step };
    [first(x), first(y), first(z)]
}

/// A bit for each block of 32 that has a wanted form.
#[inline(always)]
pub(super) fn marked_bits(
    forms: Forms<'_>,
    wanted: FormSet,
    block_at: impl Fn(usize) -> BlockId,
) -> u32 {
    let mut bits = 0;
    for index in (0..CHUNK_SIZE).rev() {
        bits = bits << 1 | u32::from(forms.is(block_at(index), wanted));
    }
    bits
}
