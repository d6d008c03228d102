//! Turns the bits that stand for rectangles into a list.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use voxweir_voxel::{CHUNK_SIZE, CHUNK_VOLUME};

use super::bit_volume::{MOST_LANES, ROWS, load, store};

/// The index of the first voxel of each row in a vector, less that of the first row.
const ROW_OFFSETS: [u32; MOST_LANES] = {
    let mut offsets = [0; MOST_LANES];
    let mut lane = 0;
    while lane < MOST_LANES {
        offsets[lane] = (lane * CHUNK_SIZE) as u32;
        lane += 1;
    }
    offsets
};

#[derive(Zeroable)]
pub(super) struct Anchors {
    /// For each row that holds an anchor, the index of its first voxel, and its bits.
    row_starts: [u32; ROWS + MOST_LANES],
    row_bits: [u32; ROWS + MOST_LANES],
    row_count: usize,
    voxels: [u32; CHUNK_VOLUME + MOST_LANES],
}

impl Anchors {
    /// Adds the anchors of a vector of rows.
    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, simd: S, first_row: usize, bits: S::u32s) {
        let starts = load(simd, &ROW_OFFSETS) + (first_row * CHUNK_SIZE) as u32;
        self.row_count = self.keep_unless_empty::<S>(self.row_count, starts, bits);
    }

    /// The voxel index of each anchor added since the last call.
    ///
    /// Each round takes the lowest bit of every row, and drops the rows that are then empty. Unlike
    /// a loop over each row's bits, that fills every lane and leaves few branches to mispredict.
    #[inline(always)]
    pub(super) fn take_all<S: Simd>(&mut self, simd: S) -> &[u32] {
        let (mut rows, mut taken) = (std::mem::take(&mut self.row_count), 0);
        while rows > 0 {
            store::<S>(S::u32s::splat(simd, 0), &mut self.row_bits[rows..]);
            let mut kept = 0;
            for vector in 0..rows.div_ceil(S::u32s::LEN) {
                let at = vector * S::u32s::LEN;
                let (starts, bits) = (
                    load(simd, &self.row_starts[at..]),
                    load(simd, &self.row_bits[at..]),
                );
                let below_lowest = (bits - 1) & !bits;
                store::<S>(
                    starts + below_lowest.count_ones(),
                    &mut self.voxels[taken + at..],
                );
                kept = self.keep_unless_empty::<S>(kept, starts, bits & (bits - 1));
            }
            taken += std::mem::replace(&mut rows, kept);
        }
        &self.voxels[..taken]
    }

    /// Writes the rows that are not empty from `at` on, and returns where they end.
    #[inline(always)]
    fn keep_unless_empty<S: Simd>(&mut self, at: usize, starts: S::u32s, bits: S::u32s) -> usize {
        if S::u32s::LEN == 4 {
            // The narrowest levels have no instruction to compress a vector.
            let mut end = at;
            for (&start, &bits) in starts.as_slice().iter().zip(bits.as_slice()) {
                (self.row_starts[end % ROWS], self.row_bits[end % ROWS]) = (start, bits);
                end += usize::from(bits != 0);
            }
            return end;
        }
        let keep = bits.simd_ne(0);
        store::<S>(starts.compress(keep), &mut self.row_starts[at..]);
        store::<S>(bits.compress(keep), &mut self.row_bits[at..]);
        at + keep.to_bitmask().count_ones() as usize
    }
}
