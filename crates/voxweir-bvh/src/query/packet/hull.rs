//! A test that lets through every box that any ray of a bundle reaches, at the cost of one ray.
//!
//! It works on the ranges of the rays' starts and rates. Rounding never reverses the order of two
//! numbers, so its entries are never later than any ray's, nor its exits earlier.

use super::walk::Lanes;
use crate::node::{Node, UPPER};
use crate::simd::{Simd, Vector};

/// The least of some numbers, and the greatest negated. Until the hull is closed, each lane has
/// its own.
#[derive(Clone, Copy)]
struct Range<V> {
    least: V,
    negated_greatest: V,
}

impl<V: Vector> Range<V> {
    #[inline(always)]
    fn add(&mut self, values: V, lanes: u32, minus_one: V) {
        let Self {
            least,
            negated_greatest,
        } = self;
        *least = least.replace(lanes, least.min(values));
        *negated_greatest =
            negated_greatest.replace(lanes, negated_greatest.min(values * minus_one));
    }

    #[inline(always)]
    fn close(&mut self) {
        self.least = self.least.spread_min();
        self.negated_greatest = self.negated_greatest.spread_min();
    }
}

pub(super) struct Hull<S: Simd> {
    starts: [Range<S::Vector>; 3],
    entry_rates: [Range<S::Vector>; 3],
    exit_rates: [Range<S::Vector>; 3],
}

impl<S: Simd> Hull<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let empty = Range {
            least: simd.splat(f32::INFINITY),
            negated_greatest: simd.splat(f32::INFINITY),
        };
        Self {
            starts: [empty; 3],
            entry_rates: [empty; 3],
            exit_rates: [empty; 3],
        }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, simd: S, rays: &Lanes<S>, lanes: u32) {
        let minus_one = simd.splat(-1.0);
        for axis in 0..3 {
            self.starts[axis].add(rays.starts[axis], lanes, minus_one);
            self.entry_rates[axis].add(rays.entry_rates[axis], lanes, minus_one);
            self.exit_rates[axis].add(rays.exit_rates[axis], lanes, minus_one);
        }
    }

    /// Makes every lane hold the ranges of all the rays. Call it once they have been added.
    #[inline(always)]
    pub(super) fn close(&mut self) {
        for axis in 0..3 {
            self.starts[axis].close();
            self.entry_rates[axis].close();
            self.exit_rates[axis].close();
        }
    }

    /// The earliest that any ray may enter each slot's box, and the slots that some ray may reach.
    #[inline(always)]
    pub(super) fn measure(
        &self,
        simd: S,
        node: &Node,
        entry_rows: &[usize; 3],
        limit: S::Vector,
    ) -> (S::Vector, u32) {
        let zero = simd.splat(0.0);
        let (mut near, mut far) = (zero, limit);
        for (axis, &row) in entry_rows.iter().enumerate() {
            let (starts, exit_rates) = (self.starts[axis], self.exit_rates[axis]);
            let to_entry = node.row(simd, row) + starts.negated_greatest;
            near = (to_entry * self.entry_rates[axis].least).max(near);
            // The fastest rate gives the latest exit, unless the box is behind every ray. It is
            // second so that its 0 × ∞, of a ray in the plane of the face, is the one that is kept.
            let to_exit = node.row(simd, row ^ UPPER) + starts.least;
            let slowest = zero - to_exit * exit_rates.negated_greatest;
            far = slowest.max(to_exit * exit_rates.least).min(far);
        }
        (near, near.less_or_equal(far))
    }
}
