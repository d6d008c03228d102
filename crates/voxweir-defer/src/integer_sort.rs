//! A stable sort of integer keys that compares almost nothing.
//!
//! Comparing shuffled keys mispredicts a branch at every other step. This deals them into about as
//! many buckets as there are keys, by the highest bits in which they differ. Dense keys, such as
//! entity numbers, are then in order. Otherwise a crowded bucket is dealt again, and an insertion
//! sort finishes the rest.

use std::any::Any;

/// A bucket up to this long is left to the insertion sort.
const SHORT: usize = 24;
/// More buckets than 2 to this power would not stay in the cache.
const MOST_BITS: u32 = 12;

/// The key as a number that sorts alike, if it is a primitive integer. The type decides that, so
/// the compiler leaves none of these checks in the code.
#[inline(always)]
pub(crate) fn as_integer(key: &dyn Any) -> Option<u64> {
    macro_rules! try_each {
        ($($integer:ty),+) => {$(
            if let Some(key) = key.downcast_ref::<$integer>() {
                return Some(key.abs_diff(<$integer>::MIN) as u64);
            }
        )+};
    }
    try_each!(u64, u32, usize, u16, u8, i64, i32, isize, i16, i8);
    None
}

/// The buffers of a sort, kept for the next.
#[derive(Default)]
pub(crate) struct IntegerSort {
    keys: Vec<u64>,
    /// A stack, with the buckets of each deal that is in progress.
    cursors: Vec<u32>,
}

impl IntegerSort {
    /// Fills `order` with the keys' positions, in order of key. Returns the keys as they came, if
    /// any two of them may be equal.
    pub(crate) fn sort(
        &mut self,
        keys: impl Iterator<Item = u64>,
        order: &mut [u32],
    ) -> Option<&[u64]> {
        self.keys.clear();
        self.keys.extend(keys);
        let positions = 0..order.len() as u32;
        if self.keys.len() <= SHORT || self.keys.is_sorted() {
            order
                .iter_mut()
                .zip(positions)
                .for_each(|(place, at)| *place = at);
            insertion_sort(&self.keys, order);
            return Some(&self.keys);
        }
        let keyed = self.keys.iter().copied().zip(positions);
        deal(&self.keys, keyed, order, &mut self.cursors).then_some(&self.keys)
    }
}

/// Sorts some of `keys`, given with their positions, into `order`. Says whether any two shared a
/// bucket. Each level of recursion settles at least six more bits of the keys.
fn deal(
    keys: &[u64],
    keyed: impl Iterator<Item = (u64, u32)> + Clone,
    order: &mut [u32],
    stack: &mut Vec<u32>,
) -> bool {
    let first = keyed.clone().next().map_or(0, |(key, _)| key);
    let differing = keyed.clone().fold(0, |bits, (key, _)| bits | key ^ first);
    let differing_bits = u64::BITS - differing.leading_zeros();
    let bits = differing_bits.min(order.len().ilog2() + 2).min(MOST_BITS);
    let (shift, buckets) = (differing_bits - bits, 1 << bits);
    let bucket = |key: u64| (key >> shift) as usize & (buckets - 1);

    let base = stack.len();
    stack.resize(base + buckets, 0);
    let cursors = &mut stack[base..][..buckets];
    for (key, _) in keyed.clone() {
        cursors[bucket(key)] += 1;
    }
    // The counts' bits together are at least the greatest count, and cheaper to find.
    let (mut total, mut count_bits) = (0, 0);
    for cursor in &mut *cursors {
        count_bits |= *cursor;
        total += std::mem::replace(cursor, total);
    }
    for (key, position) in keyed {
        let cursor = &mut cursors[bucket(key)];
        let place = std::mem::replace(cursor, *cursor + 1);
        order[place as usize] = position;
    }

    if shift > 0 {
        if count_bits as usize > SHORT {
            deal_crowded_buckets(keys, order, stack, base);
        }
        insertion_sort(keys, order);
    }
    stack.truncate(base);
    count_bits > 1
}

/// The stack holds where each bucket ends, from `base` up.
fn deal_crowded_buckets(keys: &[u64], order: &mut [u32], stack: &mut Vec<u32>, base: usize) {
    let (mut start, mut keyed) = (0, Vec::new());
    for index in base..stack.len() {
        let bucket = &mut order[std::mem::replace(&mut start, stack[index] as usize)..start];
        if bucket.len() > SHORT {
            keyed.clear();
            keyed.extend(
                bucket
                    .iter()
                    .map(|&position| (keys[position as usize], position)),
            );
            deal(keys, keyed.iter().copied(), bucket, stack);
        }
    }
}

fn insertion_sort(keys: &[u64], order: &mut [u32]) {
    let mut greatest = 0;
    for next in 0..order.len() {
        let (position, mut place) = (order[next], next);
        let key = keys[position as usize];
        if key < greatest {
            while place > 0 && keys[order[place - 1] as usize] > key {
                order[place] = order[place - 1];
                place -= 1;
            }
            order[place] = position;
        }
        greatest = greatest.max(key);
    }
}
