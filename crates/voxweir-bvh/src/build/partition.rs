//! Moves a span's entries to the two sides of a split.

use std::hint::select_unpredictable;

use super::bins::{Boundary, centroid};
use crate::node::{Entry, UPPER};
use crate::simd::{LANES, Simd, Vector};

/// Which side each entry goes to. It looks only at that entry, never at its position.
#[derive(Clone, Copy)]
pub(super) enum Split {
    Boundary(Boundary),
    Median(Median),
}

/// Halves a span that the SAH cannot split, or must not split unevenly.
#[derive(Clone, Copy)]
pub(super) struct Median {
    axis: usize,
    pivot: u64,
}

impl Median {
    /// Puts half of the entries, rounded down, on the left. `keys` is scratch space.
    pub(super) fn of(entries: &[Entry], centroids: &Entry, keys: &mut Vec<u64>) -> Self {
        let extent = |axis: usize| -centroids.0[UPPER + axis] - centroids.0[axis];
        let wider = |first, second| {
            if extent(second) > extent(first) {
                second
            } else {
                first
            }
        };
        let axis = wider(wider(0, 1), 2);
        keys.clear();
        keys.extend(entries.iter().map(|entry| sort_key(entry, axis)));
        Self {
            axis,
            pivot: *keys.select_nth_unstable(entries.len() / 2).1,
        }
    }

    #[inline(always)]
    pub(super) fn is_left(&self, entry: &Entry) -> bool {
        sort_key(entry, self.axis) < self.pivot
    }
}

/// Orders by centroid, and equal centroids by id.
#[inline(always)]
fn sort_key(entry: &Entry, axis: usize) -> u64 {
    let bits = entry.centroid(axis % 4).to_bits();
    let ordered = bits ^ ((bits as i32 >> 31) as u32 | 1 << 31);
    u64::from(ordered) << 32 | u64::from(entry.child())
}

/// The one partition, for a whole span or a thread's chunk of one. The two sides must have just the
/// room that they need. Returns the box around each side's centroids.
#[inline(always)]
pub(super) fn partition<S: Simd>(
    simd: S,
    split: &Split,
    entries: &[Entry],
    sides: [&mut [Entry]; 2],
) -> [Entry; 2] {
    match *split {
        Split::Boundary(boundary) => scatter(simd, entries, sides, |entry| boundary.is_left(entry)),
        Split::Median(median) => scatter(simd, entries, sides, |entry| median.is_left(entry)),
    }
}

#[inline(always)]
fn scatter<S: Simd>(
    simd: S,
    entries: &[Entry],
    [left, right]: [&mut [Entry]; 2],
    is_left: impl Fn(&Entry) -> bool,
) -> [Entry; 2] {
    // Raising a centroid to one of these either hides it from a union or leaves it alone.
    const FLOORS: [Entry; 3] = {
        let (hide, keep) = (
            Entry([f32::INFINITY; LANES]),
            Entry([f32::NEG_INFINITY; LANES]),
        );
        [hide, keep, hide]
    };
    let mut left_centroids = simd.load(&Entry::EMPTY.0);
    let mut right_centroids = left_centroids;
    let mut on_left = 0;
    for (seen, entry) in entries.iter().enumerate() {
        let goes_left = is_left(entry);
        let side = select_unpredictable(goes_left, &mut *left, &mut *right);
        let vector = simd.load(&entry.0);
        side[select_unpredictable(goes_left, on_left, seen - on_left)].0 = vector.to_array();
        let step = usize::from(goes_left);
        on_left += step;
        let point = centroid(vector);
        left_centroids = left_centroids.min(point.max(simd.load(&FLOORS[step].0)));
        right_centroids = right_centroids.min(point.max(simd.load(&FLOORS[step + 1].0)));
    }
    [
        Entry(left_centroids.to_array()),
        Entry(right_centroids.to_array()),
    ]
}
