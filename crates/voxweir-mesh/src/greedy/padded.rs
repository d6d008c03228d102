//! Reads a plain array of voxels with a border.

use fearless_simd::{prelude::*, u16x32};
use voxweir_voxel::{BlockId, BlockRegistry, CHUNK_SIZE, Face};

use super::bit_volume::ROWS;
use super::cells::{Cells, IDENTITY_PALETTE};
use super::source::{Beyond, IndexPlane, Source, first_voxel_towards, opaque_bits};
use super::{X, Y, Z};

/// The edge of a chunk with a border of one voxel.
pub const PADDED_SIZE: usize = CHUNK_SIZE + 2;

/// The number of voxels in a chunk with a border of one voxel.
pub const PADDED_VOLUME: usize = PADDED_SIZE * PADDED_SIZE * PADDED_SIZE;

const STRIDES: [usize; 3] = [1, PADDED_SIZE * PADDED_SIZE, PADDED_SIZE];

impl Source for [BlockId; PADDED_VOLUME] {
    #[inline(always)]
    fn read_centre<S: Simd>(&self, simd: S, cells: &mut Cells) {
        let layer = |y: usize| &self[index_of([0, y as i32, 0])..];
        let mut seen = u16x32::splat(simd, 0);
        for (y, plane) in cells.indices.0.as_chunks_mut().0[..CHUNK_SIZE]
            .iter_mut()
            .enumerate()
        {
            seen |= narrow_rows(simd, layer(y), STRIDES[Z], plane);
        }
        match IDENTITY_PALETTE.get(..=usize::from(seen.reduce_max())) {
            Some(palette) => cells.set_palette(palette),
            None => cells.set_wide(|row| &layer(row / CHUNK_SIZE)[row % CHUNK_SIZE * STRIDES[Z]..]),
        }
    }

    #[inline(always)]
    fn read_beyond<S: Simd>(&self, simd: S, face: Face, plane: &mut IndexPlane) -> Beyond<'_> {
        let voxels = &self[index_of(first_voxel_towards(face.normal()))..];
        let seen = match face.axis() {
            X => {
                let mut gathered = [BlockId::AIR; ROWS];
                for (y, row) in gathered
                    .as_chunks_mut::<CHUNK_SIZE>()
                    .0
                    .iter_mut()
                    .enumerate()
                {
                    let layer = &voxels[y * STRIDES[Y]..][..CHUNK_SIZE * STRIDES[Z]];
                    for (z, block) in row.iter_mut().enumerate() {
                        *block = layer[z * STRIDES[Z]];
                    }
                }
                narrow_rows(simd, &gathered, CHUNK_SIZE, plane)
            }
            Y => narrow_rows(simd, voxels, STRIDES[Z], plane),
            _ => narrow_rows(simd, voxels, STRIDES[Y], plane),
        };
        IDENTITY_PALETTE
            .get(..=usize::from(seen.reduce_max()))
            .map_or(Beyond::Wide, Beyond::Indexed)
    }

    #[inline(always)]
    fn block(&self, voxel: [i32; 3]) -> BlockId {
        self[index_of(voxel)]
    }

    fn opaque_along_edge(&self, offset: [i32; 3], blocks: &BlockRegistry) -> u32 {
        let first = index_of(first_voxel_towards(offset));
        let stride: usize = (0..3)
            .map(|axis| usize::from(offset[axis] == 0) * STRIDES[axis])
            .sum();
        opaque_bits(blocks, |along| self[first + along * stride])
    }
}

#[inline(always)]
fn index_of([x, y, z]: [i32; 3]) -> usize {
    (x + 1) as usize + (y + 1) as usize * STRIDES[Y] + (z + 1) as usize * STRIDES[Z]
}

/// Writes a byte for each block of 32 rows that are `stride` apart, and returns the union of the
/// bits of their numbers. The bytes are the numbers if that is below 256.
#[inline(always)]
fn narrow_rows<S: Simd>(
    simd: S,
    voxels: &[BlockId],
    stride: usize,
    plane: &mut IndexPlane,
) -> u16x32<S> {
    let voxels = &voxels[..(CHUNK_SIZE - 1) * stride + CHUNK_SIZE];
    let mut seen = u16x32::splat(simd, 0);
    for (pair, bytes) in plane.as_chunks_mut().0.iter_mut().enumerate() {
        let first = load_row(simd, &voxels[2 * pair * stride..]);
        let second = load_row(simd, &voxels[(2 * pair + 1) * stride..]);
        seen |= first | second;
        simd.saturating_narrow_u16x32(first, second)
            .store_array(bytes);
    }
    seen
}

#[inline(always)]
fn load_row<S: Simd>(simd: S, voxels: &[BlockId]) -> u16x32<S> {
    let mut numbers = [0; CHUNK_SIZE];
    for (number, block) in numbers.iter_mut().zip(&voxels[..CHUNK_SIZE]) {
        *number = block.get();
    }
    u16x32::load_array(simd, numbers)
}
