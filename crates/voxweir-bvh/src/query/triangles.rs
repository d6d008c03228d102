//! Rays against a tree's own triangles, eight at a time.
//!
//! The test is that of Woop, Benthin and Wald (2013). Space is sheared so that the ray runs along an
//! axis, and a triangle is hit if its three edges pass that axis on the same side. A corner is sheared
//! alike in every triangle that has it, and the sides are decided exactly, so no ray slips between two.

use super::cast::{Slabs, finite_limit, meeting_faces};
use super::closest::Metric;
use super::deferred::Deferred;
use super::stack::{Room, Stack, WALK};
use crate::simd::{LANES, SetBits, Simd, Vector, dispatch};
use crate::triangles::{LEAF, Leaf};
use crate::{Aabb, Ray, TriangleBvh};

/// Where a ray hits a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TriangleHit {
    /// The triangle's index among the faces.
    pub id: u32,
    /// How far along the ray, in multiples of its direction.
    pub distance: f32,
    /// The weights of the face's three corners at the point, which add up to one.
    pub barycentric: [f32; 3],
}

/// A ray, as the triangle test takes it.
struct Shear<V> {
    /// The last is the one along which the ray goes fastest.
    axes: [usize; 3],
    origin: [V; 3],
    slopes: [V; 2],
    speed: f32,
}

impl<V: Vector> Shear<V> {
    #[inline(always)]
    fn new<S: Simd<Vector = V>>(simd: S, ray: &Ray) -> Self {
        let [x, y, z] = ray.direction.map(f32::abs);
        // Magnitudes order as their bits do, and integers are compared without a branch.
        let [x, y, z] = [x.to_bits(), y.to_bits(), z.to_bits()];
        let fastest = (2 * usize::from(z > x.max(y))).max(usize::from(y > x));
        let axes = [
            usize::from(fastest == 0),
            2 - usize::from(fastest == 2),
            fastest,
        ];
        let (speed, origin) = (ray.direction[axes[2]], ray.origin);
        let [x, y, z] = ray.direction;
        let slopes = simd.load(&[x, y, z, 1.0, 1.0, 1.0, 1.0, 1.0]) / simd.splat(speed);
        Self {
            axes,
            origin: [
                simd.splat(origin[axes[0]]),
                simd.splat(origin[axes[1]]),
                simd.splat(origin[axes[2]]),
            ],
            slopes: [
                slopes.permute(&[axes[0] as u32; LANES]),
                slopes.permute(&[axes[1] as u32; LANES]),
            ],
            speed,
        }
    }

    /// One corner of each triangle: two coordinates across the ray, and one along it.
    #[inline(always)]
    fn apply<S: Simd<Vector = V>>(&self, simd: S, corner: &[[f32; LANES]; 3]) -> [V; 3] {
        let z = simd.load(&corner[self.axes[2]]) - self.origin[2];
        [
            simd.load(&corner[self.axes[0]]) - self.origin[0] - self.slopes[0] * z,
            simd.load(&corner[self.axes[1]]) - self.origin[1] - self.slopes[1] * z,
            z,
        ]
    }

    /// Makes `best` the closest hit in `leaf`, if that is closer.
    #[inline(always)]
    fn test<S: Simd<Vector = V>>(&self, simd: S, leaf: &Leaf, best: &mut TriangleHit) {
        let [ax, ay, az] = self.apply(simd, &leaf.corners[0]);
        let [bx, by, bz] = self.apply(simd, &leaf.corners[1]);
        let [cx, cy, cz] = self.apply(simd, &leaf.corners[2]);
        let (u, v, w) = (cx * by - cy * bx, ax * cy - ay * cx, bx * ay - by * ax);
        // Rounding can lose a sign but not flip it, so these lanes certainly miss.
        let zero = simd.splat(0.0);
        let outside = u.min(v).min(w).less(zero) & zero.less(u.max(v).max(w));
        for lane in SetBits(leaf.occupied(simd) & !outside) {
            // A product of two of these is exact.
            let wide = |vector: V| f64::from(vector.permute(&[lane as u32; LANES]).to_array()[0]);
            let (u, v, w) = (
                wide(cx) * wide(by) - wide(cy) * wide(bx),
                wide(ax) * wide(cy) - wide(ay) * wide(cx),
                wide(bx) * wide(ay) - wide(by) * wide(ax),
            );
            let is_inside =
                (u >= 0.0) & (v >= 0.0) & (w >= 0.0) | (u <= 0.0) & (v <= 0.0) & (w <= 0.0);
            let (area, depth) = (u + v + w, u * wide(az) + v * wide(bz) + w * wide(cz));
            // A triangle that is seen edge on gives NaN.
            let distance = (depth / (area * f64::from(self.speed))) as f32 + 0.0;
            let id = leaf.ids[lane];
            let is_closer =
                (distance < best.distance) | (distance == best.distance) & (id < best.id);
            if is_inside & (distance >= 0.0) & is_closer {
                let scale = 1.0 / area;
                *best = TriangleHit {
                    id,
                    distance,
                    barycentric: [(u * scale) as f32, (v * scale) as f32, (w * scale) as f32],
                };
            }
        }
    }
}

/// A box around a ray's origin that is wider than all the rounding of the test. Cast in place of the
/// origin, it reaches every triangle that the test would hit, and no later.
#[inline(always)]
fn blurred<S: Simd>(simd: S, origin: [f32; 3], Aabb { min, max }: Aabb) -> S::Vector {
    let origin = meeting_faces(simd, Aabb::new(origin, origin));
    // These are negated, so that `spread_min` finds the greatest.
    let reach = simd.load(&[min[0], min[1], min[2], 0.0, -max[0], -max[1], -max[2], 0.0]) - origin;
    let blur = reach * simd.splat(8.0 * f32::EPSILON) - origin.abs() * simd.splat(f32::EPSILON);
    origin - blur.min(simd.splat(0.0)).spread_min()
}

impl TriangleBvh {
    /// The closest triangle that a ray hits, from either side, and the lowest id of several as close.
    /// A ray in a triangle's plane misses it.
    ///
    /// The answer depends on the triangles alone, and not on which build made the tree.
    pub fn closest_hit(&self, ray: Ray) -> Option<TriangleHit> {
        dispatch!(self.path, simd => self.search::<_, false>(simd, &ray))
    }

    /// The first hit found, which is all that a shadow needs.
    pub fn any_hit(&self, ray: Ray) -> Option<TriangleHit> {
        dispatch!(self.path, simd => self.search::<_, true>(simd, &ray))
    }

    #[inline(always)]
    fn search<S: Simd, const ANY: bool>(&self, simd: S, ray: &Ray) -> Option<TriangleHit> {
        const NONE: u32 = u32::MAX;
        let start = blurred(simd, ray.origin, self.bounds?);
        let (slabs, shear) = (
            Slabs::new(simd, start, ray.direction)?,
            Shear::new(simd, ray),
        );
        let mut best = TriangleHit {
            id: NONE,
            distance: finite_limit(ray.max_distance)?,
            barycentric: [0.0; 3],
        };
        let (nodes, leaves) = (&*self.nodes, &*self.leaves);
        let prefetch = |child: u32| {
            let node = nodes.as_ptr().wrapping_add(child as usize);
            let leaf = leaves.as_ptr().wrapping_add((child ^ LEAF) as usize);
            let address = std::hint::select_unpredictable(child < LEAF, node.cast(), leaf);
            simd.prefetch(address);
        };
        let mut room = Room::<Deferred, WALK>::uninit();
        let mut stack = Stack::new(&mut room);
        let (mut child, mut tested) = (self.root, NONE);
        loop {
            // A leaf's number is past every node's.
            if let Some(node) = nodes.get(child as usize) {
                let (distances, slots) = slabs.measure(simd, node, simd.splat(best.distance));
                if slots != 0 {
                    child = stack.descend(node, &distances.to_array(), slots, prefetch);
                    continue;
                }
            } else if std::mem::replace(&mut tested, child) != child {
                shear.test(simd, &leaves[(child ^ LEAF) as usize], &mut best);
                if ANY && best.id != NONE {
                    break;
                }
            }
            match stack.resume(best.distance) {
                Some(next) => child = next,
                None => break,
            }
        }
        (best.id != NONE).then_some(best)
    }
}
