//! bevy_voxel_world's side.

use std::sync::Arc;

use bevy::asset::RenderAssetUsages;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy_voxel_world::prelude::*;

use crate::app::Side;
use crate::field::{RELIEF, height};
use crate::flight::DISTANCE;

const GRASS: WorldVoxel = WorldVoxel::Solid(0);
const STONE: WorldVoxel = WorldVoxel::Solid(1);

#[derive(Resource, Clone, Copy, Default)]
pub(crate) struct Settings {
    pub(crate) name: &'static str,
    keeps: Keeps,
    rays: usize,
    /// Whether its tasks get every core, rather than Bevy's default of a quarter.
    has_every_core: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Keeps {
    /// Only what is in the picture.
    InSight,
    /// What has been in the picture.
    #[default]
    Seen,
    /// What is all round the camera, as we do.
    AllRound,
}

pub(crate) const SETTINGS: [Settings; 7] = [
    Settings::new("seen", Keeps::Seen, 100, false),
    Settings::new("seen-few-rays", Keeps::Seen, 40, true),
    Settings::new("in-sight", Keeps::InSight, 100, false),
    Settings::new("in-sight-few-rays", Keeps::InSight, 40, true),
    Settings::new("in-sight-many-rays", Keeps::InSight, 400, true),
    Settings::new("in-sight-most-rays", Keeps::InSight, 1600, true),
    Settings::new("all-round", Keeps::AllRound, 10, true),
];

impl Settings {
    const fn new(name: &'static str, keeps: Keeps, rays: usize, has_every_core: bool) -> Self {
        Self {
            name,
            keeps,
            rays,
            has_every_core,
        }
    }

    pub(crate) fn named(name: &str) -> Self {
        *SETTINGS
            .iter()
            .find(|it| it.name == name)
            .expect("the side is one of the settings")
    }
}

impl VoxelWorldConfig for Settings {
    type MaterialIndex = u8;
    type ChunkUserBundle = ();

    fn spawning_distance(&self) -> u32 {
        DISTANCE as u32
    }

    fn chunk_spawn_strategy(&self) -> ChunkSpawnStrategy {
        if self.keeps == Keeps::AllRound {
            ChunkSpawnStrategy::Close
        } else {
            ChunkSpawnStrategy::CloseAndInView
        }
    }

    fn chunk_despawn_strategy(&self) -> ChunkDespawnStrategy {
        if self.keeps != Keeps::InSight {
            ChunkDespawnStrategy::FarAway
        } else {
            ChunkDespawnStrategy::FarAwayOrOutOfView
        }
    }

    fn spawning_rays(&self) -> usize {
        self.rays
    }

    /// At 1 or more it keeps every chunk in range.
    fn min_despawn_distance(&self) -> u32 {
        (self.keeps != Keeps::InSight).into()
    }

    /// A chunk of sky or of deep rock is one voxel, so that it costs as little as it can.
    fn chunk_lod(&self, chunk: IVec3, _: Option<LodLevel>, _: Vec3) -> LodLevel {
        uniform(chunk).is_some().into()
    }

    fn chunk_data_shape(&self, level: LodLevel) -> UVec3 {
        padded_chunk_shape_uniform(if level == 0 { 32 } else { 1 })
    }

    fn chunk_meshing_shape(&self, level: LodLevel) -> UVec3 {
        self.chunk_data_shape(level)
    }

    /// Its own mesher, with no copy of a mesh kept in the main world.
    fn chunk_meshing_delegate(&self) -> ChunkMeshingDelegate<u8, ()> {
        Some(Box::new(
            |chunk, level, data_shape, mesh_shape, previous| {
                let mut mesher =
                    default_chunk_meshing_delegate(chunk, level, data_shape, mesh_shape, previous);
                Box::new(move |voxels, data_shape, mesh_shape, textures| {
                    let (mut mesh, bundle) = mesher(voxels, data_shape, mesh_shape, textures);
                    mesh.asset_usage = RenderAssetUsages::RENDER_WORLD;
                    (mesh, bundle)
                })
            },
        ))
    }

    fn attach_chunks_to_root(&self) -> bool {
        false
    }

    fn texture_index_mapper(&self) -> TextureIndexMapperFn {
        Arc::new(|material| [material.into(); 3])
    }

    /// Each height is worked out once for a chunk, on its worker, and not at all for one of sky or of deep rock.
    fn voxel_lookup_delegate(&self) -> VoxelLookupDelegate {
        Box::new(|chunk, _, _| {
            let corner = chunk * 32 - 1;
            if let Some(voxel) = uniform(chunk) {
                return Box::new(move |_, _| voxel);
            }
            let mut heights = Vec::new();
            Box::new(move |at, _| {
                if heights.is_empty() {
                    heights.extend(
                        (0..34 * 34)
                            .map(|index| height(corner.x + index % 34, corner.z + index / 34)),
                    );
                }
                match heights[((at.z - corner.z) * 34 + at.x - corner.x) as usize] - at.y {
                    ..=0 => WorldVoxel::Air,
                    1 => GRASS,
                    _ => STONE,
                }
            })
        })
    }
}

/// What fills a chunk and its border, if the relief alone shows that one thing does.
fn uniform(chunk: IVec3) -> Option<WorldVoxel> {
    match chunk.y * 32 - 1 {
        RELIEF.. => Some(WorldVoxel::Air),
        bottom if bottom + 34 < -RELIEF => Some(STONE),
        _ => None,
    }
}

impl Side for Settings {
    fn task_pools(&self) -> TaskPoolOptions {
        let mut options = TaskPoolOptions::default();
        if self.has_every_core {
            let cores = bevy::tasks::available_parallelism();
            (
                options.async_compute.min_threads,
                options.async_compute.max_threads,
            ) = (cores, cores);
        }
        options
    }

    fn add_plugins(&self, app: &mut App) {
        app.add_plugins(VoxelWorldPlugin::with_config(*self));
    }

    fn start(&self, world: &mut World, camera: Entity) {
        world
            .entity_mut(camera)
            .insert(VoxelWorldCamera::<Self>::default());
    }

    fn loads_all_round(&self) -> bool {
        self.keeps == Keeps::AllRound
    }

    fn count_shown(&self, world: &mut World, grass: &[IVec3]) -> usize {
        let count = |grass: InRef<[IVec3]>, voxels: VoxelWorld<Self>| {
            grass
                .iter()
                .filter(|&&at| voxels.get_voxel(at) == GRASS)
                .count()
        };
        world
            .run_system_once_with(count, grass)
            .expect("the plugin has started")
    }
}
