//! Between a world's blocks and the scene.

use bevy::math::{DAffine3, DVec3};
use bevy::prelude::*;

use crate::{ExactPosition, FloatingOrigin};

/// Where a [`VoxelWorld`](crate::VoxelWorld) lies in the scene. It is the world's [`GlobalTransform`] in `f64`,
/// and is as recent as that.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement {
    pub(crate) scene_from_blocks: DAffine3,
    pub(crate) blocks_from_scene: DAffine3,
}

impl Placement {
    /// A point of the scene, in the world's blocks.
    pub fn to_blocks(&self, point: Vec3) -> DVec3 {
        self.blocks_from_scene.transform_point3(point.as_dvec3())
    }

    /// A point among the world's blocks, in the scene.
    pub fn to_scene(&self, point: DVec3) -> Vec3 {
        self.scene_from_blocks.transform_point3(point).as_vec3()
    }

    /// The position of the block that holds a point of the scene.
    pub fn block_containing(&self, point: Vec3) -> IVec3 {
        self.to_blocks(point).floor().as_ivec3()
    }

    /// The middle of a block, in the scene.
    pub fn centre_of(&self, block: IVec3) -> Vec3 {
        self.to_scene(block.as_dvec3() + 0.5)
    }

    /// From blocks that are counted from `corner`, to the scene.
    pub(crate) fn scene_from(&self, corner: IVec3) -> Mat4 {
        let shifted = self.scene_from_blocks * DAffine3::from_translation(corner.as_dvec3());
        bevy::math::DMat4::from(shifted).as_mat4()
    }
}

pub(crate) fn place_worlds(
    mut worlds: Query<(
        &mut Placement,
        &GlobalTransform,
        &ExactPosition,
        Has<ChildOf>,
    )>,
    origin: Res<FloatingOrigin>,
) {
    for (mut placement, transform, exact, has_parent) in &mut worlds {
        let translation = match has_parent {
            true => transform.translation().as_dvec3(),
            false => exact.get() - origin.to_absolute(Vec3::ZERO),
        };
        let scene_from_blocks =
            DAffine3::from_mat3_translation(transform.affine().matrix3.as_dmat3(), translation);
        placement.set_if_neq(Placement {
            scene_from_blocks,
            blocks_from_scene: scene_from_blocks.inverse(),
        });
    }
}
