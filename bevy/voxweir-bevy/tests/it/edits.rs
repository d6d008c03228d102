//! Blocks, rays, edits, messages and saves.

use bevy::prelude::*;
use voxweir_bevy::prelude::*;
use voxweir_bevy::runtime::{Base, Opened};
use voxweir_bevy::voxel::{ChunkKey, DataOwner};
use voxweir_bevy::world::{EditError, WorldOptions};
use voxweir_bevy::{ChunkLoaded, ChunkUnloaded, DataChanged, VoxelError};

use crate::fixture::{Drive, colour, empty, fill, plain, server};

#[test]
fn a_viewer_loads_blocks_and_messages_follow_them() {
    let mut app = server();
    let world = app.spawn(plain());
    let viewer = app.spawn(VoxelViewer::new(1000.0, 40.0));
    let (under, chunk) = (ivec3(3, -1, 3), ChunkKey::new(0, [0, -1, 0]));
    assert_eq!(app.voxel_world(world).block(under), None);

    let mut loaded = Vec::new();
    app.update_until(|app| {
        loaded.extend(app.resource_mut::<Messages<ChunkLoaded>>().drain());
        !app.resource::<Messages<ViewCompleted>>().is_empty()
    });
    assert!(loaded.contains(&ChunkLoaded { world, chunk }));
    assert_eq!(app.voxel_world(world).inner().stats().meshed, 0);

    let ground = app.voxel_world(world).block_named("ground").unwrap();
    app.voxels(move |mut voxels| {
        voxels
            .single_mut()
            .unwrap()
            .set_block(under, BlockId::AIR)
            .unwrap()
    });
    assert_eq!(app.voxel_world(world).block(under), Some(BlockId::AIR));
    app.voxel_world(world)
        .edit(Edit::world_data("day", b"7"))
        .unwrap();
    app.update();
    let changes: Vec<_> = app
        .take::<BlocksChanged>()
        .iter()
        .flat_map(|it| it.changes.iter())
        .collect();
    assert!(
        matches!(changes[..], [it] if (it.position.to_array(), it.old) == ([3, -1, 3], ground))
    );
    assert!(
        matches!(&app.take::<DataChanged>()[..], [it] if it.owner == DataOwner::World("day".into()))
    );

    app.voxel_world(world).flush().unwrap();
    app.put(viewer, Transform::from_xyz(900.0, 0.0, 0.0));
    app.update_until(|app| {
        app.resource_mut::<Messages<ChunkUnloaded>>()
            .drain()
            .any(|it| it.chunk == chunk)
    });
}

#[test]
fn a_viewer_can_look_at_one_world_only() {
    let mut app = server();
    let [seen, unseen] = [(); 2].map(|()| app.spawn(plain()));
    app.spawn(VoxelViewer {
        world: Some(seen),
        ..VoxelViewer::new(32.0, 32.0)
    });
    app.settle();
    let found = app.voxels(|voxels| {
        voxels
            .blocks_at(vec3(0.5, -0.5, 0.5))
            .map(|it| (it.0, it.1))
            .collect::<Vec<_>>()
    });
    assert_eq!(found, [(seen, ivec3(0, -1, 0))]);
    assert_eq!(app.voxel_world(unseen).inner().stats().resident, 0);
}

#[test]
fn a_ray_meets_the_nearest_world_however_that_is_placed() {
    let mut app = server();
    let mut model = empty();
    let red = colour(&mut model, [255, 0, 0]);
    fill(&mut model, ivec3(0, 0, 0), ivec3(7, 3, 1), red);
    // It lies along -z, at half its size.
    let placed = Transform::from_xyz(10.0, 5.0, 0.0)
        .with_rotation(Quat::from_rotation_y(std::f32::consts::FRAC_PI_2));
    let model = app.spawn((model, placed.with_scale(Vec3::splat(0.5))));
    let ground = app.spawn(plain());
    app.spawn(VoxelViewer::new(64.0, 64.0));
    app.settle();

    let mut down_from = |x, z, reach| {
        app.voxels(move |it| it.cast_ray(Ray3d::new(vec3(x, 20.0, z), Dir3::NEG_Y), reach))
    };
    let hit = down_from(10.25, -3.25, 50.0).unwrap();
    assert_eq!(
        (hit.world, hit.position, hit.normal, hit.block),
        (model, ivec3(6, 3, 0), IVec3::Y, red)
    );
    assert!(
        hit.point.distance(vec3(10.25, 7.0, -3.25)) < 1e-4 && (hit.distance - 13.0).abs() < 1e-4
    );
    assert_eq!(down_from(10.25, -3.25, 12.9), None);
    let hit = down_from(10.25, 0.25, 50.0).unwrap();
    assert_eq!((hit.world, hit.position), (ground, ivec3(10, -1, 0)));
}

#[test]
fn a_ray_passes_through_water_and_meets_a_slab_at_its_height() {
    let mut app = server();
    let mut world = plain();
    for (y, name) in [(0, "stone_slab"), (1, "water")] {
        let block = world.block_named(name).unwrap();
        world.set_block(ivec3(0, y, 0), block).unwrap();
    }
    app.spawn(world);
    app.spawn(VoxelViewer::new(32.0, 32.0));
    app.settle();
    let ray = Ray3d::new(vec3(0.5, 5.0, 0.5), Dir3::NEG_Y);
    assert_eq!(
        app.voxels(move |it| it.cast_ray(ray, 9.0)).unwrap().point.y,
        0.5
    );
    let upward = Ray3d::new(ray.origin, Dir3::Y);
    assert_eq!(
        app.voxels(move |it| it.cast_ray(upward, f32::INFINITY)),
        None
    );
    let any = app.voxels(move |it| it.cast_ray_with(ray, 9.0, |_, _, block| !block.is_air()));
    assert_eq!(any.unwrap().position.y, 1);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let error = VoxelWorld::open("hills.txt").err().unwrap().to_string();
    assert!(
        error.starts_with("cannot open `hills.txt`: it is not a world"),
        "{error}"
    );
    assert!(matches!(
        VoxelWorld::open("my.invite"),
        Err(VoxelError::Invite)
    ));
    let mut world = plain();
    assert!(
        matches!(world.block_named("tortch"), Err(VoxelError::UnknownBlockName(name)) if name == "tortch")
    );
    assert!(matches!(
        world.set_block(IVec3::MAX, BlockId::AIR),
        Err(VoxelError::Edit(EditError::OutOfRange(_)))
    ));

    let mut app = server();
    app.spawn(world);
    app.spawn(VoxelViewer::new(f32::NAN, 1.0));
    let mut failures = Vec::new();
    for _ in 0..5 {
        app.update();
        failures.extend(app.take::<WorldFailed>());
    }
    assert!(
        matches!(
            failures[..],
            [WorldFailed {
                error: VoxelError::Viewer(_),
                ..
            }]
        ),
        "{failures:?}"
    );
}

const EDITS: i32 = 300;

fn spot(number: i32) -> IVec3 {
    ivec3(number % 100 * 64, -40, 0)
}

/// Writes each spot three times, in a world that has room for few edits at once.
fn crowded_save(path: &std::path::Path) -> VoxelWorld {
    let mut options = WorldOptions::default();
    (
        options.max_pending_edit_bytes,
        options.max_unsaved_chunks,
        options.autosave,
    ) = (2000, 4, None);
    let opened = Opened::from_save_or_new(path, Base::Terrain { seed: 1 }).unwrap();
    let mut world = VoxelWorld::from_opened(opened, options).unwrap();
    for number in 0..EDITS {
        let block = colour(&mut world, [(number / 100) as u8, 1, 2]);
        world.set_block(spot(number), block).unwrap();
    }
    assert!(world.waiting_edits() > 100);
    world
}

/// It reads the file, so the world that wrote it may still be running.
fn assert_saved(path: &std::path::Path) {
    let opened = Opened::from_save(path, voxweir_bevy::runtime::Access::Read).unwrap();
    let mut world = VoxelWorld::from_opened(opened, default()).unwrap();
    let last = colour(&mut world, [2, 1, 2]);
    let mut app = server();
    let world = app.spawn(world);
    for number in 0..100 {
        app.spawn((
            VoxelViewer::new(1.0, 1.0),
            Transform::from_translation(spot(number).as_vec3() + 0.5),
        ));
    }
    app.settle();
    assert!((0..100).all(|number| app.voxel_world(world).block(spot(number)) == Some(last)));
}

#[test]
fn exiting_saves_every_edit_in_order_even_those_that_wait() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mut app) = (folder.path().join("a.voxweir"), server());
    app.spawn(crowded_save(&path));
    app.world_mut().write_message(AppExit::Success);
    app.update();
    assert_eq!(app.should_exit(), Some(AppExit::Success));
    assert_saved(&path);
}

#[test]
fn so_does_despawning_a_world_and_so_do_frames() {
    let folder = tempfile::tempdir().unwrap();
    let [despawned, kept] = ["a.voxweir", "b.voxweir"].map(|name| folder.path().join(name));
    let mut app = server();
    let world = app.spawn(crowded_save(&despawned));
    app.world_mut().despawn(world);
    assert_saved(&despawned);

    let world = app.spawn(crowded_save(&kept));
    app.settle();
    assert_eq!(app.voxel_world(world).waiting_edits(), 0);
    app.voxel_world(world).inner_mut().flush().unwrap();
    assert_saved(&kept);
}

#[test]
fn an_app_that_cannot_save_exits_with_an_error() {
    use voxweir_bevy::voxel::{BlockRegistry, Chunk, EmptyGenerator, Storage, StorageError};
    use voxweir_bevy::{AnyBase, InnerWorld};

    struct FullDisk;
    impl Storage for FullDisk {
        fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
            Ok(Vec::new())
        }
        fn read(&mut self, _: ChunkKey) -> Result<Option<Chunk>, StorageError> {
            Ok(None)
        }
        fn write(
            &mut self,
            _: &[(ChunkKey, &Chunk)],
            _: &BlockRegistry,
        ) -> Result<(), StorageError> {
            Err(StorageError::new("the disk is full"))
        }
    }

    let inner = InnerWorld::with_storage(
        AnyBase::new(EmptyGenerator),
        default(),
        default(),
        FullDisk,
        default(),
    );
    let mut world = VoxelWorld::from(inner.unwrap());
    let red = colour(&mut world, [255, 0, 0]);
    world.set_block(IVec3::ZERO, red).unwrap();
    let mut app = server();
    app.spawn(world);
    app.world_mut().write_message(AppExit::Success);
    app.update();
    assert_eq!(app.should_exit(), Some(AppExit::error()));
    assert!(
        app.take::<WorldFailed>()
            .iter()
            .any(|it| it.error.to_string().contains("the disk is full"))
    );
}
