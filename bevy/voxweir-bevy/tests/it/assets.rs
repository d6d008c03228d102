//! `.vox` files as assets.

use bevy::asset::LoadState;
use bevy::prelude::*;
use voxweir_bevy::prelude::*;
use voxweir_bevy::runtime::vox::Writer;

use crate::fixture::{Drive, plain, ready};

fn app_with(files: &[(&str, &[u8])]) -> (App, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let assets = AssetPlugin {
        file_path: folder.path().to_str().unwrap().into(),
        ..default()
    };
    (
        ready(App::new().add_plugins((MinimalPlugins, TransformPlugin, assets, VoxweirPlugin))),
        folder,
    )
}

fn post(top: [u8; 3]) -> Vec<u8> {
    let mut writer = Writer::new();
    writer.add([1, 0, 2].into(), [90, 60, 30]).unwrap();
    writer.add([1, 1, 2].into(), top).unwrap();
    writer.finish()
}

fn colour_at(world: &VoxelWorld, position: IVec3) -> Option<[u8; 4]> {
    Some(world.blocks().get(world.block(position)?)?.colour())
}

#[test]
fn a_scene_becomes_a_world_and_follows_its_file() {
    let (mut app, folder) = app_with(&[("post.vox", &post([255, 0, 0]))]);
    let server = app.world().resource::<AssetServer>().clone();
    let scene = app.spawn(VoxScene(server.load("post.vox")));
    app.spawn(VoxelViewer::new(16.0, 16.0));
    let has_top = |top| {
        move |app: &mut World| {
            app.get(scene).and_then(|it| colour_at(it, ivec3(1, 1, 2))) == Some(top)
        }
    };
    app.update_until(has_top([255, 0, 0, 255]));

    std::fs::write(folder.path().join("post.vox"), post([0, 0, 255])).unwrap();
    server.reload("post.vox");
    app.update_until(has_top([0, 0, 255, 255]));
}

#[test]
fn a_stamp_keeps_its_colours_in_a_world_with_other_blocks_and_is_one_edit() {
    let (mut app, _folder) = app_with(&[("POST.VOX", &post([255, 0, 0]))]);
    let handle: Handle<VoxAsset> = app.world().load_asset("POST.VOX");
    let world = app.spawn(plain());
    app.update_until(|app| app.resource::<Assets<VoxAsset>>().contains(&handle));
    let asset = app
        .world()
        .resource::<Assets<VoxAsset>>()
        .get(&handle)
        .unwrap()
        .clone();

    let mut world = app.voxel_world(world);
    world.stamp(&asset, ivec3(10, 5, 0)).unwrap();
    assert_eq!(
        [5, 6].map(|y| colour_at(&world, ivec3(11, y, 2))),
        [Some([90, 60, 30, 255]), Some([255, 0, 0, 255])]
    );
    world.edit(Edit::Undo).unwrap();
    assert_eq!(
        [5, 6].map(|y| world.block(ivec3(11, y, 2))),
        [Some(BlockId::AIR); 2]
    );
}

#[test]
fn a_damaged_file_fails_to_load_with_its_cause() {
    let whole = post([1, 2, 3]);
    let (mut app, _folder) = app_with(&[("half.vox", &whole[..whole.len() / 2])]);
    let handle: Handle<VoxAsset> = app.world().load_asset("half.vox");
    let server = app.world().resource::<AssetServer>().clone();
    app.update_until(|_| server.load_state(&handle).is_failed());
    assert!(
        matches!(server.load_state(&handle), LoadState::Failed(error) if error.to_string().contains("truncated"))
    );
}
