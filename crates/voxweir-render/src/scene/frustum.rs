//! The space that a view can see.

use glam::{DVec3, I64Vec3};

use crate::View;

/// How much of a box is in a frustum.
pub(super) enum Overlap {
    None,
    Part,
    Whole,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Frustum {
    eye: DVec3,
    /// The inward normals of the four sides, and of the plane behind which nothing is seen. All
    /// five pass through the eye.
    normals: [DVec3; 5],
    /// Fog hides everything past this distance.
    reach: f64,
}

impl Frustum {
    pub(super) fn new(view: &View, size: [u32; 2]) -> Self {
        let camera = &view.camera;
        let [right, up, forward] = [camera.right(), camera.up(), camera.forward()].map(DVec3::from);
        let [across, above] = camera.half_tangents(size).map(|tangent| forward * tangent);
        Self {
            eye: camera.position.into(),
            normals: [
                across + right,
                across - right,
                above + up,
                above - up,
                forward,
            ]
            .map(DVec3::normalize),
            reach: view.fog_distance().unwrap_or(f64::INFINITY),
        }
    }

    pub(super) fn eye_block(&self) -> I64Vec3 {
        self.eye.floor().as_i64vec3()
    }

    /// Whether any part of a box of blocks may be seen.
    #[inline]
    pub(super) fn sees(&self, [low, high]: [I64Vec3; 2]) -> bool {
        let (low, high) = (low.as_dvec3() - self.eye, high.as_dvec3() - self.eye);
        let nearest = greater(greater(low, -high), DVec3::ZERO);
        let mut is_seen = nearest.length_squared() <= self.reach * self.reach;
        for normal in self.normals {
            is_seen &= greater(normal * low, normal * high).element_sum() >= 0.0;
        }
        is_seen
    }

    /// Rounding keeps order, so `None` and `Whole` agree with [`sees`](Self::sees) on every box within.
    #[inline]
    pub(super) fn overlap(&self, corners: [I64Vec3; 2]) -> Overlap {
        let [low, high] = corners.map(|corner| corner.as_dvec3() - self.eye);
        let mut is_whole = greater(-low, high).length_squared() <= self.reach * self.reach;
        for normal in self.normals {
            is_whole &= greater(-normal * low, -normal * high).element_sum() <= 0.0;
        }
        match (self.sees(corners), is_whole) {
            (false, _) => Overlap::None,
            (true, false) => Overlap::Part,
            (true, true) => Overlap::Whole,
        }
    }
}

/// No number here is NaN, so each lane is one instruction.
#[inline]
fn greater(a: DVec3, b: DVec3) -> DVec3 {
    DVec3::select(a.cmpgt(b), a, b)
}
