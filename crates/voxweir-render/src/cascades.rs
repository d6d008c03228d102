//! Where the shadow maps lie.
//!
//! Each cascade is a square that looks along the light, with a radius that does not depend on where the camera is
//! or looks. Its centre moves in whole texels, counted from the world's origin in 64 bits. So a block falls on the
//! same texels in every frame, however far out it is, and shadows do not crawl.

use glam::{DMat3, DMat4, DVec3, DVec4};

use crate::View;
use crate::daylight::Daylight;
use crate::lens::Lens;

/// As in `Shadows` of shaders/frame.wgsl.
pub(crate) const MOST_CASCADES: usize = 6;

/// A map reaches this many radii past its centre, away from the light. shaders/shadows.wgsl agrees.
const BEHIND: f64 = 2.0;

/// The finest cascade's radius in blocks, and the most by which the next should be wider.
const FINEST_RADIUS: f64 = 12.0;
const WIDEST_STEP: f64 = 5.0;

/// A centre is this many radii ahead of the eye, and a cascade serves this many radii ahead of it.
const LEAD: f64 = 0.6;
const SERVED: f64 = 1.4;

/// A centre moves in steps of this share of the radius, so that most frames can keep the last one's map.
const STRIDE: f64 = 1.0 / 16.0;

/// The sun moves the shadows in this many steps an hour, since each step puts every block on other texels.
const STEPS_AN_HOUR: f64 = 240.0;

/// One shadow map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cascade {
    /// Its rows are the map's right, its down, and the direction to the light.
    pub(crate) axes: DMat3,
    /// Along those axes, in blocks from the world's origin.
    pub(crate) centre: DVec3,
    pub(crate) radius: f64,
    /// How far from the centre towards the light a block can cast a shadow.
    pub(crate) reach: f64,
}

impl Cascade {
    /// From fine to coarse. There are none if nothing casts a shadow.
    pub(crate) fn all_for(view: &View, lens: &Lens, is_software: bool) -> Vec<Self> {
        let hour = (view.hour % 24.0 * STEPS_AN_HOUR).round() / STEPS_AN_HOUR;
        let light = Daylight::of(&View { hour, ..*view }).source;
        let usual = if is_software { 2048.0 } else { 8192.0 };
        let distance = view.shadow_distance.unwrap_or(usual).min(lens.reach);
        if !view.shadows || distance == 0.0 {
            return Vec::new();
        }
        // The fog moves while a view loads, and the texels should seldom follow.
        let distance = distance.clamp(32.0, 2_f64.powi(20)).log2().ceil().exp2();
        let span = distance / SERVED / FINEST_RADIUS;
        let steps = (span.log(WIDEST_STEP).ceil() as usize).min(MOST_CASCADES - 1);
        // The shadows of upright edges then run along the columns of texels. The light is never overhead.
        let right = DVec3::Y.cross(light).normalize();
        let axes = DMat3::from_cols(right, right.cross(light), light).transpose();
        let cascade = |step| {
            let radius = FINEST_RADIUS * span.powf(step as f64 / steps as f64);
            let (centre, stride) = (lens.eye + lens.ahead() * (LEAD * radius), STRIDE * radius);
            Self {
                axes,
                centre: (axes * centre / stride).round() * stride,
                radius,
                // What is far may still shade what is near.
                reach: distance.max(usual),
            }
        };
        (0..=steps).map(cascade).collect()
    }

    /// The width of each map, for a picture of this size. A centre's stride is a whole number of its texels.
    pub(crate) fn side_for([_, height]: [u32; 2], is_software: bool) -> u32 {
        let least = if is_software { 512 } else { 2048 };
        (height.min(4096) * 3 / 2)
            .next_power_of_two()
            .clamp(least, 4096)
    }

    /// It does not depend on the camera, so the same cascade always has the same map.
    pub(crate) fn lens(&self, side: u32) -> Lens {
        let (behind, row) = (BEHIND * self.radius, |index| self.axes.row(index));
        let rows = DMat4::from_cols(
            (row(0) / self.radius).extend(0.0),
            (row(1) / self.radius).extend(0.0),
            row(2).extend(behind) / (behind + self.reach),
            DVec4::W,
        );
        Lens::new(
            self.axes.transpose() * self.centre,
            rows.transpose(),
            true,
            [side; 2],
        )
        .expect("the axes are at right angles, and the radius is not zero")
    }
}
