//! The uniforms that describe a view to the shaders. They mirror shaders/frame.wgsl, which explains the fields.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3};

use super::pages::PagePlan;
use crate::cascades::{Cascade, MOST_CASCADES};
use crate::daylight::Daylight;
use crate::lens::Lens;
use crate::{PassTarget, View};

/// The waves and clouds repeat after this long.
const CYCLE_SECONDS: f64 = 14_400.0;

/// A vector, and the number that shares its sixteen bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Row([f32; 3], f32);

impl Row {
    fn of(vector: DVec3, number: f64) -> Self {
        Self(vector.as_vec3().into(), number as f32)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FrameConstants {
    clip_from_eye: [f32; 16],
    rays: [Row; 3],
    eye_fraction: Row,
    eye_block: [i32; 3],
    phase: f32,
    liquid: [f32; 4],
    millis: u32,
    most_taps: f32,
    least_alpha: f32,
    unlit_brightness: f32,
    pages: [u32; 3],
    inverse_light_distance: f32,
    daylight: [Row; 6],
    shadows: ShadowConstants,
    pub(super) culling: CullingConstants,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ShadowConstants {
    right: [f32; 3],
    cascade_count: u32,
    down: Row,
    up: Row,
    cascades: [Row; MOST_CASCADES],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct CullingConstants {
    planes: [[f32; 4]; 6],
    eye_chunk: [i32; 3],
    reach: f32,
    /// The full-detail chunk that lines of sight come from.
    pub(super) viewpoint: [i32; 3],
    /// How many there are in the tables, shown or not.
    pub(super) meshes: u32,
    /// Where each layer's draws start.
    pub(super) first_draws: [u32; 3],
    /// 1 if a draw can name its instance.
    pub(super) has_first_instance: u32,
    pub(super) cave_octants: u32,
    /// How many of these the survey has. The notes follow the roots, which start at the word `first_root`.
    pub(super) roots: u32,
    pub(super) notes: u32,
    pub(super) first_root: u32,
    /// Of the occluders' picture, in pixels. With no such picture a tile has no side.
    pub(super) size: [u32; 2],
    pub(super) tile_side: u32,
    pub(super) tiles_across: u32,
}

impl FrameConstants {
    /// All that a pass needs to draw depth alone. Time stands still in it.
    pub(super) fn new(lens: &Lens, pages: &PagePlan) -> Self {
        let mut constants = Self {
            clip_from_eye: lens.clip_from_eye.as_mat4().to_cols_array(),
            rays: [
                Row::of(lens.rays.x_axis, lens.pixel_angle),
                Row::of(lens.rays.y_axis, lens.pixel_width),
                Row::of(lens.rays.z_axis, f64::from(!lens.is_depth_reversed)),
            ],
            eye_fraction: Row::of(lens.eye - lens.eye.floor(), lens.reach.max(1.0).recip()),
            eye_block: lens.eye_block().as_ivec3().into(),
            most_taps: 1.0,
            pages: pages.for_shaders(),
            ..Self::zeroed()
        };
        constants.culling = CullingConstants {
            planes: lens.planes.map(|plane| plane.as_vec4().into()),
            eye_chunk: lens.eye_chunk().as_ivec3().into(),
            reach: lens.reach.min(1e30) as f32,
            viewpoint: lens.viewpoint().as_ivec3().into(),
            ..CullingConstants::zeroed()
        };
        constants
    }

    /// `eye_colour` is the colour of what fills the block that the eye is in.
    pub(super) fn with_look(self, view: &View, target: &PassTarget, eye_colour: [u8; 4]) -> Self {
        let [red, green, blue, _] = eye_colour.map(|channel| f32::from(channel) / 255.0);
        let is_submerged = (1..u8::MAX).contains(&eye_colour[3]);
        let light = Daylight::of(view);
        let row = |vector: Vec3, number| Row(vector.into(), number);
        Self {
            phase: (view.seconds / CYCLE_SECONDS).rem_euclid(1.0) as f32,
            liquid: [red, green, blue, f32::from(is_submerged)],
            millis: (view.seconds * 1000.0).round() as i64 as u32,
            most_taps: if target.is_antialiased() { 8.0 } else { 2.0 },
            least_alpha: if target.is_antialiased() { 0.1 } else { 0.5 },
            unlit_brightness: view.unlit_brightness,
            inverse_light_distance: view.light_distance.max(1.0).recip() as f32,
            daylight: [
                row(light.sun.as_vec3(), light.day),
                row(light.source.as_vec3(), light.dusk),
                row(light.direct, light.glint),
                row(light.skylight, 0.0),
                row(light.sky_tint, 0.0),
                row(light.haze, 0.0),
            ],
            ..self
        }
    }

    /// The cascades share their axes and their reach, and each map is `side` texels wide.
    pub(super) fn with_shadows(mut self, eye: DVec3, cascades: &[Cascade], side: u32) -> Self {
        if let Some(Cascade { axes, reach, .. }) = cascades.first() {
            let shadows = &mut self.shadows;
            shadows.right = axes.row(0).as_vec3().into();
            shadows.cascade_count = cascades.len() as u32;
            shadows.down = Row::of(axes.row(1), 2.0 / f64::from(side));
            shadows.up = Row::of(axes.row(2), *reach);
            for (row, cascade) in shadows.cascades.iter_mut().zip(cascades) {
                *row = Row::of(cascade.centre - *axes * eye, cascade.radius);
            }
        }
        self
    }
}
