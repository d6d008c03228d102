//! Radix sorting of keys, some bits of their codes at a time.

use super::code::{Key, code_of};

/// The buckets of a code's top byte, by which the work is shared out.
pub(super) const BUCKETS: usize = 256;

/// Below this, clearing and summing the buckets costs more than comparing does.
const FEWEST_DEALT: usize = 64;
/// From this many keys, two passes of twelve bits are quicker than three of eight.
const FEWEST_DEALT_WIDE: usize = 2048;

/// Where each bucket starts, and then where the last ends.
pub(super) type Starts = [u32; BUCKETS + 1];

/// Copies keys in order of their codes' top byte.
#[inline(always)]
pub(super) fn deal_by_top_byte(from: &[Key], to: &mut [Key]) -> Starts {
    let mut starts = [0; BUCKETS + 1];
    starts[1..].copy_from_slice(&deal::<BUCKETS>(from, to, 24));
    starts
}

/// Copies keys into `N` buckets, by their codes' bits from `shift` up, and otherwise in the order
/// that they had. Returns where each bucket ends.
#[inline(always)]
fn deal<const N: usize>(from: &[Key], to: &mut [Key], shift: u32) -> [u32; N] {
    let bucket_of = |key| (code_of(key) >> shift) as usize % N;
    let mut cursors = [0; N];
    for &key in from {
        cursors[bucket_of(key)] += 1;
    }
    let mut total = 0;
    for cursor in &mut cursors {
        total += std::mem::replace(cursor, total);
    }
    for &key in from {
        let cursor = &mut cursors[bucket_of(key)];
        to[std::mem::replace(cursor, *cursor + 1) as usize] = key;
    }
    cursors
}

/// Sorts keys by code. Equal codes end in no particular order.
pub(super) fn sort(keys: &mut [Key], spare: &mut [Key]) {
    match keys.len() {
        ..FEWEST_DEALT => keys.sort_unstable(),
        FEWEST_DEALT..FEWEST_DEALT_WIDE => sort_in_passes::<256>(keys, spare),
        _ => sort_in_passes::<4096>(keys, spare),
    }
}

fn sort_in_passes<const N: usize>(keys: &mut [Key], spare: &mut [Key]) {
    let mut unsorted = code_of(keys.iter().fold(0, |bits, key| bits | key ^ keys[0]));
    let (mut from, mut to, mut is_in_spare) = (keys, spare, false);
    while unsorted != 0 {
        let shift = unsorted.trailing_zeros();
        deal::<N>(from, to, shift);
        unsorted &= !((N as u32 - 1) << shift);
        (from, to, is_in_spare) = (to, from, !is_in_spare);
    }
    if is_in_spare {
        to.copy_from_slice(from);
    }
}
