//! Where voxels come from.

use fearless_simd::Simd;
use voxweir_voxel::{BlockId, BlockRegistry, CHUNK_SIZE, Face, Opacity};

use super::bit_volume::ROWS;
use super::cells::Cells;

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

/// The voxels of a chunk and those that touch it.
pub(super) trait Source {
    /// Reads the chunk itself. This comes before any other read.
    fn read_centre<S: Simd>(&mut self, simd: S, cells: &mut Cells);

    /// Reads the voxels across a face.
    fn read_beyond<S: Simd>(&self, simd: S, face: Face, plane: &mut IndexPlane) -> Beyond<'_>;

    /// The block of a voxel whose coordinates are each from −1 to 32.
    fn block(&self, voxel: [i32; 3]) -> BlockId;

    /// A bit for each opaque voxel in a line of 32 along an axis, on which `first` must be zero.
    fn opaque_along(&self, first: [i32; 3], axis: usize, blocks: &BlockRegistry) -> u32;
}

/// The lowest of the voxels that touch the chunk in a direction.
#[inline(always)]
pub(super) fn first_voxel_towards([x, y, z]: [i32; 3]) -> [i32; 3] {
    let first = |step: i32| if step > 0 { CHUNK_SIZE as i32 } else { step };
    [first(x), first(y), first(z)]
}

/// A bit for each opaque block of 32.
#[inline(always)]
pub(super) fn opaque_bits(blocks: &BlockRegistry, block_at: impl Fn(usize) -> BlockId) -> u32 {
    let mut bits = 0;
    for index in (0..CHUNK_SIZE).rev() {
        bits = bits << 1 | u32::from(blocks.opacity(block_at(index)) == Opacity::Opaque);
    }
    bits
}
