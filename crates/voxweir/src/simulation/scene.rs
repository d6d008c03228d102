//! What a simulation starts from.

use voxweir_render::Camera;
use voxweir_voxel::{BlockPos, BlockRegistry, COORDINATE_LIMIT, Extent};

use super::physics::{self, Body, Surroundings};

/// How far over a bounded world the bodies start, in blocks.
const DROP_HEIGHT: i32 = 8;
/// How far under a bounded world they are removed.
const ABYSS_DEPTH: i32 = 256;
/// In an unbounded world, they start this far in front of the camera, and further by its height
/// above the sea, so that they land in view.
const CAMERA_GAP: f64 = 24.0;
const MOST_HEIGHT_ALLOWED_FOR: f64 = 128.0;

pub(crate) struct Scene {
    pub(super) bodies: Vec<Body>,
    pub(super) surroundings: Surroundings,
}

impl Scene {
    /// A cloud of bodies over the middle of a bounded world, or else in front of the camera.
    pub(crate) fn new(count: u32, extent: Extent, camera: Camera, blocks: &BlockRegistry) -> Self {
        let width = physics::cloud_width(count);
        let height = camera.position[1].clamp(0.0, MOST_HEIGHT_ALLOWED_FOR);
        let reach = CAMERA_GAP + height + f64::from(width);
        let level = Camera::new(camera.position, camera.yaw, 0.0).forward();
        let ahead =
            [0, 1, 2].map(|axis| (camera.position[axis] + level[axis] * reach).round() as i32);
        let (base, bottom) = match extent {
            Extent::Bounded(bounds) => {
                let (min, max) = (bounds.min(), bounds.max());
                let [x, z] = [min.x.midpoint(max.x), min.z.midpoint(max.z)];
                ([x, max.y + DROP_HEIGHT, z], Some(min.y))
            }
            Extent::Empty => (ahead, Some(ahead[1])),
            Extent::Unbounded => (ahead, None),
        };
        let limit = COORDINATE_LIMIT - width - 64;
        Self {
            bodies: physics::cloud(count, BlockPos::from(base.map(|c| c.clamp(-limit, limit)))),
            surroundings: Surroundings {
                water: blocks.find("water"),
                abyss: bottom.map(|y| y.saturating_sub(ABYSS_DEPTH)),
            },
        }
    }
}
