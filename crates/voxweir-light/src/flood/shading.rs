//! Finds how far down full sky light falls through one chunk.

use fearless_simd::{mask8x32, prelude::*, u8x32, u64x8};
use voxweir_voxel::{CHUNK_SIZE, Chunk};

use super::selection::Selection;
use super::window::has_voxels;
use crate::optics::{SHADES_BELOW, SHADES_ITSELF, flags_in};
use crate::sky_heights::Rows;
use crate::{Lighter, SkyHeights};

/// Enough for a count from 0 to 33.
const COUNT_BITS: usize = 6;

/// How many layers beneath the one being read are on their way from memory.
const AHEAD: usize = 4;

/// `floor` is the y of the chunk's lowest block.
#[inline(always)]
pub(crate) fn shade<S: Simd>(
    simd: S,
    lighter: &Lighter,
    heights: &mut SkyHeights,
    floor: i32,
    chunk: &Chunk,
) {
    let flags = flags_in(chunk, &lighter.table) & lighter.flags;
    let below = match flags & (SHADES_ITSELF | SHADES_BELOW) {
        0 => return,
        SHADES_ITSELF => Selection::None,
        _ => Selection::new(chunk, &lighter.table, SHADES_BELOW),
    };
    let itself = Selection::new(chunk, &lighter.table, SHADES_ITSELF);
    let planes = count_shaded(simd, &itself, &below);
    let none = u8x32::splat(simd, 0);
    let (mut counts, mut most) = (Rows::default(), none);
    for (z, row) in counts.iter_mut().enumerate() {
        let mut count = none;
        for plane in planes.iter().rev() {
            let is_set = mask8x32::from_bitmask(simd, plane[z / 16][z % 8] >> (z / 8 % 2 * 32));
            count = count + count - is_set.select(!none, none);
        }
        count.store_array(row);
        most = most.max(count);
    }
    let (under_floor, most) = (
        floor.clamp(i32::MIN + 1, i32::MAX - 32) - 1,
        most.reduce_max(),
    );
    if most > 0 {
        heights.raise(simd, under_floor, &counts, most);
    }
}

/// For each column, counts the voxels that lack full sky light, in the chunk and just beneath it. The
/// counts are given a bit at a time, laid out as by [`add_layer`].
///
/// A layer's shade includes that of the layers above. So bit `b` of a count is the parity of the layers
/// that are shaded, among every 2^`b`th from the bottom.
#[inline(always)]
fn count_shaded<S: Simd>(
    simd: S,
    itself: &Selection<'_>,
    below: &Selection<'_>,
) -> [[[u64; 8]; 2]; COUNT_BITS] {
    let none = u64x8::splat(simd, 0);
    let mut layers = [[!none; 2]; CHUNK_SIZE + 1];
    let mut shaded = [none; 2];
    for y in (CHUNK_SIZE - AHEAD..CHUNK_SIZE).rev() {
        itself.prefetch_layer(simd, y);
    }
    for y in (0..CHUNK_SIZE).rev() {
        itself.prefetch_layer(simd, y.saturating_sub(AHEAD));
        add_layer(simd, itself, y, &mut shaded);
        layers[y + 1] = shaded;
        if !matches!(below, Selection::None) {
            add_layer(simd, below, y, &mut shaded);
        }
        if !has_voxels(!(shaded[0] & shaded[1])) {
            break;
        }
    }
    layers[0] = shaded;
    let mut planes = [[[0; 8]; 2]; COUNT_BITS];
    for (bit, plane) in planes.iter_mut().enumerate() {
        let mut parity = [none; 2];
        for multiple in 1..(layers.len() >> bit) + 1 {
            let layer = &layers[(multiple << bit) - 1];
            parity = [parity[0] ^ layer[0], parity[1] ^ layer[1]];
        }
        *plane = [parity[0].to_array(), parity[1].to_array()];
    }
    planes
}

/// Adds the selected voxels of a layer. Each half has 16 rows, and a word has two that are eight apart.
#[inline(always)]
fn add_layer<S: Simd>(simd: S, selection: &Selection<'_>, y: usize, halves: &mut [u64x8<S>; 2]) {
    for (half, words) in halves.iter_mut().enumerate() {
        let octet = 4 * y + 2 * half;
        *words |= selection.rows::<S, true, true>(simd, octet)
            | selection.rows::<S, true, true>(simd, octet + 1) << 32;
    }
}
