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
    // Neighbours often share a bucket, and then each waits for the last one's count. So the keys
    // are taken from both ends at once, and fill their buckets from both ends.
    let (first_half, second_half) = from.split_at(from.len() / 2);
    let pairs = || first_half.iter().zip(second_half.iter().rev());
    let middle = (from.len() % 2 == 1).then(|| second_half[0]);
    let (mut fronts, mut backs) = ([0; N], [0; N]);
    for (&early, &late) in pairs() {
        fronts[bucket_of(early)] += 1;
        backs[bucket_of(late)] += 1;
    }
    if let Some(middle) = middle {
        fronts[bucket_of(middle)] += 1;
    }
    let mut total = 0;
    for (front, back) in fronts.iter_mut().zip(&mut backs) {
        total += std::mem::replace(front, total) + *back;
        *back = total;
    }
    let ends = backs;
    for (&early, &late) in pairs() {
        let (front, back) = (&mut fronts[bucket_of(early)], &mut backs[bucket_of(late)]);
        let (at_front, at_back) = (*front, *back - 1);
        (*front, *back) = (at_front + 1, at_back);
        (to[at_front as usize], to[at_back as usize]) = (early, late);
    }
    if let Some(middle) = middle {
        to[fronts[bucket_of(middle)] as usize] = middle;
    }
    ends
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
    // Scattered stores to memory that is not in the cache would each wait their turn.
    spare.fill(0);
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
