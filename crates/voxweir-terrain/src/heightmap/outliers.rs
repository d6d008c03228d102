//! Finds the few values that lie so far from the rest that they would flatten it.

use std::ops::RangeInclusive;

/// At most one value in this many is an outlier, at each end.
const FEW: usize = 50;

/// The gap before an outlier, as a multiple of the range of the rest.
const FAR: f64 = 3.0;

/// The same, where nearly all the values are one. The few others are then the only relief, such as
/// posts on a floor, and their range says little about how high the next may be.
const FAR_FROM_LEVEL: f64 = 32.0;

/// The least part of the way to the farthest outlier that the gap must be. A steep island in a
/// calm sea rises in many steps, and no one of them is so large a part.
const SHARE: f64 = 0.25;

/// A very far outlier makes the gap before a nearer one look small, so the search is repeated.
const ROUNDS: usize = 4;

/// The values that are not outliers, among `count` finite ones. `count` is not zero.
pub(super) fn inliers(
    values: impl Iterator<Item = f64> + Clone,
    count: usize,
) -> RangeInclusive<f64> {
    // Each tail starts at a value that is certainly ground, and runs outward. The low one is
    // negated, so that both ascend.
    let mut tails =
        [-1.0, 1.0].map(|sign| greatest(values.clone().map(|v| sign * v), count / FEW + 1));
    let is_level = tails[0][0] + tails[1][0] == 0.0;
    let far = if is_level { FAR_FROM_LEVEL } else { FAR };
    for _ in 0..ROUNDS {
        let mut beyond = tails.each_ref().map(Vec::as_slice);
        while let Some(side) =
            (0..2).find(|&side| next_is_ground(beyond[side], beyond[1 - side], far))
        {
            beyond[side] = &beyond[side][1..];
        }
        let outliers = beyond.map(|rest| rest.len() - 1);
        for (tail, outliers) in tails.iter_mut().zip(outliers) {
            tail.truncate(tail.len() - outliers);
        }
    }
    let [low, high] = tails.map(|tail| tail[tail.len() - 1]);
    -low..=high
}

/// Whether the second value of `tail` belongs with the ground, which ends at each tail's first.
fn next_is_ground(tail: &[f64], other_tail: &[f64], far: f64) -> bool {
    let gap_of = |tail: &[f64]| Some(tail.get(1)? - tail[0]);
    let Some(gap) = gap_of(tail) else {
        return false;
    };
    let range = tail[0] + other_tail[0];
    // Level ground cannot be flattened, so it takes in the nearest other value.
    let is_first_relief = range == 0.0 && gap_of(other_tail).is_none_or(|other| gap <= other);
    is_first_relief || gap < far * range || gap < SHARE * (tail[tail.len() - 1] - tail[0])
}

/// The distinct values among the `wanted` greatest, in ascending order. It holds no more than
/// twice that many at once.
fn greatest(values: impl Iterator<Item = f64>, wanted: usize) -> Vec<f64> {
    let (mut kept, mut least) = (Vec::with_capacity(2 * wanted), f64::NEG_INFINITY);
    for value in values {
        if value > least {
            kept.push(value);
            if kept.len() == 2 * wanted {
                least = *kept.select_nth_unstable_by(wanted, f64::total_cmp).1;
                kept.drain(..wanted);
            }
        }
    }
    kept.sort_unstable_by(f64::total_cmp);
    kept.drain(..kept.len() - wanted);
    kept.dedup();
    kept
}
