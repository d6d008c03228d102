//! Rays, and boxes that move along one.

use super::closest::{Candidate, Hit, Metric};
use crate::node::{Node, UPPER};
use crate::simd::{Simd, Vector, dispatch};
use crate::{Aabb, Bvh, Item};

/// The points `origin + distance * direction`, for distances from zero to `max_distance`.
///
/// Distances are multiples of `direction`, which need not be a unit vector. A ray that touches a
/// box, or runs along a face of it, reaches it. One that is not finite reaches nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: [f32; 3],
    /// Where it goes.
    pub direction: [f32; 3],
    /// Where it ends. This may be infinite.
    pub max_distance: f32,
}

impl Ray {
    /// A ray without an end.
    #[inline]
    pub const fn new(origin: [f32; 3], direction: [f32; 3]) -> Self {
        Self {
            origin,
            direction,
            max_distance: f32::INFINITY,
        }
    }

    /// The same ray, ending at `max_distance`.
    #[inline]
    #[must_use]
    pub const fn with_max_distance(self, max_distance: f32) -> Self {
        Self {
            max_distance,
            ..self
        }
    }
}

/// A box that moves in a straight line. Distances run from 0 at the start to 1 at the end.
///
/// One that is inverted or not finite reaches nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SweptBox {
    /// The box at the start.
    pub start: Aabb,
    /// How far it moves.
    pub displacement: [f32; 3],
}

/// Stretches exits by more than the rounding of an entry and an exit together, so that a ray
/// through an edge cannot slip between two boxes.
pub(super) const EXIT_MARGIN: f32 = 1.0 + 4.0 * f32::EPSILON;

/// The distance to one face of each box is `(row - start) * rate`.
#[derive(Clone, Copy)]
struct Face<V> {
    row: usize,
    start: V,
    rate: V,
}

pub(super) struct Slabs<S: Simd> {
    entries: [Face<S::Vector>; 3],
    exits: [Face<S::Vector>; 3],
}

impl<S: Simd> Slabs<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, start: Aabb, direction: [f32; 3]) -> Option<Self> {
        let finite = direction
            .iter()
            .fold(true, |finite, step| finite & step.is_finite());
        if !(finite & Item::new(0, start).is_valid()) {
            return None;
        }
        let unset = Face {
            row: 0,
            start: simd.splat(0.0),
            rate: simd.splat(0.0),
        };
        let mut slabs = Self {
            entries: [unset; 3],
            exits: [unset; 3],
        };
        for (axis, step) in direction.into_iter().enumerate() {
            // The upper rows are negated, so whichever face is entered has a positive rate.
            let rate = (1.0 / step).abs();
            let (lower, upper) = ((axis, start.max[axis]), (UPPER + axis, -start.min[axis]));
            let (entry, exit) =
                std::hint::select_unpredictable(step < 0.0, (upper, lower), (lower, upper));
            slabs.entries[axis] = Face {
                row: entry.0,
                start: simd.splat(entry.1),
                rate: simd.splat(rate),
            };
            slabs.exits[axis] = Face {
                row: exit.0,
                start: simd.splat(exit.1),
                rate: simd.splat(-rate * EXIT_MARGIN),
            };
        }
        Some(slabs)
    }
}

impl<S: Simd> Metric<S> for Slabs<S> {
    #[inline(always)]
    fn measure(&self, simd: S, node: &Node, limit: S::Vector) -> (S::Vector, u32) {
        let (mut near, mut far) = (simd.splat(0.0), limit);
        for (entry, exit) in self.entries.iter().zip(&self.exits) {
            // A ray in the plane of a face gives 0 × ∞. `max` and `min` drop that NaN, so the face
            // does not stop it.
            near = ((node.row(simd, entry.row) - entry.start) * entry.rate).max(near);
            far = ((node.row(simd, exit.row) - exit.start) * exit.rate).min(far);
        }
        (near, near.less_or_equal(far))
    }
}

/// A box that is never reached is entered at infinity, which must be past the limit.
#[inline(always)]
pub(super) fn finite_limit(limit: f32) -> Option<f32> {
    (limit >= 0.0).then(|| limit.min(f32::MAX))
}

impl Bvh {
    /// The closest item that a ray hits, and the lowest id of several as close.
    ///
    /// `test` is called for boxes that the ray reaches, roughly from near to far. It returns the
    /// distance at which the ray hits the item's shape, if it does. To see every box on the ray,
    /// always return `None`.
    #[inline]
    pub fn closest_hit(&self, ray: Ray, test: impl FnMut(Candidate) -> Option<f32>) -> Option<Hit> {
        self.cast::<false>(
            Aabb::new(ray.origin, ray.origin),
            ray.direction,
            ray.max_distance,
            test,
        )
    }

    /// The first hit found, which is all that a shadow needs. `test` is as for
    /// [`closest_hit`](Self::closest_hit).
    #[inline]
    pub fn any_hit(&self, ray: Ray, test: impl FnMut(Candidate) -> Option<f32>) -> Option<Hit> {
        self.cast::<true>(
            Aabb::new(ray.origin, ray.origin),
            ray.direction,
            ray.max_distance,
            test,
        )
    }

    /// The first item that a moving box hits. `test` is as for [`closest_hit`](Self::closest_hit).
    #[inline]
    pub fn sweep(
        &self,
        swept: SweptBox,
        test: impl FnMut(Candidate) -> Option<f32>,
    ) -> Option<Hit> {
        self.cast::<false>(swept.start, swept.displacement, 1.0, test)
    }

    #[inline]
    fn cast<const ANY: bool>(
        &self,
        start: Aabb,
        direction: [f32; 3],
        limit: f32,
        mut test: impl FnMut(Candidate) -> Option<f32>,
    ) -> Option<Hit> {
        let limit = finite_limit(limit)?;
        dispatch!(self.path, simd => {
            self.search::<_, ANY>(simd, &Slabs::new(simd, start, direction)?, limit, &mut test)
        })
    }
}
