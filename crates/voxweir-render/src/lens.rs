//! What culling and the shaders need to know of any projection.

use glam::{DMat3, DMat4, DVec3, DVec4, I64Vec3, Vec4Swizzles};

/// Farther than any chunk, counted in chunks.
pub(crate) const REMOTE: i64 = 1 << 30;

/// An eye and a projection. Its vectors are relative to the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lens {
    pub(crate) eye: DVec3,
    pub(crate) clip_from_eye: DMat4,
    pub(crate) is_depth_reversed: bool,
    /// Whether faces wind the other way in the picture.
    pub(crate) is_mirrored: bool,
    /// Takes a point of the picture, from −1 to 1 with a z of 1, to its line of sight.
    pub(crate) rays: DMat3,
    /// As `Frame` in shaders/frame.wgsl explains these two.
    pub(crate) pixel_angle: f64,
    pub(crate) pixel_width: f64,
    /// They face inwards. The first is the near plane.
    pub(crate) planes: [DVec4; 6],
    /// Fog hides everything past this distance.
    pub(crate) reach: f64,
}

impl Lens {
    pub(crate) fn new(
        eye: DVec3,
        clip_from_eye: DMat4,
        is_depth_reversed: bool,
        [_, height]: [u32; 2],
    ) -> Result<Self, &'static str> {
        let determinant = clip_from_eye.determinant();
        if !determinant.is_finite() || determinant == 0.0 {
            return Err("the projection's matrix must be finite, and have an inverse");
        }
        let is_parallel = clip_from_eye.row(3).xyz() == DVec3::ZERO;
        let clip_from_eye = match is_parallel {
            true => clip_from_eye / clip_from_eye.w_axis.w,
            false => clip_from_eye,
        };
        let [x, y, z, w] = [0, 1, 2, 3].map(|row| clip_from_eye.row(row));
        let (near, far) = if is_depth_reversed {
            (w - z, z)
        } else {
            (z, w - z)
        };
        let (facing, pixel) = (x.xyz().cross(y.xyz()), 2.0 / f64::from(height.max(1)));
        let (rays, pixel_angle, pixel_width) = if is_parallel {
            let ahead = facing.normalize() * facing.dot(near.xyz()).signum();
            let rays = DMat3::from_cols(DVec3::ZERO, DVec3::ZERO, ahead);
            (rays, 0.0, pixel / y.xyz().length())
        } else if [x, y, w]
            .iter()
            .any(|row| row.w.abs() > 1e-4 * row.xyz().length())
        {
            return Err(
                "a perspective matrix must have its eye at the origin; put the eye's position in the camera",
            );
        } else if near.w >= 0.0 {
            return Err(
                "the projection's near plane must be ahead of the eye; check whether its depth is reversed",
            );
        } else {
            let rays = DMat3::from_cols(x.xyz(), y.xyz(), w.xyz())
                .transpose()
                .inverse();
            (
                rays,
                pixel * rays.y_axis.length() / rays.z_axis.length(),
                0.0,
            )
        };
        Ok(Self {
            eye,
            clip_from_eye,
            is_depth_reversed,
            is_mirrored: facing.dot(rays.z_axis) < 0.0,
            rays,
            pixel_angle,
            pixel_width,
            planes: [near, far, w + x, w - x, w + y, w - y],
            reach: f64::INFINITY,
        })
    }

    pub(crate) fn with_reach(self, reach: f64) -> Self {
        Self { reach, ..self }
    }

    pub(crate) fn is_parallel(&self) -> bool {
        self.pixel_width > 0.0
    }

    /// The unit vector through the picture's centre.
    pub(crate) fn ahead(&self) -> DVec3 {
        self.rays.z_axis.normalize()
    }

    pub(crate) fn eye_block(&self) -> I64Vec3 {
        self.eye.floor().as_i64vec3()
    }

    pub(crate) fn eye_chunk(&self) -> I64Vec3 {
        (self.eye_block() >> 5_u32).clamp(I64Vec3::splat(-REMOTE), I64Vec3::splat(REMOTE))
    }

    /// The full-detail chunk that all lines of sight come from.
    pub(crate) fn viewpoint(&self) -> I64Vec3 {
        match self.is_parallel() {
            true => -self.ahead().signum().as_i64vec3() * REMOTE,
            false => self.eye_chunk(),
        }
    }

    /// How far the corners of the near plane are from the eye. It is infinite if lines of sight do not meet there.
    pub(crate) fn clip_distance(&self) -> f64 {
        let near = self.planes[0];
        let distance = |[x, y]: [f64; 2]| {
            let ray = (self.rays * DVec3::new(x, y, 1.0)).normalize();
            -near.w / near.xyz().dot(ray).max(0.0)
        };
        let corners = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]];
        match self.is_parallel() {
            true => f64::INFINITY,
            false => corners.map(distance).into_iter().fold(0.0, f64::max),
        }
    }

    /// Whether any part of a box of blocks may be seen.
    pub(crate) fn sees(&self, [low, high]: [I64Vec3; 2]) -> bool {
        let (low, high) = (low.as_dvec3() - self.eye, high.as_dvec3() - self.eye);
        let is_within = |plane: &DVec4| {
            (plane.xyz() * low).max(plane.xyz() * high).element_sum() + plane.w >= 0.0
        };
        low.max(-high).max(DVec3::ZERO).length_squared() <= self.reach * self.reach
            && self.planes.iter().all(is_within)
    }
}
