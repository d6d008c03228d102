//! Fills the window with full sky light, down to the sky heights.

use fearless_simd::{i32x16, mask8x64, prelude::*, u8x64, u16x32, u32x16, u64x8};

use super::spreading::Flood;
use super::window::{Bits, FIRST, LAST, STACKS, StripSet, WIDTH, span};
use crate::Surroundings;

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
        for (z, heights) in (8 * stack..).zip(heights) {
            *heights = row_of_heights(simd, around, bottom, z);
            (low, high) = (low.min(*heights), high.max(*heights));
            if (FIRST..=LAST).contains(&z) {
                ceiling = ceiling.max(*heights);
            }
        }
        (lowest[stack], highest[stack]) = (low.reduce_min().into(), high.reduce_max().into());
    }
    let in_target = mask8x64::from_bitmask(simd, span(FIRST, LAST));
    let ceiling = usize::from(in_target.select(ceiling, zero).reduce_max());
    if ceiling <= FIRST {
        return Sky::Full;
    }

    flood.clear(simd);
    let from = |y: usize| u64::MAX.checked_shl(y as u32).unwrap_or(0);
    let finished = StripSet(highest.map(from));
    let mut lit = StripSet::default();
    let beside_shade = (!finished).grown();
    for (stack, heights) in heights.as_chunks::<8>().0.iter().enumerate() {
        let mixed = from(lowest[stack]) & !finished.0[stack];
        for y in Bits(mixed) {
            let level = u8x64::splat(simd, y as u8);
            let rows = &mut flood.levels.lit[y + WIDTH * stack].0;
            for (row, heights) in rows.iter_mut().zip(heights) {
                *row = heights.simd_le(level).to_bitmask();
            }
        }
        // Packing looks up to four voxels above a brick that starts at the ceiling.
        let packed = if stack % 7 == 0 {
            0
        } else {
            !from(ceiling + 5)
        };
        let full = finished.0[stack] & (beside_shade.0[stack] | packed);
        for y in Bits(full) {
            flood.levels.lit[y + WIDTH * stack].store(u64x8::splat(simd, u64::MAX));
        }
        lit.0[stack] = mixed | full;
    }
    Sky::Mixed(Seeds {
        lit,
        finished,
        ceiling,
    })
}

/// The heights along one row of the window, from 0 at its bottom to 64 above its top.
#[inline(always)]
fn row_of_heights<S: Simd>(simd: S, around: &Surroundings<'_>, bottom: i32, z: usize) -> u8x64<S> {
    let (first, z) = (3 * ((z + 16) / 32), (z + 16) % 32);
    let low = i32x16::splat(simd, bottom);
    let mut quarters = [u32x16::splat(simd, 0); 4];
    for (index, quarter) in (1..).zip(&mut quarters) {
        let row = around.heights[first + index / 2].row(z);
        let heights = i32x16::load_array_ref(simd, &row.as_chunks().0[index % 2]);
        *quarter = (heights.max(low).min(low + WIDTH as i32) - low).bitcast();
    }
    let [a, b, c, d] = quarters;
    let halves: [u16x32<S>; 2] = [
        simd.relaxed_narrow_u32x16(a, b),
        simd.relaxed_narrow_u32x16(c, d),
    ];
    simd.relaxed_narrow_u16x32(halves[0], halves[1])
}
