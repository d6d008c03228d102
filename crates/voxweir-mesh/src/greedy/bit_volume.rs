//! A bit for each voxel of a chunk.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u32x8, u32x16};
use voxweir_voxel::{CHUNK_SIZE, Face};

use super::{X, Y};

/// The rows of voxels along x in a chunk. Row (y, z) has the number `32 * y + z`.
pub(super) const ROWS: usize = CHUNK_SIZE * CHUNK_SIZE;

/// The rows in the widest vector.
pub(super) const MOST_LANES: usize = 16;

/// Zero rows at each end, so that looking one step past the chunk needs no special case.
const GUARD: usize = 64;

/// A bit for each voxel on one side of a chunk: a word for each v and a bit for each u, with the
/// axes of [`Quad::axes`](crate::Quad::axes).
pub(super) type BitPlane = [u32; CHUNK_SIZE];

/// A word for each row, with a bit for each x. A vector holds rows that are adjacent along z.
#[derive(Zeroable)]
#[repr(align(64))]
pub(super) struct BitVolume([u32; GUARD + ROWS + GUARD]);

/// The first z of each vector of rows at one height.
#[inline(always)]
pub(super) fn vector_starts<S: Simd>() -> impl Iterator<Item = usize> {
    (0..CHUNK_SIZE / S::u32s::LEN).map(|vector| vector * S::u32s::LEN)
}

/// The number of the row at this height and depth.
#[inline(always)]
pub(super) fn row_at(y: usize, z: usize) -> usize {
    y % CHUNK_SIZE * CHUNK_SIZE + z
}

/// The x, y and z of the voxel with this index.
#[inline(always)]
pub(super) fn coordinates(voxel: usize) -> [usize; 3] {
    [
        voxel % CHUNK_SIZE,
        voxel / ROWS % CHUNK_SIZE,
        voxel / CHUNK_SIZE % CHUNK_SIZE,
    ]
}

/// The vector at the start of `words`.
#[inline(always)]
pub(super) fn load<S: Simd>(simd: S, words: &[u32]) -> S::u32s {
    S::u32s::from_slice(simd, &words[..S::u32s::LEN])
}

/// Writes a vector to the start of `words`.
#[inline(always)]
pub(super) fn store<S: Simd>(vector: S::u32s, words: &mut [u32]) {
    vector.store_slice(&mut words[..S::u32s::LEN]);
}

/// `value` in each lane whose bit is set in `lanes`, and zero in the others.
#[inline(always)]
pub(super) fn spread<S: Simd>(simd: S, lanes: u64, value: u32) -> S::u32s {
    S::mask32s::from_bitmask(simd, lanes)
        .select(S::u32s::splat(simd, value), S::u32s::splat(simd, 0))
}

/// The union of a vector's lanes.
#[inline(always)]
pub(super) fn union_of_lanes<S: Simd>(vector: S::u32s) -> u32 {
    vector.as_slice().iter().fold(0, |union, lane| union | lane)
}

impl BitVolume {
    #[inline(always)]
    pub(super) fn rows(&self) -> &[u32] {
        &self.0[GUARD..][..ROWS]
    }

    #[inline(always)]
    pub(super) fn rows_mut(&mut self) -> &mut [u32] {
        &mut self.0[GUARD..][..ROWS]
    }

    /// How many rows in a line just before `row` have bit x set. Some row before it must not.
    #[inline(always)]
    pub(super) fn ones_before<S: Simd>(&self, simd: S, row: usize, x: usize) -> u32 {
        let mut ones = 0;
        loop {
            let end = GUARD + (row - ones as usize) % ROWS;
            let (zeros, lanes) = if S::u32s::LEN == MOST_LANES {
                let rows = u32x16::from_slice(simd, &self.0[end - 16..end]);
                ((rows & (1 << x)).simd_eq(0).to_bitmask(), 16)
            } else {
                let rows = u32x8::from_slice(simd, &self.0[end - 8..end]);
                ((rows & (1 << x)).simd_eq(0).to_bitmask(), 8)
            };
            if let Some(last_zero) = zeros.checked_ilog2() {
                return ones + lanes - 1 - last_zero;
            }
            ones += lanes;
        }
    }

    /// A vector of rows, from `row` on.
    #[inline(always)]
    pub(super) fn get<S: Simd>(&self, simd: S, row: usize) -> S::u32s {
        load(simd, &self.0[GUARD + row..])
    }

    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, row: usize, rows: S::u32s) {
        store::<S>(rows, &mut self.0[GUARD + row..]);
    }

    /// For each voxel of those rows, the bit of the next voxel along an axis. Past the chunk that
    /// is zero along x and y, and wraps round along z.
    #[inline(always)]
    pub(super) fn next<S: Simd>(&self, simd: S, row: usize, axis: usize) -> S::u32s {
        match axis {
            X => self.get(simd, row) >> 1,
            _ => self.get(simd, row + row_stride(axis)),
        }
    }

    /// The reverse of [`next`](Self::next).
    #[inline(always)]
    pub(super) fn previous<S: Simd>(&self, simd: S, row: usize, axis: usize) -> S::u32s {
        match axis {
            X => self.get(simd, row) << 1,
            _ => load(simd, &self.0[GUARD + row - row_stride(axis)..]),
        }
    }

    /// Replaces the bits of the voxels on one side of the chunk.
    #[inline(always)]
    pub(super) fn set_side<S: Simd>(&mut self, simd: S, face: Face, plane: &BitPlane) {
        let side = side_of(face);
        for (v, &bits) in plane.iter().enumerate() {
            match face.axis() {
                X => {
                    for z in vector_starts::<S>() {
                        let others = self.get(simd, row_at(v, z)) & !(1 << side);
                        self.set::<S>(
                            row_at(v, z),
                            others | spread(simd, u64::from(bits >> z), 1 << side),
                        );
                    }
                }
                Y => self.rows_mut()[row_at(side, v)] = bits,
                _ => self.rows_mut()[row_at(v, side)] = bits,
            }
        }
    }

    /// Exchanges x and y, so that each word holds a column of voxels.
    ///
    /// Each lane transposes its own 32×32 matrix, by swapping ever smaller blocks across the
    /// diagonal. The five steps take two passes, which keep their rows in registers.
    #[inline(always)]
    pub(super) fn swap_x_and_y<S: Simd>(&mut self, simd: S) {
        for z in vector_starts::<S>() {
            for y in 0..4 {
                self.swap_blocks::<S, 8>(simd, y, 4, z);
            }
            for y in 0..8 {
                self.swap_blocks::<S, 4>(simd, 4 * y, 1, z);
            }
        }
    }

    #[inline(always)]
    fn swap_blocks<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        first_y: usize,
        y_step: usize,
        z: usize,
    ) {
        let mut rows = [S::u32s::splat(simd, 0); N];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = self.get(simd, row_at(first_y + index * y_step, z));
        }
        swap_pairs::<S, N>(&mut rows, 4, y_step);
        swap_pairs::<S, N>(&mut rows, 2, y_step);
        swap_pairs::<S, N>(&mut rows, 1, y_step);
        for (index, &row) in rows.iter().enumerate() {
            self.set::<S>(row_at(first_y + index * y_step, z), row);
        }
    }
}

/// One step of a transposition, between the rows that are `distance` apart in the array.
#[inline(always)]
fn swap_pairs<S: Simd, const N: usize>(rows: &mut [S::u32s; N], distance: usize, y_step: usize) {
    let block = (distance * y_step) as u32;
    let low_blocks = u32::MAX / ((1 << block) + 1);
    for low in 0..N.saturating_sub(distance) {
        if low & distance == 0 {
            let difference = ((rows[low] >> block) ^ rows[low + distance]) & low_blocks;
            rows[low] ^= difference << block;
            rows[low + distance] ^= difference;
        }
    }
}

/// How far apart the rows are that are adjacent along y or z.
#[inline(always)]
pub(super) fn row_stride(axis: usize) -> usize {
    if axis == Y { CHUNK_SIZE } else { 1 }
}

/// The coordinate, along its axis, of the voxels on this side of a chunk.
#[inline(always)]
pub(super) fn side_of(face: Face) -> usize {
    if face.is_positive() {
        CHUNK_SIZE - 1
    } else {
        0
    }
}
