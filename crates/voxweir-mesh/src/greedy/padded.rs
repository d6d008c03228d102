//! Reads a plain array of voxels with a border.

use fearless_simd::{prelude::*, u16x32};
use voxweir_voxel::{BlockId, CHUNK_SIZE, Face};

use super::bit_volume::ROWS;
use super::cells::{Cells, IDENTITY_PALETTE, load_row};
use super::forms::{FormSet, Forms};
use super::source::{Beyond, IndexPlane, Source, first_voxel_towards, marked_bits};
use super::{X, Y, Z};

/// The edge of a chunk with a border of one voxel.
pub const PADDED_SIZE: usize = CHUNK_SIZE + 2;

/// The number of voxels in a chunk with a border of one voxel.
pub const PADDED_VOLUME: usize = PADDED_SIZE * PADDED_SIZE * PADDED_SIZE;

const STRIDES: [usize; 3] = [1, PADDED_SIZE * PADDED_SIZE, PADDED_SIZE];

pub(super) struct Padded<'a> {
    voxels: &'a [BlockId; PADDED_VOLUME],
    /// The voxels at x = −1 and x = 32. They are strewn over the whole array, so they are picked up
    /// along with the centre, while each layer is in the cache.
    x_sides: [[BlockId; ROWS]; 2],
}

impl<'a> Padded<'a> {
    pub(super) fn new(voxels: &'a [BlockId; PADDED_VOLUME]) -> Self {
        Self {
            voxels,
            x_sides: [[BlockId::AIR; ROWS]; 2],
        }
    }

    /// Kept out of line, and so scalar: vector gathers are slower than this on most processors.
    #[inline(never)]
    fn read_row_ends(&mut self, y: usize) {
        let rows = &self.voxels[index_of([-1, y as i32, 0])..]
            .as_chunks::<PADDED_SIZE>()
            .0[..CHUNK_SIZE];
        for (side, x) in self.x_sides.iter_mut().zip([0, PADDED_SIZE - 1]) {
            side.as_chunks_mut::<CHUNK_SIZE>().0[y] = std::array::from_fn(|z| rows[z][x]);
        }
    }
}

impl Source for Padded<'_> {
    #[inline(always)]
    fn read_centre<S: Simd>(&mut self, simd: S, cells: &mut Cells) {
        let voxels = self.voxels;
        let layer = |y: usize| &voxels[index_of([0, y as i32, 0])..];
        let mut seen = u16x32::splat(simd, 0);
        for (y, plane) in cells.indices.0.as_chunks_mut().0[..CHUNK_SIZE]
            .iter_mut()
            .enumerate()
        {
            seen |= narrow_rows(simd, layer(y), STRIDES[Z], plane);
            self.read_row_ends(y);
        }
        match IDENTITY_PALETTE.get(..=usize::from(seen.reduce_max())) {
            Some(palette) => cells.set_palette(palette),
            None => cells.set_wide(simd, |row| {
                &layer(row / CHUNK_SIZE)[row % CHUNK_SIZE * STRIDES[Z]..]
            }),
        }
    }

    #[inline(always)]
    fn read_beyond<S: Simd>(&self, simd: S, face: Face, plane: &mut IndexPlane) -> Beyond<'_> {
        let voxels = &self.voxels[index_of(first_voxel_towards(face.normal()))..];
        let seen = match face.axis() {
            X => narrow_rows(simd, &self.x_sides[face.index()], CHUNK_SIZE, plane),
            Y => narrow_rows(simd, voxels, STRIDES[Z], plane),
            _ => narrow_rows(simd, voxels, STRIDES[Y], plane),
        };
        IDENTITY_PALETTE
            .get(..=usize::from(seen.reduce_max()))
            .map_or(Beyond::Wide, Beyond::Indexed)
    }

    #[inline(always)]
    fn block(&self, voxel: [i32; 3]) -> BlockId {
        self.voxels[index_of(voxel)]
    }

    fn marked_along(&self, first: [i32; 3], axis: usize, forms: Forms<'_>, wanted: FormSet) -> u32 {
        let line = &self.voxels[index_of(first)..];
        marked_bits(forms, wanted, |along| line[along * STRIDES[axis]])
    }
}

#[inline(always)]
pub(super) fn index_of([x, y, z]: [i32; 3]) -> usize {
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
