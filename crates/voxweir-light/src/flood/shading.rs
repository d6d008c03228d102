//! Finds how far down full sky light falls through one chunk.

use fearless_simd::{i32x16, prelude::*, u32x16, u64x8};
use voxweir_voxel::{CHUNK_SIZE, Chunk};

use super::selection::Selection;
use super::window::occupied_rows;
use crate::optics::{SHADES_BELOW, SHADES_ITSELF};
use crate::sky_heights::Rows;
use crate::{Lighter, SkyHeights};

/// Enough for a count from 0 to 33.
const COUNT_BITS: usize = 6;

/// `floor` is the y of the chunk's lowest block.
#[inline(always)]
pub(crate) fn shade<S: Simd>(
    simd: S,
    lighter: &Lighter,
    heights: &mut SkyHeights,
    floor: i32,
    chunk: &Chunk,
) {
    let (itself, any) = Selection::new(chunk, &lighter.table, SHADES_ITSELF);
    let below = match any & lighter.flags & (SHADES_ITSELF | SHADES_BELOW) {
        0 => return,
        SHADES_ITSELF => Selection::None,
        _ => Selection::new(chunk, &lighter.table, SHADES_BELOW).0,
    };
    let under_floor = i32x16::splat(simd, floor.clamp(i32::MIN + 1, i32::MAX - 32) - 1);
    let (open, mut highest) = (i32x16::splat(simd, i32::MIN), i32x16::splat(simd, i32::MIN));
    let mut lowest = i32x16::splat(simd, i32::MAX);
    let mut all = Rows::default();
    for (quarter, rows) in all.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let planes = count_shaded(simd, &itself, &below, quarter);
        for (z, row) in rows.iter_mut().enumerate() {
            *row = heights.row(8 * quarter + z);
            for (half, heights) in row.as_chunks_mut().0.iter_mut().enumerate() {
                let x = u32x16::from_fn(simd, |x| (x + 16 * half) as u32);
                let mut count = u32x16::splat(simd, 0);
                for plane in planes.iter().rev() {
                    count = count << 1 | u32x16::splat(simd, plane[z] as u32) >> x & 1;
                }
                let count: i32x16<S> = count.bitcast();
                let own = (count.simd_eq(i32x16::splat(simd, 0))).select(open, under_floor + count);
                let raised = own.max(i32x16::load_array_ref(simd, heights));
                raised.store_array(heights);
                (lowest, highest) = (lowest.min(raised), highest.max(raised));
            }
        }
    }
    heights.replace(&all, lowest.reduce_min(), highest.reduce_max());
}

/// For eight rows of columns, counts the voxels that lack full sky light, in the chunk and just beneath
/// it. The counts are given a bit at a time.
///
/// A layer's shade includes that of the layers above. So bit `b` of a count is the parity of the layers
/// that are shaded, among every 2^`b`th from the bottom.
#[inline(always)]
fn count_shaded<S: Simd>(
    simd: S,
    itself: &Selection<'_>,
    below: &Selection<'_>,
    quarter: usize,
) -> [[u64; 8]; COUNT_BITS] {
    let (none, all) = (u64x8::splat(simd, 0), u64x8::splat(simd, u32::MAX.into()));
    let mut layers = [all; CHUNK_SIZE + 1];
    let mut shaded = none;
    for y in (0..CHUNK_SIZE).rev() {
        shaded |= itself.rows::<S, true, true>(simd, quarter + 4 * y);
        layers[y + 1] = shaded;
        shaded |= below.rows::<S, true, true>(simd, quarter + 4 * y);
        if occupied_rows(shaded ^ all) == 0 {
            break;
        }
    }
    layers[0] = shaded;
    let mut planes = [[0; 8]; COUNT_BITS];
    for (bit, plane) in planes.iter_mut().enumerate() {
        let mut parity = none;
        for multiple in 1..=layers.len() >> bit {
            parity ^= layers[(multiple << bit) - 1];
        }
        *plane = parity.to_array();
    }
    planes
}
