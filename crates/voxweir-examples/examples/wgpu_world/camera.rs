//! Where the picture is taken from.

use glam::camera::rh::{proj, view};
use glam::{DVec3, Mat4, Vec3};

pub(crate) const PICTURE_SIZE: [u32; 2] = [768, 432];

pub(crate) struct Camera {
    /// In blocks. An `f32` would lose whole blocks far from zero.
    pub(crate) eye: DVec3,
    pub(crate) forward: Vec3,
}

impl Camera {
    /// From positions relative to the eye, to wgpu's clip space with the depth reversed.
    pub(crate) fn clip_from_relative(&self) -> Mat4 {
        let [width, height] = PICTURE_SIZE.map(|side| side as f32);
        proj::directx::perspective_infinite_reverse(1.0, width / height, 0.5)
            * view::look_to_mat4(Vec3::ZERO, self.forward.normalize(), Vec3::Y)
    }

    /// The direction through the middle of a pixel, counted from the top left.
    pub(crate) fn direction_through(&self, pixel: [u32; 2]) -> DVec3 {
        let [x, y] = [0, 1].map(|i| (pixel[i] as f32 + 0.5) / PICTURE_SIZE[i] as f32 * 2.0 - 1.0);
        let relative_from_clip = self.clip_from_relative().inverse();
        let point = relative_from_clip.project_point3(Vec3::new(x, -y, 1.0));
        point.as_dvec3()
    }
}
