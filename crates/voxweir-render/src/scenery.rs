//! What a caller needs to draw things that match the voxels.

use glam::{DMat4, DVec3, vec3};

use crate::View;
use crate::daylight::{Daylight, smoothstep};
use crate::lens::Lens;

/// The matrices, the fog and the light of a view, from [`View::scenery`].
///
/// Matrices are in columns. They take points that are [relative](Self::relative) to the eye, which keeps a picture
/// steady far from the origin. To match a block under the open sky, multiply an sRGB colour by the square root of
/// `ambient + direct * max(dot(normal, light_direction), 0)`, and then apply the [fog](Self::fog_shares).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scenery {
    /// The eye, in blocks.
    pub eye: [f64; 3],
    /// The rotation into a space that has x to the right and y up, and looks along −z. With a
    /// [matrix](crate::Projection::Matrix) of your own, it is the identity.
    pub view_from_eye: [[f32; 4]; 4],
    /// The projection from there into Vulkan's clip space.
    pub clip_from_view: [[f32; 4]; 4],
    /// Both in one.
    pub clip_from_eye: [[f32; 4]; 4],
    /// Whether a greater depth is nearer.
    pub is_depth_reversed: bool,
    /// The unit vector towards the sun by day, and towards the moon by night.
    pub light_direction: [f32; 3],
    /// The light from there, which is linear.
    pub direct: [f32; 3],
    /// The sky's light on an upright face, which is linear too.
    pub ambient: [f32; 3],
    /// The distance in blocks at which fog hides everything, if there is any.
    pub fog_distance: Option<f32>,
    /// In sRGB, the colour that distant things are first tinged with.
    pub haze_colour: [f32; 3],
    /// In sRGB, the sky's colour at the horizon, which they then fade to.
    pub fog_colour: [f32; 3],
}

impl Scenery {
    pub(crate) fn new(view: &View, lens: &Lens, size: [u32; 2]) -> Self {
        let narrow = |matrix: DMat4| matrix.as_mat4().to_cols_array_2d();
        let daylight = Daylight::of(view);
        Self {
            eye: view.camera.position,
            view_from_eye: narrow(view.projection.view_from_eye(&view.camera)),
            clip_from_view: narrow(view.projection.clip_from_view(&view.camera, size)),
            clip_from_eye: narrow(lens.clip_from_eye),
            is_depth_reversed: lens.is_depth_reversed,
            light_direction: daylight.source.as_vec3().into(),
            direct: (daylight.direct * 0.8).into(),
            ambient: (daylight.skylight * vec3(0.385, 0.425, 0.51)).into(),
            fog_distance: view.fog_distance().map(|blocks| blocks.max(1.0) as f32),
            haze_colour: daylight.haze.into(),
            fog_colour: daylight.horizon().into(),
        }
    }

    /// A position in the world, as the matrices take it.
    pub fn relative(&self, position: [f64; 3]) -> [f32; 3] {
        (DVec3::from(position) - DVec3::from(self.eye))
            .as_vec3()
            .into()
    }

    /// For a thing this many blocks away: the share of `haze_colour` to mix into it, and then the share of
    /// `fog_colour` to mix into that.
    pub fn fog_shares(&self, range: f32) -> [f32; 2] {
        self.fog_distance.map_or([0.0; 2], |distance| {
            let haze = 0.8 * range / (range + 0.2 * distance + 1800.0);
            [haze, smoothstep(0.65, 0.98, range / distance)]
        })
    }
}
