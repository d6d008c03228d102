//! The item nearest to a point.

use super::closest::{Candidate, Hit, Metric};
use crate::Bvh;
use crate::node::{Node, UPPER};
use crate::simd::{Simd, Vector, dispatch};

struct Point([f32; 3]);

impl<S: Simd> Metric<S> for Point {
    #[inline(always)]
    fn measure(&self, simd: S, node: &Node, limit: S::Vector) -> (S::Vector, u32) {
        let zero = simd.splat(0.0);
        let mut squared = zero;
        for (axis, coordinate) in self.0.into_iter().enumerate() {
            let below = node.row(simd, axis) - simd.splat(coordinate);
            let above = node.row(simd, UPPER + axis) + simd.splat(coordinate);
            let gap = below.max(above).max(zero);
            squared = squared + gap * gap;
        }
        (squared, squared.less_or_equal(limit) & node.occupied(simd))
    }
}

impl Bvh {
    /// The item nearest to a point, and the lowest id of several as near.
    ///
    /// Every distance here is *squared*: the limit, which may be infinite, the [`Candidate`]'s, the
    /// one to the item's shape that `test` returns, and the [`Hit`]'s. `test` returns `None` to pass
    /// an item over. Nothing is near a point that is not finite.
    pub fn nearest(
        &self,
        point: [f32; 3],
        max_squared_distance: f32,
        mut test: impl FnMut(Candidate) -> Option<f32>,
    ) -> Option<Hit> {
        if !point.iter().all(|coordinate| coordinate.is_finite()) {
            return None;
        }
        dispatch!(self.path, simd => {
            self.search::<_, false>(simd, &Point(point), max_squared_distance, &mut test)
        })
    }
}
