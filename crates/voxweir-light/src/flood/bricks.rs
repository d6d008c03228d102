//! Turns a row of bricks from bits of a level into four bits a voxel.
//!
//! A vector holds the four z of a brick, which all take the same steps.

use fearless_simd::{prelude::*, u64x4};

use super::spreading::Levels;
use super::window::{FIRST, LAST, STACKS, Volume};
use crate::chunk_light::{BRICK_WORDS, BRICKS};

pub(super) type Brick = [u32; BRICK_WORDS];

/// How far the first brick is from the start of a row.
const SHIFT: u32 = FIRST as u32;
const LOW_HALF: u64 = u32::MAX as u64;

/// Makes the bricks of one row of one layer of the table. What lies beyond the target is dark.
#[inline(always)]
pub(super) fn make_bricks<S: Simd>(
    simd: S,
    levels: &Levels,
    [layer, row]: [usize; 2],
) -> [Brick; BRICKS] {
    let (y, z) = (FIRST + 4 * (layer % 16), FIRST + 4 * (row % 16));
    let (strip, step) = (STACKS * y + z / 8, (z % 8) as isize);
    // The target ends halfway through the last brick on each axis.
    let [upper, further] = [y, z].map(|start| if start + 2 > LAST { 0 } else { u64::MAX });
    let inside = u64x4::load_array(simd, [u64::MAX, u64::MAX, further, further]);

    // The first eight bricks are 32 voxels wide, so a word has room for two y. The last is two wide.
    let none = u64x4::splat(simd, 0);
    let (mut words, mut last) = ([none; 8], none);
    for (y, words) in words.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let (low, high) = (strip + STACKS * y, strip + STACKS * (y + 2));
        let lit_low = rows(simd, &levels.lit, low, step) & inside;
        let lit_high = rows(simd, &levels.lit, high, step) & inside & upper;
        let mut pairs = none;
        for (bit, plane) in levels.dimming.iter().enumerate().rev() {
            let low = lit_low & !rows(simd, plane, low, step);
            let high = lit_high & !rows(simd, plane, high, step);
            words[bit] = low >> SHIFT & LOW_HALF | high << (32 - SHIFT) & !LOW_HALF;
            let ends = low >> (32 + SHIFT) | high >> SHIFT & !LOW_HALF;
            pairs = pairs << 2 | ends & 0x3_0000_0003;
        }
        last |= pairs << (16 * y as u32);
    }

    // A word's number says which y and which bit of the level, and a bit's place says which x.
    // The first two steps bring the four bits of each voxel together, and the rest those of each brick.
    trade::<S, 1>(&mut words, 1);
    trade::<S, 2>(&mut words, 2);
    trade::<S, 1>(&mut words, 4);
    trade::<S, 2>(&mut words, 8);
    trade::<S, 4>(&mut words, 16);

    // In the last brick, the bits of each two voxels still alternate.
    let moved = (last ^ last >> 1) & 0x0022_0022_0022_0022;
    let last = last ^ moved ^ moved << 1;
    let moved = (last ^ last >> 2) & 0x000c_000c_000c_000c;
    let last = last ^ moved ^ moved << 2;

    let mut bricks = [to_brick(last); BRICKS];
    for (brick, &word) in bricks.iter_mut().zip(&words) {
        *brick = to_brick(word);
    }
    bricks
}

#[inline(always)]
fn rows<S: Simd>(simd: S, volume: &Volume, strip: usize, step: isize) -> u64x4<S> {
    u64x4::load_array_ref(simd, volume.rows(strip, step))
}

/// One step of a transposition. Words that are `APART` are cut into groups of `width` bits. The first
/// gets the even groups of both, and the second gets the odd ones.
#[inline(always)]
fn trade<S: Simd, const APART: usize>(words: &mut [u64x4<S>; 8], width: u32) {
    let even = u64::MAX / ((1 << width) + 1);
    for pair in 0..4 {
        let index = pair / APART * 2 * APART + pair % APART;
        let (first, second) = (words[index], words[index + APART]);
        let moved = (first >> width ^ second) & even;
        words[index] = first ^ moved << width;
        words[index + APART] = second ^ moved;
    }
}

#[inline(always)]
fn to_brick<S: Simd>(words: u64x4<S>) -> Brick {
    let is_big_endian = cfg!(target_endian = "big");
    let words = if is_big_endian {
        words << 32 | words >> 32
    } else {
        words
    };
    bytemuck::cast(words.to_array())
}
