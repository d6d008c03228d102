//! How a view is flattened into a picture.

use glam::{DMat3, DMat4, DVec3, DVec4, Mat4};

use crate::Camera;

/// A perspective view draws nothing nearer than this many blocks.
const NEAR_PLANE: f64 = 0.03125;

/// How a [`View`](crate::View) is flattened into a picture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// With the camera's field of view. Depth is reversed: it is 1 at 1/32 of a block, and 0 at infinity.
    #[default]
    Perspective,
    /// Along parallel lines, in the camera's direction. Depth is reversed: it is 1 at the camera, and 0 at `depth`.
    Orthographic {
        /// The picture's height, in blocks.
        height: f64,
        /// How far ahead of the camera it sees, in blocks.
        depth: f64,
    },
    /// Your own perspective or orthographic matrix. It may roll, mirror, jitter or have a slanted near plane. Of the
    /// camera, only the position then counts.
    Matrix {
        /// The columns of the matrix that takes a point to Vulkan's clip space, where y points down and depth runs
        /// from 0 to 1. The point is in blocks **from the camera's position**, along the world's axes. So this is
        /// your projection times your view's rotation, with no translation.
        clip_from_eye: [[f32; 4]; 4],
        /// Whether a greater depth is nearer. The depth buffer is then cleared to 0, and otherwise to 1.
        is_depth_reversed: bool,
    },
}

impl Projection {
    pub(crate) fn is_depth_reversed(self) -> bool {
        !matches!(
            self,
            Self::Matrix {
                is_depth_reversed: false,
                ..
            }
        )
    }

    pub(crate) fn clip_from_eye(self, camera: &Camera, size: [u32; 2]) -> DMat4 {
        self.clip_from_view(camera, size) * self.view_from_eye(camera)
    }

    /// View space has x to the right and y up, and looks along −z.
    pub(crate) fn view_from_eye(self, camera: &Camera) -> DMat4 {
        if let Self::Matrix { .. } = self {
            return DMat4::IDENTITY;
        }
        let [right, up, forward] = [camera.right(), camera.up(), camera.forward()].map(DVec3::from);
        DMat4::from_mat3(DMat3::from_cols(right, up, -forward).transpose())
    }

    pub(crate) fn clip_from_view(self, camera: &Camera, size: [u32; 2]) -> DMat4 {
        let [across, above] = camera.half_tangents(size);
        let (x, y) = (DVec4::X / across, -DVec4::Y / above);
        match self {
            Self::Perspective => DMat4::from_cols(x, y, -DVec4::W, DVec4::Z * NEAR_PLANE),
            Self::Orthographic { height, depth } => {
                let scale = 2.0 * above / height;
                DMat4::from_cols(x * scale, y * scale, DVec4::Z / depth, DVec4::Z + DVec4::W)
            }
            Self::Matrix { clip_from_eye, .. } => {
                Mat4::from_cols_array_2d(&clip_from_eye).as_dmat4()
            }
        }
    }
}
