//! A game's data: its limits, what it costs the view, and storages that fail or keep none.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use insta::assert_snapshot;
use voxweir_voxel::{BlockPos, ChunkKey, GameData, Storage, Volume};
use voxweir_world::{Edit, EditError, GameDataNotKeptError, Notice, StreamError};

use crate::fixture::*;

const CHEST: BlockPos = BlockPos::new(3, -1, 4);

fn take_apple() -> Edit {
    Edit::transaction([
        Edit::block_data(CHEST, []),
        Edit::world_data("ada", "apple"),
    ])
}

/// A world that has just been opened, with an apple in a chest that is not loaded.
fn with_apple_in_chest() -> Scene {
    let mut scene = Scene::new(stepped());
    scene.world.edit(Edit::block_data(CHEST, "apple")).unwrap();
    scene.world.shutdown().unwrap();
    Scene::with_probe(stepped(), scene.probe)
}

/// Whether the chest has the apple, and whether the inventory has.
fn stored_apples(probe: &Probe) -> [bool; 2] {
    let mut stored = probe.stored.lock().unwrap();
    let chunk = stored
        .read(ChunkKey::containing(CHEST, 0))
        .unwrap()
        .unwrap();
    let in_chest = chunk.block_data(CHEST.in_chunk()) == b"apple";
    [
        in_chest,
        stored.read_world_data().unwrap().contains_key("ada"),
    ]
}

fn keeping_none() -> Arc<Probe> {
    let probe = Arc::<Probe>::default();
    probe.drops_game_data.store(true, SeqCst);
    probe
}

#[test]
fn data_past_a_limit_is_refused_at_once_with_all_of_its_transaction() {
    let mut options = stepped();
    options.max_world_data_bytes = 3 << 19;
    let mut world = Scene::new(options).world;
    let (chunk, zeros) = (ChunkKey::new(0, [0; 3]), |bytes| vec![0; bytes]);
    let largest = [
        Edit::block_data(CHEST, zeros(GameData::MAX_BLOCK_BYTES)),
        Edit::chunk_data(chunk, zeros(GameData::MAX_CHUNK_BYTES)),
        Edit::world_data("k".repeat(255), zeros(GameData::MAX_WORLD_BYTES)),
    ];
    for _ in 0..2 {
        world.edit(Edit::transaction(largest.clone())).unwrap();
    }
    let refusals = [
        Edit::block_data(CHEST, zeros(GameData::MAX_BLOCK_BYTES + 1)),
        Edit::chunk_data(chunk, zeros(GameData::MAX_CHUNK_BYTES + 1)),
        Edit::world_data("map", zeros(GameData::MAX_WORLD_BYTES + 1)),
        Edit::world_data("map", zeros(GameData::MAX_WORLD_BYTES)),
        Edit::world_data("é".repeat(128), "x"),
        Edit::world_data("", "x"),
        Edit::chunk_data(ChunkKey::new(1, [0; 3]), "x"),
        Edit::chunk_data(ChunkKey::new(0, [i32::MAX, 0, 0]), "x"),
        Edit::block_data(BlockPos::new(0, i32::MIN, 0), "x"),
        Edit::paste(
            Volume::new([2, 1, 1]).unwrap(),
            BlockPos::new(1 << 30, 0, 0),
        ),
        Edit::Undo,
    ];
    let refusals = refusals.map(|bad| {
        let transaction = Edit::transaction([take_apple(), bad]);
        let refused = world.edit(transaction.clone()).unwrap_err();
        assert!(refused.edit == transaction && !refused.reason.is_temporary());
        refused.to_string()
    });
    assert_eq!(world.world_data("ada"), None);
    assert_snapshot!(refusals.join("\n"), @r"
    a block holds at most 16384 bytes of data, and this is 16385
    a chunk holds at most 1048576 bytes of data, and this is 1048577
    a key holds at most 1048576 bytes of data, and this is 1048577
    the world's data would take more than 1572864 bytes; remove some, or raise max_world_data_bytes
    a key is from 1 to 255 bytes long, and this one is 256
    a key is from 1 to 255 bytes long, and this one is 0
    chunk (0, 0, 0) of level 1 cannot hold data; only a chunk of level 0 can
    the edit reaches [68719476704, 0, 0], but block coordinates run to ±1073741824
    the edit reaches [0, -2147483648, 0], but block coordinates run to ±1073741824
    the edit reaches [1073741825, 0, 0], but block coordinates run to ±1073741824
    an undo or a redo cannot be part of a transaction
    ");
}

#[test]
fn keys_are_listed_by_their_prefix() {
    let mut world = Scene::new(stepped()).world;
    for key in ["player/bob", "play", "player/ada", "players", "zone"] {
        world.edit(Edit::world_data(key, key)).unwrap();
    }
    let keys = Vec::from_iter(world.world_data_under("player/").map(|(key, _)| key));
    assert_eq!(keys, ["player/ada", "player/bob"]);
}

#[test]
fn data_is_meshed_for_nothing_and_leaves_and_comes_back_with_its_chunk() {
    let (mut scene, viewers) = (Scene::new(stepped()), [viewer(0.0, 0.0, 60.0)]);
    scene.probe.skips_air.store(true, SeqCst);
    scene.complete(&viewers);
    let in_the_sky = BlockPos::new(0, 40, 0);
    for at in [CHEST, in_the_sky] {
        scene.world.edit(Edit::block_data(at, "apple")).unwrap();
        let meshed = scene.world.stats().meshed;
        assert!(scene.complete(&viewers).is_empty());
        assert_eq!(scene.world.stats().meshed, meshed);
    }
    scene.complete(&[]);
    scene.run_down(&[]);
    assert_eq!(scene.world.stats().resident_bytes, 0);
    assert_eq!(
        [CHEST, in_the_sky].map(|at| scene.world.block_data(at)),
        [None; 2]
    );
    scene.complete(&viewers);
    for at in [CHEST, in_the_sky] {
        assert_eq!(scene.world.block_data(at), Some(&b"apple"[..]));
    }
}

#[test]
fn the_worlds_data_alone_is_saved_and_outlasts_a_failed_write() {
    let mut scene = Scene::new(stepped());
    scene.world.edit(Edit::world_data("time", "noon")).unwrap();
    scene.probe.break_writes.store(true, SeqCst);
    let cause = scene.world.flush().unwrap_err().cause;
    assert!(matches!(cause, Some(StreamError::WriteWorldData { .. })));
    assert_eq!(scene.world.stats().unsaved, 1);
    scene.probe.break_writes.store(false, SeqCst);
    scene.world.flush().unwrap();
    assert_eq!(scene.world.stats().unsaved, 0);
    let reopened = Scene::with_probe(stepped(), Arc::clone(&scene.probe));
    assert_eq!(reopened.world.world_data("time"), Some(&b"noon"[..]));
}

#[test]
fn a_shutdown_never_gives_up_part_of_a_transaction() {
    for is_undone in [false, true] {
        let mut scene = with_apple_in_chest();
        if is_undone {
            scene.world.edit(take_apple()).unwrap();
            scene.world.flush().unwrap();
            scene.run_down(&[]);
        }
        scene.probe.break_reads.store(true, SeqCst);
        let edit = if is_undone { Edit::Undo } else { take_apple() };
        scene.world.edit(edit).unwrap();
        scene.world.shutdown().unwrap_err();
        assert_eq!(stored_apples(&scene.probe), [!is_undone, is_undone]);
    }
}

#[test]
fn a_storage_that_keeps_no_game_data_is_given_none() {
    let mut scene = Scene::with_probe(stepped(), keeping_none());
    let mut volume = Volume::new([1; 3]).unwrap();
    scene
        .world
        .edit(Edit::paste(volume.clone(), CHEST))
        .unwrap();
    volume.set_block_data(BlockPos::default(), "x").unwrap();
    for edit in [
        take_apple(),
        Edit::world_data("a", "b"),
        Edit::paste(volume, CHEST),
    ] {
        assert_eq!(scene.edit(&[], edit), Err(EditError::GameDataNotKept));
    }
    scene.world.shutdown().unwrap();
}

#[test]
fn a_move_takes_the_data_along_or_fails() {
    // The data is only in the old storage, or is also in memory.
    for is_taken in [false, true] {
        let mut scene = with_apple_in_chest();
        if is_taken {
            scene.world.edit(take_apple()).unwrap();
            scene.world.flush().unwrap();
        }
        let storage = ProbedStorage(keeping_none());
        scene.world.move_storage(|| Ok(storage)).unwrap();
        scene.run_down(&[]);
        let error = scene.world.pop_error().unwrap();
        assert!(error.downcast_ref::<GameDataNotKeptError>().is_some());

        let new = Arc::<Probe>::default();
        let storage = ProbedStorage(Arc::clone(&new));
        scene.world.move_storage(|| Ok(storage)).unwrap();
        scene.run_down(&[]);
        assert_eq!(scene.world.pop_notice(), Some(Notice::StorageMoved));
        assert_eq!(stored_apples(&new), [!is_taken, is_taken]);
    }
}

#[test]
fn the_first_data_waits_to_learn_what_a_new_storage_keeps() {
    let mut scene = Scene::new(stepped());
    let storage = ProbedStorage(keeping_none());
    scene.world.move_storage(|| Ok(storage)).unwrap();
    let refused = scene.world.edit(take_apple()).unwrap_err();
    assert_eq!(refused.reason, EditError::Moving);
    assert_eq!(
        scene.edit(&[], take_apple()),
        Err(EditError::GameDataNotKept)
    );
}
