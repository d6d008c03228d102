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
    /// For each normal, how far along it the corners of a cube of half-width 1 reach.
    spans: [f64; 5],
    /// Fog hides everything past this distance.
    reach: f64,
}

impl Frustum {
    pub(super) fn new(view: &View, size: [u32; 2]) -> Self {
        let camera = &view.camera;
        let [right, up, forward] = [camera.right(), camera.up(), camera.forward()].map(DVec3::from);
        let [across, above] = camera.half_tangents(size).map(|tangent| forward * tangent);
        let normals = [
            across + right,
            across - right,
            above + up,
            above - up,
            forward,
        ]
        .map(DVec3::normalize);
        Self {
            eye: camera.position.into(),
            normals,
            spans: normals.map(|normal| normal.abs().element_sum()),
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

    /// For a cube. `None` and `Whole` agree with [`sees`](Self::sees) on every box within it.
    #[inline]
    pub(super) fn overlap(&self, centre: I64Vec3, half_width: i64) -> Overlap {
        let centre = centre.as_dvec3() - self.eye;
        // The cube is widened by far more than rounding can lose.
        let half_width = half_width as f64 * (1.0 + 1e-9) + centre.abs().element_sum() * 1e-9;
        let nearest = greater(centre.abs() - half_width, DVec3::ZERO);
        let mut is_seen = nearest.length_squared() <= self.reach * self.reach;
        let mut is_whole = (centre.abs() + half_width).length_squared() <= self.reach * self.reach;
        for (normal, span) in self.normals.iter().zip(&self.spans) {
            let (distance, radius) = (normal.dot(centre), span * half_width);
            is_seen &= distance >= -radius;
            is_whole &= distance >= radius;
        }
        match (is_seen, is_whole) {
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
