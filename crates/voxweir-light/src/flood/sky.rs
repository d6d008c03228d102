//! Fills the window with full sky light, down to the sky heights.

use fearless_simd::{i8x64, mask8x64, prelude::*, u8x64, u64x8};

use super::reach::IN_REACH;
use super::spreading::Flood;
use super::strip_set::StripSet;
use super::window::{FIRST, LAST, STACKS, WIDTH, span};
use crate::{MAX_LIGHT, Surroundings};

pub(super) enum Sky {
    /// No sky light reaches the target.
    Dark,
    /// All of the target has full sky light.
    Full,
    Mixed(Seeds),
}

pub(super) struct Seeds {
    /// The strips that have been given light.
    pub(super) lit: StripSet,
    /// The strips that are all under the open sky. Those that nothing reads are not among the lit.
    pub(super) finished: StripSet,
    /// The y from which all of the target has full sky light.
    pub(super) ceiling: usize,
}

/// Starts the flood anew with the full sky light, if there is any flooding to do.
#[inline(always)]
pub(super) fn seed<S: Simd>(simd: S, around: &Surroundings<'_>, flood: &mut Flood) -> Sky {
    let bottom = around.floor.clamp(i32::MIN + 16, i32::MAX - 48) - 16;
    let columns = around.heights.iter();
    if columns
        .clone()
        .all(|it| it.highest <= bottom + FIRST as i32)
    {
        return Sky::Full;
    } else if columns
        .clone()
        .all(|it| it.lowest >= bottom + WIDTH as i32 - 1)
    {
        return Sky::Dark;
    }

    let zero = u8x64::splat(simd, 0);
    let (mut heights, mut ceiling) = ([zero; WIDTH], zero);
    let (mut lowest, mut highest) = ([0; STACKS], [0; STACKS]);
    for (stack, heights) in heights.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let (mut low, mut high) = (!zero, zero);
        let (first, quarter) = (3 * ((stack + 2) / 4), (stack + 2) % 4);
        let west = around.heights[first].rows_above(simd, quarter, bottom);
        let middle = around.heights[first + 1].rows_above(simd, quarter, bottom);
        let east = around.heights[first + 2].rows_above(simd, quarter, bottom);
        for (row, heights) in heights.iter_mut().enumerate() {
            let halves = west[row].slide::<16>(middle[row]);
            let halves = halves.combine(middle[row].slide::<16>(east[row]));
            *heights = halves.min(u8x64::splat(simd, WIDTH as u8));
            (low, high) = (low.min(*heights), high.max(*heights));
            if (FIRST..=LAST).contains(&(8 * stack + row)) {
                ceiling = ceiling.max(*heights);
            }
        }
        (lowest[stack], highest[stack]) = (low.reduce_min(), high.reduce_max());
    }
    let in_target = mask8x64::from_bitmask(simd, span(FIRST, LAST));
    let ceiling = usize::from(in_target.select(ceiling, zero).reduce_max());
    if ceiling <= FIRST {
        return Sky::Full;
    }

    let in_reach = IN_REACH[usize::from(MAX_LIGHT)];
    let sunlit = StripSet::from_heights(simd, lowest) & in_reach;
    if sunlit.is_empty(simd) {
        return Sky::Dark;
    }

    flood.clear(simd);
    let finished = StripSet::from_heights(simd, highest);
    let mixed = sunlit & !finished;
    for strip in mixed.iter(simd) {
        let above = i8x64::splat(simd, (strip / STACKS + 1) as i8);
        let heights = &heights.as_chunks::<8>().0[strip % STACKS];
        for (row, heights) in flood.levels.lit[strip].0.iter_mut().zip(heights) {
            *row = above.simd_gt(heights.bitcast::<i8x64<S>>()).to_bitmask();
        }
    }
    // Packing looks up to four voxels above a brick that starts at the ceiling.
    let packed = IN_REACH[1] & !StripSet::from_heights(simd, [ceiling as u8 + 5; STACKS]);
    let full = sunlit & finished & ((!finished).grown(simd) | packed);
    for strip in full.iter(simd) {
        flood.levels.lit[strip].store(u64x8::splat(simd, u64::MAX));
    }
    let lit = mixed | full;
    Sky::Mixed(Seeds {
        lit,
        finished,
        ceiling,
    })
}
