//! What one frame shows.

use voxweir_voxel::{BlockId, COORDINATE_LIMIT};

use crate::lens::Lens;
use crate::{Camera, Projection, RenderError, Scenery};

/// How far from overhead the sun is at noon, in degrees. `POLE` in shaders/daylight.wgsl agrees.
const SUN_TILT: f64 = 43.0;

/// What is seen where there are no blocks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Backdrop {
    /// Sun, sky and clouds.
    Sky {
        /// The distance in blocks at which fog hides everything. With `None` there is no fog.
        fog_distance: Option<f64>,
    },
    /// Exactly this sRGB colour. Blocks are lit, shadowed and occluded, and nothing more: there is no fog,
    /// grain, reflection or antialiasing.
    Flat([u8; 3]),
}

/// What one frame shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// Where it is seen from.
    pub camera: Camera,
    /// How it is flattened into a picture. The default is the camera's own perspective.
    pub projection: Projection,
    /// What lies behind the blocks.
    pub backdrop: Backdrop,
    /// The time that moves the waves, the clouds and animated textures.
    pub seconds: f64,
    /// The time of day in hours, which is 9 by default. The sun rises towards +x at 6, stands towards +z at 12,
    /// and sets at 18. Any finite value is taken modulo 24.
    pub hour: f64,
    /// The block that the eye is in. Under a sky, a translucent one tints the view.
    pub eye_block: BlockId,
    /// Whether to leave out the chunks that are closed off from the eye, such as caves beneath it.
    /// It is on by default, and does not change the picture. See [`voxweir_mesh::CaveCuller`].
    pub cull_caves: bool,
    /// Whether to leave out the chunks that nearer ones hide, such as those behind a hill. It is on by default, and
    /// does not change the picture. The device first draws the depth of the nearest chunks to find them.
    pub cull_occluded: bool,
    /// Whether the sun and the moon cast shadows. They do by default.
    pub shadows: bool,
    /// How far ahead shadows reach, in blocks, unless the fog is nearer. The default, `None`, is 8,192, or 2,048 on
    /// a device that is a CPU. A longer reach takes more cascades, up to six, and then coarser ones.
    pub shadow_distance: Option<f64>,
    /// How bright a face is that no [light](voxweir_mesh::QuadMesh::light) reaches, as a share of one under the
    /// open sky. The default of 0.3 keeps a cave readable, and 0 makes it black.
    pub unlit_brightness: f32,
    /// The distance in blocks by which light and shade have faded to the open sky. Coarse chunks have no light,
    /// so set it to the viewer's detail distance if there are any, and a change of level does not show. The
    /// default is infinite.
    pub light_distance: f64,
}

impl View {
    /// A view from the air in the morning, under a sky with no fog.
    pub const fn new(camera: Camera) -> Self {
        Self {
            camera,
            projection: Projection::Perspective,
            backdrop: Backdrop::Sky { fog_distance: None },
            seconds: 0.0,
            hour: 9.0,
            eye_block: BlockId::AIR,
            cull_caves: true,
            cull_occluded: true,
            shadows: true,
            shadow_distance: None,
            unlit_brightness: 0.3,
            light_distance: f64::INFINITY,
        }
    }

    /// The unit vector towards the sun, which points down at night. The moon is opposite.
    pub fn sun(&self) -> [f64; 3] {
        let (rise, east) = (15.0 * (self.hour % 24.0 - 6.0)).to_radians().sin_cos();
        let (south, up) = SUN_TILT.to_radians().sin_cos();
        [east, rise * up, rise * south]
    }

    /// The matrices, the fog and the light of this view in a picture of this size, for drawing other things to match.
    ///
    /// # Errors
    /// If the view is invalid.
    pub fn scenery(&self, size: [u32; 2]) -> Result<Scenery, RenderError> {
        Ok(Scenery::new(self, &self.lens(size)?, size))
    }

    /// It checks the view first.
    pub(crate) fn lens(&self, size: [u32; 2]) -> Result<Lens, RenderError> {
        self.check()?;
        let clip_from_eye = self.projection.clip_from_eye(&self.camera, size);
        let (eye, reach) = (self.camera.position.into(), self.fog_distance());
        Lens::new(
            eye,
            clip_from_eye,
            self.projection.is_depth_reversed(),
            size,
        )
        .map(|lens| lens.with_reach(reach.unwrap_or(f64::INFINITY)))
        .map_err(RenderError::InvalidView)
    }

    fn check(&self) -> Result<(), RenderError> {
        let Camera {
            position,
            yaw,
            pitch,
            field_of_view,
        } = self.camera;
        // Framing the widest world puts the eye well outside it.
        let farthest = 64.0 * f64::from(COORDINATE_LIMIT);
        let problem = if !position.iter().all(|c| c.abs() <= farthest) {
            "the camera's coordinates must be numbers within 2^36 of zero"
        } else if ![yaw, pitch, self.seconds, self.hour]
            .into_iter()
            .all(f64::is_finite)
        {
            "the yaw, the pitch and the time must be finite"
        } else if !(0.01..=179.0).contains(&field_of_view) {
            "the field of view must be from 0.01 to 179 degrees"
        } else if self
            .fog_distance()
            .is_some_and(|blocks| blocks.is_nan() || blocks < 0.0)
        {
            "the fog's distance must be zero or more"
        } else if !(0.0..=1.0).contains(&self.unlit_brightness) {
            "the brightness of unlit faces must be from 0 to 1"
        } else if self.light_distance.is_nan() || self.light_distance < 0.0 {
            "the light's distance must be zero or more"
        } else if (self.shadow_distance).is_some_and(|blocks| blocks.is_nan() || blocks < 0.0) {
            "the shadows' distance must be zero or more"
        } else if let Projection::Orthographic { height, depth } = self.projection
            && ![height, depth].iter().all(|it| (1e-3..=1e12).contains(it))
        {
            "an orthographic view's height and depth must be from 0.001 to 10^12 blocks"
        } else {
            return Ok(());
        };
        Err(RenderError::InvalidView(problem))
    }

    pub(crate) fn fog_distance(&self) -> Option<f64> {
        match self.backdrop {
            Backdrop::Sky { fog_distance } => fog_distance,
            Backdrop::Flat(_) => None,
        }
    }
}
