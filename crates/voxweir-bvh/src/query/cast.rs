//! Rays, and boxes that move along one.

use super::closest::{Candidate, Hit, Metric};
use crate::node::{Node, UPPER};
use crate::simd::{LANES, Simd, Vector, dispatch};
use crate::{Aabb, Bvh};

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
    /// `start` is the moving box's [meeting faces](meeting_faces).
    ///
    /// The signs of a ray are as good as random, so nothing here branches on them.
    #[inline(always)]
    pub(super) fn new(simd: S, start: S::Vector, direction: [f32; 3]) -> Option<Self> {
        let [x, y, z] = direction;
        let steps = simd.load(&[x, y, z, 1.0, 1.0, 1.0, 1.0, 1.0]);
        let (zero, infinity) = (simd.splat(0.0), simd.splat(f32::INFINITY));
        let finite = steps.abs().less(infinity) & start.abs().less(infinity);
        if finite & (zero - start.swap_halves()).less_or_equal(start) != 0xff {
            return None;
        }
        // The upper rows are negated, so whichever face is entered has a positive rate.
        let rates = simd.splat(1.0) / steps.abs();
        let (backwards, starts) = (steps.less(zero) as usize, start.to_array());
        let unset = Face {
            row: 0,
            start: zero,
            rate: zero,
        };
        let mut slabs = Self {
            entries: [unset; 3],
            exits: [unset; 3],
        };
        for axis in 0..3 {
            let row = axis + UPPER * (backwards >> axis & 1);
            let rate = rates.permute(&[axis as u32; LANES]);
            slabs.entries[axis] = Face {
                row,
                start: simd.splat(starts[row]),
                rate,
            };
            slabs.exits[axis] = Face {
                row: row ^ UPPER,
                start: simd.splat(starts[row ^ UPPER]),
                rate: rate * simd.splat(-EXIT_MARGIN),
            };
        }
        Some(slabs)
    }
}

/// For each of a node's rows, the face of `moving` that meets it: the maxima, then the minima negated.
#[inline(always)]
pub(super) fn meeting_faces<S: Simd>(simd: S, Aabb { min, max }: Aabb) -> S::Vector {
    simd.load(&[max[0], max[1], max[2], 0.0, -min[0], -min[1], -min[2], 0.0])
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
            let slabs = Slabs::new(simd, meeting_faces(simd, start), direction)?;
            self.search::<_, ANY>(simd, &slabs, limit, &mut test)
        })
    }
}
