//! The space that a view can see.

use glam::{DVec3, I64Vec3};

use crate::View;

/// No chunk is this many blocks from any eye, yet `f32` holds it.
const FARTHEST_BLOCK: f64 = 1e18;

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

    pub(super) fn eye(&self) -> DVec3 {
        self.eye
    }

    /// Planes that enclose all that is seen: each one's inward normal, and the eye's distance from it.
    pub(super) fn planes(&self) -> [(DVec3, f64); 6] {
        let [left, right, bottom, top, back] = self.normals.map(|normal| (normal, 0.0));
        [
            left,
            right,
            bottom,
            top,
            back,
            (-back.0, self.reach.min(FARTHEST_BLOCK)),
        ]
    }

    /// Whether any part of a box of blocks may be seen.
    #[inline]
    pub(super) fn sees(&self, [low, high]: [I64Vec3; 2]) -> bool {
        let (low, high) = (low.as_dvec3() - self.eye, high.as_dvec3() - self.eye);
        let nearest = low.max(-high).max(DVec3::ZERO);
        let mut is_seen = nearest.length_squared() <= self.reach * self.reach;
        for normal in self.normals {
            is_seen &= (normal * low).max(normal * high).element_sum() >= 0.0;
        }
        is_seen
    }
}
