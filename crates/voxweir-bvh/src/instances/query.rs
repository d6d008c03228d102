//! Queries that go through both levels.

use std::ops::{ControlFlow, Deref};

use super::{InstanceTree, Placed};
use crate::{Aabb, Bvh, Candidate, Flow, Hit, Plane, Ray};

/// An item of an instance whose box a ray has reached, for your own test of the shape inside.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct InstanceCandidate {
    /// The instance's id.
    pub instance: u32,
    /// The item's id in the instance's tree.
    pub id: u32,
    /// The ray in that tree's space, where your shape is. Distances along it are the same as along
    /// the world's ray, so its direction may not be a unit vector.
    pub ray: Ray,
    /// The distance to the item's box, which is zero from inside.
    pub distance: f32,
    /// The ray's limit, or the distance of the best hit so far. A hit beyond it is ignored.
    pub limit: f32,
}

/// What a ray hit in an [`InstanceTree`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct InstanceHit {
    /// The instance's id.
    pub instance: u32,
    /// The item's id in the instance's tree.
    pub id: u32,
    /// The distance that your test returned for it.
    pub distance: f32,
}

impl<T: Deref<Target = Bvh>> InstanceTree<T> {
    /// As [`Bvh::closest_hit`]. Of several hits as close, it gives the lowest instance's lowest item.
    pub fn closest_hit(
        &self,
        ray: Ray,
        test: impl FnMut(InstanceCandidate) -> Option<f32>,
    ) -> Option<InstanceHit> {
        self.cast::<false>(ray, test)
    }

    /// As [`Bvh::any_hit`].
    pub fn any_hit(
        &self,
        ray: Ray,
        test: impl FnMut(InstanceCandidate) -> Option<f32>,
    ) -> Option<InstanceHit> {
        self.cast::<true>(ray, test)
    }

    fn cast<const ANY: bool>(
        &self,
        ray: Ray,
        mut test: impl FnMut(InstanceCandidate) -> Option<f32>,
    ) -> Option<InstanceHit> {
        let mut best: Option<InstanceHit> = None;
        cast_at::<ANY>(&self.top, ray, |reached| {
            let placed = &self.instances[reached.id as usize];
            let (instance, ray) = (placed.id, placed.placement.ray_in_tree(ray));
            let shortened = ray.with_max_distance(reached.limit);
            let Hit { id, distance } = cast_at::<ANY>(&placed.tree, shortened, |item| {
                test(InstanceCandidate {
                    instance,
                    id: item.id,
                    ray,
                    distance: item.distance,
                    limit: item.limit,
                })
            })?;
            if best.is_none_or(|best| (distance, instance) < (best.distance, best.instance)) {
                best = Some(InstanceHit {
                    instance,
                    id,
                    distance,
                });
            }
            Some(distance)
        });
        best
    }

    /// Visits the instance and the id of every item whose box, once transformed, has a bounding box
    /// that overlaps or touches `region`. One within rounding of that may be visited too.
    ///
    /// The region may be infinite. One that is NaN or inverted holds nothing.
    pub fn overlapping<F: Flow>(&self, region: Aabb, mut visit: impl FnMut(u32, u32) -> F) {
        let faces: [Plane; 6] = std::array::from_fn(|face| {
            let (axis, mut normal) = (face / 2, [0.0; 3]);
            let (slope, offset) = [(1.0, -region.min[axis]), (-1.0, region.max[axis])][face % 2];
            normal[axis] = slope;
            Plane { normal, offset }
        });
        self.top.overlapping(region, |index| {
            self.instances[index as usize].visit_within(faces, &mut visit)
        });
    }

    /// As [`Bvh::in_frustum`], with each item's instance before its id. An item within rounding of
    /// the frustum may be visited too.
    pub fn in_frustum<F: Flow, const PLANES: usize>(
        &self,
        planes: [Plane; PLANES],
        mut visit: impl FnMut(u32, u32) -> F,
    ) {
        self.top.in_frustum(&planes, |index| {
            self.instances[index as usize].visit_within(planes, &mut visit)
        });
    }
}

#[inline]
fn cast_at<const ANY: bool>(
    tree: &Bvh,
    ray: Ray,
    test: impl FnMut(Candidate) -> Option<f32>,
) -> Option<Hit> {
    if ANY {
        tree.any_hit(ray, test)
    } else {
        tree.closest_hit(ray, test)
    }
}

impl<T: Deref<Target = Bvh>> Placed<T> {
    fn visit_within<F: Flow, const PLANES: usize>(
        &self,
        planes: [Plane; PLANES],
        visit: &mut impl FnMut(u32, u32) -> F,
    ) -> ControlFlow<()> {
        let mut flow = ControlFlow::Continue(());
        if let Some(bounds) = self.bounds {
            let planes = planes.map(|plane| self.placement.plane_in_tree(plane, bounds));
            self.tree.in_frustum(&planes, |id| {
                if visit(self.id, id).stops() {
                    flow = ControlFlow::Break(());
                }
                flow
            });
        }
        flow
    }
}
