//! What the sun, the moon and the sky give at a time of day.

use glam::{DVec3, Vec3, vec3};

use crate::View;

/// The sun still lights a face this far below the horizon, and the moon takes over from there.
const LAST_SUN: f32 = -0.04;

pub(crate) struct Daylight {
    /// The unit vector towards the sun. The moon is opposite.
    pub(crate) sun: DVec3,
    /// From 0 at night to 1 once the sun is well up.
    pub(crate) day: f32,
    /// 1 while the sun is at the horizon.
    pub(crate) dusk: f32,
    /// The unit vector towards whichever of the two shines.
    pub(crate) source: DVec3,
    /// Its light, which is linear.
    pub(crate) direct: Vec3,
    /// How strongly water mirrors it.
    pub(crate) glint: f32,
    /// What the light of the day's sky is multiplied by, which is linear too.
    pub(crate) skylight: Vec3,
    /// What the colours of the day's sky are multiplied by.
    pub(crate) sky_tint: Vec3,
    /// The colour that thin air scatters between the eye and distant ground.
    pub(crate) haze: Vec3,
}

impl Daylight {
    pub(crate) fn of(view: &View) -> Self {
        let sun = DVec3::from(view.sun());
        let height = sun.y as f32;
        let day = smoothstep(-0.2, 0.22, height);
        let dusk = 1.0 - smoothstep(0.04, if height > 0.0 { 0.36 } else { 0.24 }, height.abs());
        let (source, direct, glint) = if height > LAST_SUN {
            // A sun that is high would bleach the ground.
            let strength =
                smoothstep(LAST_SUN, 0.08, height) * (1.0 - 0.25 * smoothstep(0.52, 0.74, height));
            let colour = vec3(0.92, 0.76, 0.48).lerp(vec3(1.0, 0.4, 0.12), dusk);
            (sun, colour * strength, smoothstep(0.0, 0.05, height))
        } else {
            let strength = smoothstep(-LAST_SUN, 0.3, -height);
            (-sun, vec3(0.04, 0.052, 0.09) * strength, 0.4 * strength)
        };
        let sky_tint = vec3(0.085, 0.1, 0.17).lerp(Vec3::ONE, day);
        Self {
            sun,
            day,
            dusk,
            source,
            direct,
            glint,
            skylight: vec3(0.06, 0.075, 0.15)
                .lerp(Vec3::ONE.lerp(vec3(0.8, 0.6, 0.58), dusk), day * day),
            sky_tint,
            haze: vec3(0.56, 0.69, 0.88) * sky_tint * Vec3::ONE.lerp(vec3(1.2, 0.85, 0.75), dusk),
        }
    }

    /// What `clear_sky` in shaders/sky.wgsl gives at the horizon, at a right angle to the sun.
    pub(crate) fn horizon(&self) -> Vec3 {
        let ember = vec3(0.64, 0.44, 0.45) * (0.45 + 0.55 * self.day);
        (vec3(0.727, 0.826, 0.934) * self.sky_tint).lerp(ember, 0.656 * self.dusk)
    }
}

pub(crate) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
