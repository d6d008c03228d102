//! A bounding volume hierarchy over boxes of blocks, at any distance from zero.

use glam::{DVec3, I64Vec3};
use voxweir_bvh::{Aabb, DynamicBvh, Plane};

use super::frustum::Frustum;

/// The origin moves once the eye is this many blocks from it along any axis.
const FARTHEST_FROM_ORIGIN: i64 = 1 << 15;
/// How many ids one frame of a rebase looks at.
pub(super) const REBASED_PER_FRAME: u32 = 256;
/// How many boxes one frame sorts into better nodes. One query a frame repays little more.
const REFINED_PER_FRAME: usize = 64;
/// Boxes and planes are widened by this much of their distance from the origin, which is more than
/// `f32` can lose. So a tree never misses a box, however far the eye has strayed; it only slows.
const SLACK: f64 = 1.0 / (1 << 20) as f64;

/// A tree of boxes that are relative to one block.
#[derive(Default)]
struct Tree {
    origin: I64Vec3,
    boxes: DynamicBvh,
}

impl Tree {
    fn insert(&mut self, id: u32, corners: [I64Vec3; 2]) {
        let [low, high] = corners.map(|corner| (corner - self.origin).as_dvec3());
        let slack = low.abs().max(high.abs()).max_element() * SLACK;
        let bounds = Aabb::new(
            (low - slack).as_vec3().into(),
            (high + slack).as_vec3().into(),
        );
        self.boxes
            .insert(id, bounds)
            .expect("the box is finite and the id is free");
    }

    fn remove(&mut self, id: u32) -> bool {
        self.boxes
            .handle(id)
            .is_some_and(|handle| self.boxes.remove(handle).is_ok())
    }

    fn visit(&self, frustum: &Frustum, visit: &mut impl FnMut(u32)) {
        let eye = frustum.eye() - self.origin.as_dvec3();
        let planes = frustum
            .planes()
            .map(|(normal, behind_eye): (DVec3, f64)| Plane {
                normal: normal.as_vec3().into(),
                offset: (behind_eye - normal.dot(eye)
                    + (eye.abs().max_element() + behind_eye) * SLACK)
                    as f32,
            });
        self.boxes.in_frustum(&planes, visit);
    }
}

/// Keeps its origin near the eye. To move it, it starts a new tree and brings the boxes over a few
/// at a time, and queries look in both trees meanwhile. So no frame's work grows with the scene.
#[derive(Default)]
pub(super) struct Index {
    current: Tree,
    /// The tree with the last origin, and the lowest id that may still be in it.
    draining: Option<(Tree, u32)>,
}

impl Index {
    /// Ids should be small, since a rebase counts up through them.
    pub(super) fn insert(&mut self, id: u32, corners: [I64Vec3; 2]) {
        self.current.insert(id, corners);
    }

    pub(super) fn remove(&mut self, id: u32) {
        if !self.current.remove(id)
            && let Some((tree, _)) = &mut self.draining
        {
            tree.remove(id);
        }
    }

    /// One frame's upkeep.
    pub(super) fn follow(&mut self, eye: [i64; 3], corners_of: impl Fn(u32) -> [I64Vec3; 2]) {
        let origin = I64Vec3::from(eye);
        if self.draining.is_none()
            && (origin - self.current.origin).abs().max_element() > FARTHEST_FROM_ORIGIN
        {
            let fresh = Tree {
                origin,
                ..Tree::default()
            };
            self.draining = Some((std::mem::replace(&mut self.current, fresh), 0));
        }
        if let Some((tree, next)) = &mut self.draining {
            for id in (*next..)
                .take(REBASED_PER_FRAME as usize)
                .filter(|&id| tree.remove(id))
            {
                self.current.insert(id, corners_of(id));
            }
            *next += REBASED_PER_FRAME;
        }
        self.draining.take_if(|(tree, _)| tree.boxes.is_empty());
        self.current.boxes.refine(REFINED_PER_FRAME);
    }

    /// Visits, once each, every box that the frustum sees and a few that it does not.
    pub(super) fn visit(&self, frustum: &Frustum, mut visit: impl FnMut(u32)) {
        self.current.visit(frustum, &mut visit);
        if let Some((tree, _)) = &self.draining {
            tree.visit(frustum, &mut visit);
        }
    }

    /// The origin, and how many boxes are still relative to the one before it.
    #[cfg(test)]
    pub(super) fn progress(&self) -> ([i64; 3], usize) {
        (
            self.current.origin.into(),
            self.draining
                .as_ref()
                .map_or(0, |(tree, _)| tree.boxes.len()),
        )
    }
}
