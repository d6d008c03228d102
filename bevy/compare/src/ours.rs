//! Our side.

use bevy::prelude::*;
use voxweir_bevy::prelude::*;
use voxweir_bevy::voxel::{BlockRegistry, Chunk, ChunkKey, Generator};
use voxweir_bevy::world::ChunkStage;

use crate::app::Side;
use crate::field::{RELIEF, height};
use crate::flight::DISTANCE;

pub(crate) struct Ours;

/// The textures are made as the app starts, as the peer's are.
#[derive(Resource, Default)]
struct Drawing(VoxelDrawing);

struct Hills {
    grass: BlockId,
    stone: BlockId,
}

impl Generator for Hills {
    /// The heights, by z and then x.
    type Region = [[i32; 32]; 32];

    fn top(&self) -> i32 {
        RELIEF
    }

    fn is_air(&self, key: ChunkKey) -> bool {
        key.origin().y >= RELIEF
    }

    fn is_buried(&self, key: ChunkKey) -> bool {
        key.bounds().max().y + key.voxel_width() < -RELIEF
    }

    fn generate_region(&self, key: ChunkKey) -> Self::Region {
        let (origin, width) = (key.origin(), key.voxel_width());
        std::array::from_fn(|z| {
            std::array::from_fn(|x| {
                height(origin.x + x as i32 * width, origin.z + z as i32 * width)
            })
        })
    }

    fn generate(&self, key: ChunkKey, heights: &Self::Region) -> Chunk {
        let (bottom, width) = (key.origin().y, key.voxel_width());
        let columns = heights.as_flattened();
        if columns.iter().all(|&it| it <= bottom) {
            return Chunk::uniform(BlockId::AIR);
        }
        if columns.iter().all(|&it| it > bottom + key.width()) {
            return Chunk::uniform(self.stone);
        }
        Chunk::from_fn(|voxel| {
            let [x, y, z] = voxel.to_array();
            match heights[z][x] - (bottom + y as i32 * width) {
                ..=0 => BlockId::AIR,
                depth if depth <= width => self.grass,
                _ => self.stone,
            }
        })
    }
}

impl Side for Ours {
    fn add_plugins(&self, app: &mut App) {
        app.add_plugins(VoxweirPlugin).init_resource::<Drawing>();
    }

    fn start(&self, world: &mut World, camera: Entity) {
        let mut blocks = BlockRegistry::new();
        let [grass, stone] = ["grass", "stone"].map(|name| {
            blocks
                .register(Block::opaque(name, [128; 3]))
                .expect("the names differ")
        });
        let voxels = VoxelWorld::new(Hills { grass, stone }, blocks).expect("the threads start");
        let drawing = world.resource::<Drawing>().0.clone();
        world.spawn((voxels, drawing));
        let distance = 32.0 * DISTANCE as f32;
        world
            .entity_mut(camera)
            .insert(VoxelViewer::new(distance, distance));
    }

    fn count_shown(&self, world: &mut World, grass: &[IVec3]) -> usize {
        let world = world
            .query::<&VoxelWorld>()
            .single(world)
            .expect("it has started");
        let is_shown = |&&at: &&IVec3| {
            let stage = world
                .inner()
                .stage(ChunkKey::containing(at.to_array().into(), 0));
            world.block(at) == world.blocks().find("grass") && stage == ChunkStage::Drawn
        };
        grass.iter().filter(is_shown).count()
    }
}
