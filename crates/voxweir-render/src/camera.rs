//! Where the eye is, and where it looks.

use glam::DVec3;
use voxweir_voxel::BlockBox;

/// How much of a picture's width or height a framed box takes.
const FRAMED_SHARE: f64 = 0.96;

/// A perspective camera with no roll. Angles are in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The eye, in blocks.
    pub position: [f64; 3],
    /// 0 looks along −z, and 90 along +x.
    pub yaw: f64,
    /// Positive looks up.
    pub pitch: f64,
    /// The angle from the picture's bottom to its top.
    pub field_of_view: f64,
}

impl Camera {
    /// A camera whose field of view is 60°.
    pub const fn new(position: [f64; 3], yaw: f64, pitch: f64) -> Self {
        Self {
            position,
            yaw,
            pitch,
            field_of_view: 60.0,
        }
    }

    /// A camera that looks down at a box from its sunlit side, from just far enough to see all of
    /// it in a picture of this size.
    pub fn framing(blocks: BlockBox, size: [u32; 2]) -> Self {
        Self::framing_from(-35.0, blocks, size)
    }

    /// The same as [`framing`](Self::framing), with this [`yaw`](Self::yaw).
    pub fn framing_from(yaw: f64, blocks: BlockBox, size: [u32; 2]) -> Self {
        let camera = Self::new([0.0; 3], yaw, -28.0);
        let half = DVec3::from(blocks.size().map(|length| length as f64)) / 2.0;
        let centre = DVec3::from(blocks.min().to_array().map(f64::from)) + half;
        let forward = DVec3::from(camera.forward());
        let tangents = camera
            .half_tangents(size)
            .map(|tangent| tangent * FRAMED_SHARE);
        let (mut distance, mut shift) = (0.0, DVec3::ZERO);
        for (side, tangent) in [camera.right(), camera.up()]
            .map(DVec3::from)
            .into_iter()
            .zip(tangents)
        {
            // Each side of the frustum must clear the corner that reaches furthest through it. Near
            // corners reach further, so the eye moves sideways until opposite sides are as close.
            let [ahead, behind] =
                [side, -side].map(|side| (side / tangent - forward).abs().dot(half));
            distance = f64::max(distance, (ahead + behind) / 2.0);
            shift += side * tangent * (ahead - behind) / 2.0;
        }
        Self {
            position: (centre + shift - forward * distance).into(),
            ..camera
        }
    }

    /// The unit vector through the picture's centre.
    pub fn forward(&self) -> [f64; 3] {
        let (yaw, pitch) = (self.yaw.to_radians(), self.pitch.to_radians());
        [
            yaw.sin() * pitch.cos(),
            pitch.sin(),
            -yaw.cos() * pitch.cos(),
        ]
    }

    /// The unit vector towards the picture's right. It is always level.
    pub fn right(&self) -> [f64; 3] {
        let yaw = self.yaw.to_radians();
        [yaw.cos(), 0.0, yaw.sin()]
    }

    /// The unit vector towards the picture's top.
    pub fn up(&self) -> [f64; 3] {
        DVec3::from(self.right())
            .cross(self.forward().into())
            .into()
    }

    /// The unit vector through the centre of a pixel, counted from the top left of a picture.
    pub fn ray_through(&self, pixel: [u32; 2], size: [u32; 2]) -> [f64; 3] {
        let tangents = self.half_tangents(size);
        let [x, y] = [0, 1].map(|axis| {
            ((f64::from(pixel[axis]) + 0.5) / f64::from(size[axis]) * 2.0 - 1.0) * tangents[axis]
        });
        let across = DVec3::from(self.right()) * x - DVec3::from(self.up()) * y;
        (DVec3::from(self.forward()) + across).normalize().into()
    }

    /// The tangents of half the horizontal and half the vertical field of view.
    pub(crate) fn half_tangents(&self, size: [u32; 2]) -> [f64; 2] {
        let [width, height] = size.map(|pixels| f64::from(pixels.max(1)));
        let vertical = (self.field_of_view / 2.0).to_radians().tan();
        [vertical * width / height, vertical]
    }
}
