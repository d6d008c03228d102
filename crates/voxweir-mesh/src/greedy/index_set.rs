//! Tests many palette indices at once.

use fearless_simd::{prelude::*, u8x64};
use voxweir_voxel::BlockId;

use super::forms::{FormSet, Forms};

/// A set of palette indices, as ranges. Most palettes have few blocks that are not opaque, so that
/// a vector is tested in one or two comparisons, with no table look-up.
pub(super) struct IndexSet {
    /// Each range's first index, and its last less its first.
    ranges: [[u8; 2]; 128],
    len: usize,
}

impl IndexSet {
    /// The indices of the blocks that have one of some forms.
    #[inline(always)]
    pub(super) fn new(
        palette: impl Iterator<Item = BlockId>,
        forms: Forms<'_>,
        wanted: FormSet,
    ) -> Self {
        let mut set = Self {
            ranges: [[0; 2]; 128],
            len: 0,
        };
        let mut in_range = false;
        for (index, block) in palette.enumerate() {
            let passes = forms.is(block, wanted);
            if passes && in_range {
                set.ranges[set.len - 1][1] += 1;
            } else if passes {
                set.ranges[set.len] = [index as u8, 0];
                set.len += 1;
            }
            in_range = passes;
        }
        set
    }

    /// Gives each index a bit of `rows`, which is set if the index is not in the set.
    #[inline(always)]
    pub(super) fn mark_others<S: Simd>(&self, simd: S, indices: &[u8], rows: &mut [u32]) {
        rows.fill(u32::MAX);
        for &[first, span] in &self.ranges[..self.len] {
            let (first, span) = (u8x64::splat(simd, first), u8x64::splat(simd, span));
            for (indices, pair) in indices.as_chunks().0.iter().zip(rows.as_chunks_mut().0) {
                let inside = (u8x64::load_array_ref(simd, indices) - first).simd_le(span);
                *pair = split_rows(join_rows(*pair) & !inside.to_bitmask());
            }
        }
    }

    /// Gives each index a bit of `rows`, which is set if the index is in the set.
    #[inline(always)]
    pub(super) fn mark<S: Simd>(&self, simd: S, indices: &[u8], rows: &mut [u32]) {
        self.mark_others(simd, indices, rows);
        rows.iter_mut().for_each(|row| *row = !*row);
    }
}

/// The two rows that one comparison of 64 voxels covers.
#[inline(always)]
pub(super) fn split_rows(bits: u64) -> [u32; 2] {
    bytemuck::cast(if cfg!(target_endian = "big") {
        bits.rotate_left(32)
    } else {
        bits
    })
}

/// The reverse of [`split_rows`].
#[inline(always)]
pub(super) fn join_rows([low, high]: [u32; 2]) -> u64 {
    u64::from(low) | u64::from(high) << 32
}
