//! The system parameter for blocks, rays and edits.

use bevy::ecs::query::{QueryEntityError, QuerySingleError};
use bevy::ecs::system::SystemParam;
use bevy::math::DVec3;
use bevy::prelude::*;
use voxweir_runtime::voxel::{BlockId, BlockRegistry, Matter, Ray, RayCast};

use crate::{Placement, VoxelWorld};

/// Every world, for reading blocks, casting rays and editing.
///
/// It has write access. Systems that only read can run side by side with a `Query<(&VoxelWorld, &Placement)>`.
///
/// ```
/// # use bevy::prelude::*;
/// # use voxweir_bevy::prelude::*;
/// fn dig(mut voxels: Voxels, camera: Single<&GlobalTransform, With<Camera>>) -> Result {
///     if let Some(hit) = voxels.cast_ray(Ray3d::new(camera.translation(), camera.forward()), 50.0) {
///         voxels.get_mut(hit.world)?.set_block(hit.position, BlockId::AIR)?;
///     }
///     Ok(())
/// }
/// # bevy::ecs::system::assert_is_system::<_, (), _>(dig);
/// ```
#[derive(SystemParam)]
pub struct Voxels<'w, 's> {
    worlds: Query<'w, 's, (Entity, &'static mut VoxelWorld, &'static Placement)>,
}

/// Where a ray met a block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct VoxelHit {
    /// Which world.
    pub world: Entity,
    /// The block's position in that world.
    pub position: IVec3,
    /// Its kind.
    pub block: BlockId,
    /// The step to the block in front of the side that was hit, where a player would build. It is zero if the ray
    /// began inside the block.
    pub normal: IVec3,
    /// The point that was hit, in the scene.
    pub point: Vec3,
    /// How far along the ray that is.
    pub distance: f32,
}

impl Voxels<'_, '_> {
    /// The most blocks that a ray crosses in one world, since it takes a step for each, even in the open sky.
    pub const MAX_RAY_BLOCKS: f64 = 16_384.0;

    /// The only world.
    ///
    /// # Errors
    /// If there are several, or none.
    pub fn single(&self) -> Result<&VoxelWorld, QuerySingleError> {
        Ok(self.worlds.single()?.1)
    }

    /// The only world, to edit.
    ///
    /// # Errors
    /// If there are several, or none.
    pub fn single_mut(&mut self) -> Result<Mut<'_, VoxelWorld>, QuerySingleError> {
        Ok(self.worlds.single_mut()?.1)
    }

    /// One world.
    ///
    /// # Errors
    /// If the entity is not a world.
    pub fn get(&self, world: Entity) -> Result<&VoxelWorld, QueryEntityError> {
        Ok(self.worlds.get(world)?.1)
    }

    /// One world, to edit.
    ///
    /// # Errors
    /// If the entity is not a world.
    pub fn get_mut(&mut self, world: Entity) -> Result<Mut<'_, VoxelWorld>, QueryEntityError> {
        Ok(self.worlds.get_mut(world)?.1)
    }

    /// Where a world lies in the scene.
    ///
    /// # Errors
    /// If the entity is not a world.
    pub fn placement(&self, world: Entity) -> Result<&Placement, QueryEntityError> {
        Ok(self.worlds.get(world)?.2)
    }

    /// For each world that has loaded a point of the scene: the world, and the position and kind of its block there.
    pub fn blocks_at(&self, point: Vec3) -> impl Iterator<Item = (Entity, IVec3, BlockId)> {
        self.worlds
            .iter()
            .filter_map(move |(entity, world, placement)| {
                let position = placement.block_containing(point);
                Some((entity, position, world.block(position)?))
            })
    }

    /// The nearest block of any world that a ray meets, by its real shape. The ray passes through fluids and
    /// invisible blocks. In each world it ends at the first block that is not known, or after [so many](Self::MAX_RAY_BLOCKS).
    pub fn cast_ray(&self, ray: Ray3d, max_distance: f32) -> Option<VoxelHit> {
        self.cast_ray_with(ray, max_distance, |_, blocks, block| {
            Matter::of(blocks, block) == Matter::Solid
        })
    }

    /// As [`cast_ray`](Self::cast_ray), to the nearest block that `stops` it, given the block's world and registry.
    pub fn cast_ray_with(
        &self,
        ray: Ray3d,
        max_distance: f32,
        stops: impl Fn(Entity, &BlockRegistry, BlockId) -> bool,
    ) -> Option<VoxelHit> {
        let hits = self.worlds.iter().filter_map(|(entity, world, placement)| {
            let direction: DVec3 = placement
                .blocks_from_scene
                .transform_vector3(ray.direction.as_dvec3());
            let blocks_a_unit = direction.length();
            let local = Ray::new(
                placement.to_blocks(ray.origin).to_array(),
                direction.to_array(),
            )?;
            let reach = (f64::from(max_distance) * blocks_a_unit).clamp(0.0, Self::MAX_RAY_BLOCKS);
            let RayCast::Hit(hit) = world
                .inner
                .cast_ray(local, reach, |block| stops(entity, world.blocks(), block))
            else {
                return None;
            };
            let distance = (hit.distance / blocks_a_unit) as f32;
            Some(VoxelHit {
                world: entity,
                position: hit.position.to_array().into(),
                block: hit.block,
                normal: hit.face.map_or(IVec3::ZERO, |face| face.normal().into()),
                point: ray.get_point(distance),
                distance,
            })
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}
