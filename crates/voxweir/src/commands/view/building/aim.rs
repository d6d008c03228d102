//! What the pointer is over, and where something would go that is placed there.

use voxweir_voxel::{BlockPos, Face, Matter, Ray, RayCast, RayHit};

use super::Refusal;
use crate::source::AppWorld;

/// How far the pointer reaches, in blocks.
const REACH: f64 = 1024.0;

/// Where a block goes when the pointer is over nothing, so that an empty world can be started.
const MID_AIR: f64 = 8.0;

/// A line of sight from the camera.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    pub(crate) origin: [f64; 3],
    /// Of length 1.
    pub(crate) direction: [f64; 3],
}

/// An empty block to build in.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub(super) position: BlockPos,
    /// The face that it lies against.
    pub(super) against: Face,
}

impl Aim {
    /// The first solid block in sight. The pointer reaches through water, and not through glass.
    pub(super) fn target(self, world: &AppWorld) -> Result<Option<RayHit>, Refusal> {
        let ray = Ray::new(self.origin, self.direction).ok_or("the camera is outside the world")?;
        let is_solid = |block| Matter::of(world.blocks(), block) == Matter::Solid;
        match world.cast_ray(ray, REACH, is_solid) {
            RayCast::Hit(hit) => Ok(Some(hit)),
            RayCast::Miss => Ok(None),
            RayCast::Unknown(_) => Err("that is not loaded at full detail; fly closer".into()),
        }
    }

    /// Beside the target, or else in mid-air, far enough off for something of this radius.
    pub(super) fn spot(self, target: Option<RayHit>, radius: f64) -> Result<Spot, Refusal> {
        let Some(hit) = target else {
            let along = |axis: usize| self.origin[axis] + self.direction[axis] * (MID_AIR + radius);
            return Ok(Spot {
                position: BlockPos::containing([0, 1, 2].map(along)),
                against: Face::PosY,
            });
        };
        let against = hit.face.ok_or("the camera is inside a block")?;
        Ok(Spot {
            position: hit.position.neighbour(against),
            against,
        })
    }
}
