//! An app with no renderer, and small worlds.

use std::time::{Duration, Instant};

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use voxweir_bevy::prelude::*;
use voxweir_bevy::voxel::{BlockBox, BlockRegistry, Chunk, ChunkKey, Generator};

pub(crate) const WHITE: [u8; 3] = [200; 3];

pub(crate) fn server() -> App {
    ready(App::new().add_plugins((MinimalPlugins, TransformPlugin, VoxweirPlugin)))
}

pub(crate) fn ready(app: &mut App) -> App {
    while app.plugins_state() == bevy::app::PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
    std::mem::take(app)
}

/// Solid below y = 0.
struct Plain(BlockId);

impl Generator for Plain {
    type Region = ();

    fn top(&self) -> i32 {
        0
    }

    fn is_air(&self, key: ChunkKey) -> bool {
        key.origin().y >= 0
    }

    fn generate_region(&self, _: ChunkKey) {}

    fn generate(&self, key: ChunkKey, (): &()) -> Chunk {
        Chunk::uniform(if self.is_air(key) {
            BlockId::AIR
        } else {
            self.0
        })
    }
}

pub(crate) fn plain() -> VoxelWorld {
    let mut blocks = BlockRegistry::new();
    let ground = blocks.register(Block::opaque("ground", WHITE)).unwrap();
    VoxelWorld::new(Plain(ground), blocks).unwrap()
}

pub(crate) fn empty() -> VoxelWorld {
    VoxelWorld::open("empty").unwrap()
}

pub(crate) fn fill(world: &mut VoxelWorld, a: IVec3, b: IVec3, block: BlockId) {
    let blocks = BlockBox::new(a.to_array().into(), b.to_array().into());
    world.edit(Edit::Box { blocks, block }).unwrap();
}

pub(crate) fn colour(world: &mut VoxelWorld, colour: [u8; 3]) -> BlockId {
    world.register_block(Block::of_colour(colour)).unwrap()
}

pub(crate) trait Drive {
    fn update_until(&mut self, is_done: impl FnMut(&mut World) -> bool);
    /// Until every world is complete.
    fn settle(&mut self);
    fn spawn(&mut self, bundle: impl Bundle) -> Entity;
    fn put(&mut self, entity: Entity, bundle: impl Bundle);
    fn voxel_world(&mut self, entity: Entity) -> Mut<'_, VoxelWorld>;
    fn voxels<R: 'static>(&mut self, with: impl Fn(Voxels) -> R + Send + Sync + 'static) -> R;
    fn take<M: Message>(&mut self) -> Vec<M>;
}

impl Drive for App {
    fn update_until(&mut self, mut is_done: impl FnMut(&mut World) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(300);
        loop {
            self.update();
            assert_eq!(self.should_exit(), None);
            if is_done(self.world_mut()) {
                return;
            }
            assert!(Instant::now() < deadline, "the app never got there");
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn settle(&mut self) {
        self.update_until(|world| {
            world
                .query::<&VoxelWorld>()
                .iter(world)
                .all(VoxelWorld::is_complete)
        });
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world_mut().spawn(bundle).id()
    }

    fn put(&mut self, entity: Entity, bundle: impl Bundle) {
        self.world_mut().entity_mut(entity).insert(bundle);
    }

    fn voxel_world(&mut self, entity: Entity) -> Mut<'_, VoxelWorld> {
        self.world_mut().get_mut(entity).unwrap()
    }

    fn voxels<R: 'static>(&mut self, with: impl Fn(Voxels) -> R + Send + Sync + 'static) -> R {
        let system = move |voxels: Voxels| Some(with(voxels));
        self.world_mut()
            .run_system_once::<_, Option<R>, _>(system)
            .unwrap()
            .unwrap()
    }

    fn take<M: Message>(&mut self) -> Vec<M> {
        self.world_mut()
            .resource_mut::<Messages<M>>()
            .drain()
            .collect()
    }
}
