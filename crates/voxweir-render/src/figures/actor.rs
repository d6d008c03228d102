//! Models that are placed in the world.

use glam::{Mat3, Quat, Vec3, Vec4};
use voxweir_light::Light;

use super::{ModelId, Pose};

/// A [`Model`](crate::Model) in the world, such as a creature, one of its limbs, or an item on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Actor {
    /// What it looks like.
    pub model: ModelId,
    /// Where the model's origin is, in blocks.
    pub position: [f64; 3],
    /// A quaternion, as x, y, z and w. It need not be normalised.
    pub rotation: [f32; 4],
    /// What the model is stretched by along its own axes, before it is rotated.
    pub scale: [f32; 3],
    /// In sRGB, what its texture is multiplied by.
    pub tint: [u8; 3],
    /// The world's light where it is, as `World::light` gives it.
    pub light: Light,
}

impl Actor {
    /// The model as it was made, under the open sky.
    pub const fn new(model: ModelId, position: [f64; 3]) -> Self {
        Self {
            model,
            position,
            rotation: [0.0, 0.0, 0.0, 1.0],
            scale: [1.0; 3],
            tint: [u8::MAX; 3],
            light: Light::OPEN_SKY,
        }
    }

    /// Turns the model's −z to where a [`Camera`](crate::Camera) with these angles looks.
    #[must_use]
    pub fn facing(self, yaw: f64, pitch: f64) -> Self {
        let [yaw, pitch] = [yaw, pitch].map(|degrees| degrees.to_radians() as f32);
        let rotation = (Quat::from_rotation_y(-yaw) * Quat::from_rotation_x(pitch)).into();
        Self { rotation, ..self }
    }

    /// Sets the [`light`](Self::light).
    #[must_use]
    pub const fn with_light(self, light: Light) -> Self {
        Self { light, ..self }
    }

    pub(super) fn pose(&self) -> Option<Pose> {
        let rotation = Quat::from_vec4(Vec4::from(self.rotation).try_normalize()?);
        Vec3::from(self.scale)
            .cmpgt(Vec3::ZERO)
            .all()
            .then_some(Pose {
                position: self.position.into(),
                axes: Mat3::from_quat(rotation) * Mat3::from_diagonal(self.scale.into()),
                colour: self.tint,
                light: self.light,
            })
    }
}
