//! Plain boxes.

use glam::{Mat3, Vec3};
use voxweir_light::Light;

use super::Pose;

/// An opaque, axis-aligned box of one colour.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlainBox {
    /// The lowest corner, in blocks.
    pub min: [f64; 3],
    /// The length along each axis, in blocks.
    pub size: [f32; 3],
    /// In sRGB.
    pub colour: [u8; 3],
    /// The world's light where it is. The default is the open sky.
    pub light: Light,
}

impl PlainBox {
    /// A box with its lowest corner at `min`.
    pub const fn new(min: [f64; 3], size: [f32; 3], colour: [u8; 3]) -> Self {
        Self {
            min,
            size,
            colour,
            light: Light::OPEN_SKY,
        }
    }

    pub(super) fn pose(&self) -> Option<Pose> {
        Vec3::from(self.size)
            .cmpgt(Vec3::ZERO)
            .all()
            .then_some(Pose {
                position: self.min.into(),
                axes: Mat3::from_diagonal(self.size.into()),
                colour: self.colour,
                light: self.light,
            })
    }
}
