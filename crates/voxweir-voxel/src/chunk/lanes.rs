//! One row of a chunk in vector registers.
//!
//! Each function here must be inlined into a `dispatch!`, which is where it gets its instructions.

use fearless_simd::{prelude::*, u8x16, u8x32, u16x16, u32x8, u64x4};

use super::{CHUNK_SIZE, Row};
use crate::BlockId;

/// The entries in a table that one instruction can look up.
pub(super) const TABLE: usize = 16;

pub(super) type Table = [u8; TABLE];

/// Each lane's entry of a table. No lane may be past its end.
#[inline(always)]
pub(super) fn look_up<S: Simd>(table: &Table, keys: u8x32<S>) -> u8x32<S> {
    u8x32::block_splat(u8x16::from_slice(keys.simd, table)).swizzle_dyn_within_blocks(keys)
}

/// Starts to bring a row into the cache. It reads nothing, so `row` may point anywhere.
#[inline(always)]
pub(super) fn prefetch<S: Simd>(simd: S, row: *const BlockId) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn prefetch_both_ends(_sse2: Sse2, row: *const BlockId) {
                _mm_prefetch::<_MM_HINT_T0>(row.cast());
                _mm_prefetch::<_MM_HINT_T0>(row.wrapping_add(CHUNK_SIZE - 1).cast());
            }
        );
        prefetch_both_ends(sse2, row);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (simd, row);
}

#[inline(always)]
pub(super) fn load_blocks<S: Simd>(simd: S, row: &Row) -> [u16x16<S>; 2] {
    let mut numbers = [0; CHUNK_SIZE];
    for x in 0..CHUNK_SIZE {
        numbers[x] = row[x].get();
    }
    let (left, right) = numbers.split_at(CHUNK_SIZE / 2);
    [
        u16x16::from_slice(simd, left),
        u16x16::from_slice(simd, right),
    ]
}

#[inline(always)]
pub(super) fn store_blocks<S: Simd>([left, right]: [u16x16<S>; 2], row: &mut Row) {
    let numbers = left.combine(right).to_array();
    for x in 0..CHUNK_SIZE {
        row[x] = BlockId::new(numbers[x]);
    }
}

/// The low byte and the high byte of each block's number.
#[inline(always)]
pub(super) fn split_bytes<S: Simd>([left, right]: [u16x16<S>; 2]) -> [u8x32<S>; 2] {
    [left.narrow(right), (left >> 8).relaxed_narrow(right >> 8)]
}

/// Reverses [`split_bytes`].
#[inline(always)]
pub(super) fn join_bytes<S: Simd>([low, high]: [u8x32<S>; 2]) -> [u16x16<S>; 2] {
    let (left, right) = low.interleave(high);
    [as_pairs(left), as_pairs(right)]
}

/// Each two bytes as one number, with the first as its low byte.
#[inline(always)]
fn as_pairs<S: Simd>(bytes: u8x32<S>) -> u16x16<S> {
    let pairs: u16x16<S> = bytes.bitcast();
    match cfg!(target_endian = "big") {
        true => pairs.swap_bytes(),
        false => pairs,
    }
}

/// Puts each two indices of `BITS` bits into one byte.
#[inline(always)]
pub(super) fn merge<S: Simd, const BITS: u32>(left: u8x32<S>, right: u8x32<S>) -> u8x32<S> {
    let (left, right) = (as_pairs(left), as_pairs(right));
    (left | left >> (8 - BITS)).narrow(right | right >> (8 - BITS))
}

/// A byte for each index of a row that is packed into `BYTES`.
#[inline(always)]
pub(super) fn unpack<S: Simd, const BYTES: usize>(simd: S, packed: &[u8; BYTES]) -> u8x32<S> {
    let repeated: u8x32<S> = match BYTES {
        4 => u32x8::splat(simd, u32::from_ne_bytes(leading(packed))).bitcast(),
        8 => u64x4::splat(simd, u64::from_ne_bytes(leading(packed))).bitcast(),
        16 => u8x32::block_splat(u8x16::from_slice(simd, packed)),
        _ => return u8x32::from_slice(simd, packed),
    };
    let (bytes, masks) = const { places(BYTES / 4) };
    let in_place = repeated.swizzle_dyn_within_blocks(u8x32::from_slice(simd, &bytes))
        & u8x32::from_slice(simd, &masks);
    let in_nibble = (in_place | in_place >> 4) & 15;
    match BYTES {
        4 => in_place.min(u8x32::splat(simd, 1)),
        8 => (in_nibble | in_nibble >> 2) & 3,
        _ => in_nibble,
    }
}

#[inline(always)]
fn leading<const N: usize>(bytes: &[u8]) -> [u8; N] {
    *bytes.first_chunk().expect("the row is that long")
}

/// For each voxel of a packed row, the byte that has its index, and its bits in that byte.
const fn places(bits: usize) -> ([u8; CHUNK_SIZE], [u8; CHUNK_SIZE]) {
    let (mut bytes, mut masks, mut x) = ([0; CHUNK_SIZE], [0; CHUNK_SIZE], 0);
    while x < CHUNK_SIZE {
        bytes[x] = (x * bits / 8) as u8;
        masks[x] = u8::MAX >> (8 - bits) << (x * bits % 8);
        x += 1;
    }
    (bytes, masks)
}
