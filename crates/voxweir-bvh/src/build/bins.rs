//! Chooses a split by sorting centroids into bins along all three axes.
//!
//! A bin holds a union and a count. Both are exact, so neither the order of the entries nor how they
//! were shared among threads leaves a trace.

use crate::node::{Entry, UPPER, areas};
use crate::simd::{LANES, Simd, Vector};

pub(super) const MAX_BINS: usize = 32;
const BATCH: usize = 256;

/// Adding this to a position below 32 leaves its whole part in bits 5 to 9 of the sum. That rounds
/// alike everywhere, which a conversion to an integer does only slowly.
const BIAS: f32 = (1 << 18) as f32;

/// Twice an entry's centre, as a box of no size.
#[inline(always)]
pub(super) fn centroid<V: Vector>(entry: V) -> V {
    entry - entry.swap_halves()
}

/// Fewer bins lose little on a short span, where weighing them takes most of the time.
#[inline(always)]
pub(super) fn bin_count(entries: usize) -> usize {
    match entries {
        ..48 => 8,
        48..512 => 16,
        _ => MAX_BINS,
    }
}

/// Maps centroids to bins.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    origin: [f32; LANES],
    scale: [f32; LANES],
}

impl Grid {
    /// `None` if the centroids coincide, or lie too far apart for an `f32`.
    #[inline(always)]
    pub(super) fn new(centroids: &Entry, bins: usize) -> Option<Self> {
        // An origin of one keeps the unused lanes, which hold ids, clear of slow subnormal products.
        let mut grid = Self {
            origin: [1.0; LANES],
            scale: [0.0; LANES],
        };
        let (mut finite, mut spread) = (true, false);
        for axis in 0..3 {
            let extent = -centroids.0[UPPER + axis] - centroids.0[axis];
            // The margin keeps the highest centroid in the last bin, however it rounds.
            let scale = (bins as f32 - 0.0625) / extent;
            let usable = scale.abs() < f32::INFINITY;
            grid.origin[axis] = centroids.0[axis];
            grid.scale[axis] = if usable { scale } else { 0.0 };
            finite &= extent.abs() < f32::INFINITY;
            spread |= usable;
        }
        (finite & spread).then_some(grid)
    }

    /// The test for entries in bins up to `last_bin`, with the same arithmetic as [`Bins::fill`].
    #[inline(always)]
    fn boundary(&self, axis: usize, last_bin: usize) -> Boundary {
        let limit = BIAS + (last_bin + 1) as f32;
        Boundary {
            axis,
            last_bin,
            origin: self.origin[axis],
            scale: self.scale[axis],
            limit,
        }
    }
}

/// A plane between two bins.
#[derive(Clone, Copy)]
pub(super) struct Boundary {
    axis: usize,
    last_bin: usize,
    origin: f32,
    scale: f32,
    limit: f32,
}

impl Boundary {
    #[inline(always)]
    pub(super) fn is_left(&self, entry: &Entry) -> bool {
        (entry.centroid(self.axis % 4) - self.origin) * self.scale + BIAS < self.limit
    }
}

#[derive(Clone)]
pub(super) struct Bins {
    bounds: [[Entry; MAX_BINS]; 3],
    counts: [[u32; MAX_BINS]; 3],
    positions: [[f32; 4]; BATCH],
}

impl Default for Bins {
    fn default() -> Self {
        Self {
            bounds: [[Entry::EMPTY; MAX_BINS]; 3],
            counts: [[0; MAX_BINS]; 3],
            positions: [[0.0; 4]; BATCH],
        }
    }
}

impl Bins {
    /// Replaces the first `bins` bins of each axis.
    #[inline(always)]
    pub(super) fn fill<S: Simd>(&mut self, simd: S, entries: &[Entry], grid: &Grid, bins: usize) {
        for axis in 0..3 {
            self.bounds[axis][..bins].fill(Entry::EMPTY);
            self.counts[axis][..bins].fill(0);
        }
        let (origin, scale) = (simd.load(&grid.origin), simd.load(&grid.scale));
        // A load from a bin must wait for every earlier store to it. The processor handles that far
        // better if it knows the addresses early, so they are worked out a batch ahead.
        for batch in entries.chunks(BATCH) {
            for (entry, positions) in batch.iter().zip(&mut self.positions) {
                let position = (centroid(simd.load(&entry.0)) - origin) * scale + simd.splat(BIAS);
                let [x, y, z, unused, ..] = position.to_array();
                *positions = [x, y, z, unused];
            }
            // Neighbours often share bins, so the two halves take turns.
            let half = batch.len() / 2;
            for index in 0..half {
                self.add(simd, &batch[index], index);
                self.add(simd, &batch[half + index], half + index);
            }
            if batch.len() % 2 == 1 {
                self.add(simd, &batch[2 * half], 2 * half);
            }
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, entry: &Entry, index_in_batch: usize) {
        let entry = simd.load(&entry.0);
        for axis in 0..3 {
            let bin = (self.positions[index_in_batch][axis].to_bits() >> 5) as usize % MAX_BINS;
            let bounds = &mut self.bounds[axis][bin].0;
            *bounds = entry.min(simd.load(bounds)).to_array();
            self.counts[axis][bin] += 1;
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        for axis in 0..3 {
            for bin in 0..MAX_BINS {
                self.bounds[axis][bin] = self.bounds[axis][bin].union(&other.bounds[axis][bin]);
                self.counts[axis][bin] += other.counts[axis][bin];
            }
        }
    }

    #[inline(always)]
    pub(super) fn count_left(&self, boundary: &Boundary) -> usize {
        let mut count = 0;
        for (bin, in_bin) in self.counts[boundary.axis].iter().enumerate() {
            count += if bin as u32 <= boundary.last_bin as u32 {
                *in_bin
            } else {
                0
            };
        }
        count as usize
    }

    /// The boundary with the lowest SAH cost, and the first of several such. `None` if the costs say
    /// nothing, because the areas vanish or overflow.
    #[inline(always)]
    pub(super) fn cheapest<S: Simd>(
        &self,
        simd: S,
        grid: &Grid,
        bins: usize,
        entries: usize,
    ) -> Option<Boundary> {
        let (empty, blocks) = (simd.load(&Entry::EMPTY.0), bins / LANES);
        let mut costs = [[empty; MAX_BINS / LANES]; 3];
        let mut least = simd.splat(f32::INFINITY);
        for (axis, costs) in costs.iter_mut().enumerate() {
            let (mut right, mut unions) = (empty, [empty; LANES]);
            for block in (0..blocks).rev() {
                for lane in (0..LANES).rev() {
                    unions[lane] = right;
                    right = right.min(simd.load(&self.bounds[axis][block * LANES + lane].0));
                }
                costs[block] = areas(&simd.transpose(unions));
            }
            let (mut left, mut count, mut counts) = (empty, 0, [0.0; LANES]);
            for (block, cost) in costs[..blocks].iter_mut().enumerate() {
                for lane in 0..LANES {
                    left = left.min(simd.load(&self.bounds[axis][block * LANES + lane].0));
                    count += self.counts[axis][block * LANES + lane] as i32;
                    (unions[lane], counts[lane]) = (left, count as f32);
                }
                let on_left = simd.load(&counts);
                let on_right = simd.splat(entries as i32 as f32) - on_left;
                // An empty side has an infinite area and no count. That is NaN, which `min` drops.
                *cost = areas(&simd.transpose(unions)) * on_left + *cost * on_right;
                least = cost.min(least);
            }
        }
        let least = least.spread_min();
        let mut winners = 0_u128;
        for (axis, costs) in costs.iter().enumerate() {
            for (block, cost) in costs[..blocks].iter().enumerate() {
                winners |= u128::from(cost.equal(least)) << (axis * MAX_BINS + block * LANES);
            }
        }
        let winner = winners.trailing_zeros() as usize;
        least.to_array()[0]
            .is_normal()
            .then(|| grid.boundary(winner / MAX_BINS, winner % MAX_BINS))
    }
}
