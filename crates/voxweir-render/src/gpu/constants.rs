//! The push constants that describe a frame to the shaders.

use bytemuck::{Pod, Zeroable};

use crate::View;

/// The waves and clouds repeat after this long.
const CYCLE_SECONDS: f64 = 14_400.0;

/// Mirrors `Frame` in shaders/frame.wgsl, which explains the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct FrameConstants {
    right: [f32; 3],
    focal_x: f32,
    up: [f32; 3],
    focal_y: f32,
    forward: [f32; 3],
    pixel_angle: f32,
    eye_fraction: [f32; 3],
    inverse_fog_distance: f32,
    eye_block: [i32; 3],
    phase: f32,
    liquid: [f32; 4],
    millis: u32,
    most_taps: f32,
    least_alpha: f32,
    unlit_brightness: f32,
    sun: [f32; 3],
    inverse_light_distance: f32,
}

const _: () = assert!(
    size_of::<FrameConstants>() <= 128,
    "Vulkan guarantees no more"
);

impl FrameConstants {
    /// `eye_colour` is the colour of what fills the block that the eye is in.
    pub(crate) fn new(
        view: &View,
        size: [u32; 2],
        eye_colour: [u8; 4],
        is_antialiased: bool,
    ) -> Self {
        let camera = &view.camera;
        let narrow = |vector: [f64; 3]| vector.map(|c| c as f32);
        let [across, above] = camera.half_tangents(size);
        let [red, green, blue, _] = eye_colour.map(|channel| f32::from(channel) / 255.0);
        let is_submerged = (1..u8::MAX).contains(&eye_colour[3]);
        Self {
            right: narrow(camera.right()),
            focal_x: across.recip() as f32,
            up: narrow(camera.up()),
            focal_y: above.recip() as f32,
            forward: narrow(camera.forward()),
            pixel_angle: (2.0 * above / f64::from(size[1])) as f32,
            eye_fraction: narrow(camera.position.map(|c| c - c.floor())),
            inverse_fog_distance: view
                .fog_distance()
                .map_or(0.0, |blocks| blocks.max(1.0).recip() as f32),
            eye_block: camera.block().map(|c| c as i32),
            phase: (view.seconds / CYCLE_SECONDS).rem_euclid(1.0) as f32,
            liquid: [red, green, blue, f32::from(is_submerged)],
            millis: (view.seconds * 1000.0).round() as i64 as u32,
            most_taps: if is_antialiased { 8.0 } else { 2.0 },
            least_alpha: if is_antialiased { 0.1 } else { 0.5 },
            unlit_brightness: view.unlit_brightness,
            sun: narrow(view.sun()),
            inverse_light_distance: view.light_distance.max(1.0).recip() as f32,
        }
    }
}
