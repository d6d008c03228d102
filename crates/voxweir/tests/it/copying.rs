//! Copy, turn, mirror, paste and replace in scripts, and what the commands do with a game's data.

use std::collections::BTreeSet;

use insta::assert_snapshot;
use voxweir_runtime::{Access, Opened};
use voxweir_save::Save;
use voxweir_voxel::{BlockPos, ChunkKey};
use voxweir_world::{Edit, NoMesher, WorldOptions};

use crate::editing::with_empty_save;
use crate::sandbox::Sandbox;

/// Each block that is not air or has data, and then the world's data.
fn contents(sandbox: &Sandbox, name: &str) -> String {
    let mut save = Save::open_read_only(sandbox.path(name)).unwrap();
    let mut lines = Vec::new();
    for key in BTreeSet::<ChunkKey>::from_iter(save.chunk_keys()) {
        let chunk = save.read_chunk(key).unwrap().unwrap();
        let voxels = chunk.non_air().map(|it| it.0);
        for voxel in BTreeSet::from_iter(voxels.chain(chunk.blocks_with_data().map(|it| it.0))) {
            let name = save.blocks().get(chunk.get(voxel)).unwrap().name();
            let data = chunk.block_data(voxel).escape_ascii();
            lines.push(
                format!("{} {name} {data}", key.block_at(voxel))
                    .trim()
                    .to_owned(),
            );
        }
    }
    let world_data = save.world_data().unwrap().into_iter();
    lines.extend(world_data.map(|(key, data)| format!("{key}: {}", data.escape_ascii())));
    lines.join("\n")
}

/// A row of a crate with an apple in it, air, and stairs that rise away from it.
fn with_a_game() -> Sandbox {
    let sandbox = with_empty_save();
    let script = "set 31 0 0 crate\nset 33 0 0 stone_stairs[facing=east]";
    assert_eq!(sandbox.edit(script).0, 0);
    let opened = Opened::from_save(sandbox.path("w.voxweir"), Access::Write).unwrap();
    let mut world = opened
        .into_world(NoMesher, WorldOptions::default())
        .unwrap();
    let stock = Edit::transaction([
        Edit::block_data(BlockPos::new(31, 0, 0), "apple"),
        Edit::world_data("ada", "axe"),
        Edit::world_data("bob", "bow"),
    ]);
    world.edit(stock).unwrap();
    world.shutdown().unwrap();
    sandbox
}

#[test]
fn blocks_keep_their_states_and_their_data_through_a_script() {
    let sandbox = with_a_game();
    let script = "
        copy 33 0 0 31 0 0
        box 100 0 0 102 1 0 glass
        paste 100 0 0
        paste 100 1 0 no-air
        turn 90
        paste 200 0 0
        mirror z
        mirror y
        paste 300 0 0
        paste 400 0 0
        undo
        replace 200 0 0 399 9 9 stone_stairs brick_stairs
        replace 0 0 0 99 0 0 crate planks
        set 500 0 0 log[axis=x]
        set 501 0 0 stone_slab
        replace 501 0 0 501 0 0 stone_slab log";
    assert_eq!(sandbox.edit(script), (0, "saved 17\n".to_owned()));
    assert_snapshot!(contents(&sandbox, "w.voxweir"), @r"
    (31, 0, 0) planks
    (33, 0, 0) stone_stairs[facing=east,half=bottom,shape=straight]
    (100, 0, 0) crate apple
    (102, 0, 0) stone_stairs[facing=east,half=bottom,shape=straight]
    (100, 1, 0) crate apple
    (101, 1, 0) glass
    (102, 1, 0) stone_stairs[facing=east,half=bottom,shape=straight]
    (200, 0, 0) crate apple
    (200, 0, 2) brick_stairs[facing=south,half=bottom,shape=straight]
    (300, 0, 0) brick_stairs[facing=north,half=top,shape=straight]
    (300, 0, 2) crate apple
    (500, 0, 0) log[axis=x]
    (501, 0, 0) log[axis=y]
    ada: axe
    bob: bow
    ");
}

#[test]
fn a_bad_use_of_the_clipboard_is_a_bad_line() {
    let sandbox = with_empty_save();
    let lines = [
        "paste 0 0 0",
        "turn 90",
        "turn 45",
        "mirror up",
        "paste 0 0 0 air",
        "copy 0 0 0 1000 1000 1000",
        "replace 0 0 0 1 1 1 cheese stone",
    ];
    let failures = lines.map(|line| {
        std::fs::write(sandbox.path("bad.txt"), line).unwrap();
        let failure = sandbox.failure(1, "edit w.voxweir bad.txt");
        failure.split("; use #").next().unwrap().to_owned()
    });
    assert_snapshot!(failures.join("\n"), @r"
    error: line 1: nothing has been copied; write `copy X0 Y0 Z0 X1 Y1 Z1` first
    error: line 1: nothing has been copied; write `copy X0 Y0 Z0 X1 Y1 Z1` first
    error: line 1: `45` is not a multiple of 90; write `turn DEGREES` or `turn DEGREES AXIS`
    error: line 1: `up` is not an axis, which is x, y or z; write `mirror AXIS`
    error: line 1: `air` is not an option; write `paste X Y Z` or `paste X Y Z no-air`
    error: line 1: a volume holds from 1 to 268435456 blocks, and this one is 1001 by 1001 by 1001
    error: line 1: `cheese` is not a block
    ");
}

#[test]
fn a_new_save_and_a_repair_keep_a_games_data() {
    let sandbox = with_a_game();
    let before = contents(&sandbox, "w.voxweir");
    sandbox.output("new copy.voxweir --from w.voxweir");
    assert_eq!(contents(&sandbox, "copy.voxweir"), before);

    let database = rusqlite::Connection::open(sandbox.path("w.voxweir")).unwrap();
    let damage = "UPDATE world_data SET data = x'00' WHERE key = 'bob'";
    database.execute_batch(damage).unwrap();
    drop(database);
    let verified = sandbox.command("verify w.voxweir").output().unwrap();
    assert_eq!(verified.status.code(), Some(1));
    let refusals = ["new other.voxweir --from w.voxweir", "edit w.voxweir -"];
    let refusals = refusals
        .map(|command| sandbox.failure(1, command))
        .join("\n");
    assert_snapshot!(refusals + "\n" + &sandbox.stdout("verify w.voxweir --repair"), @r#"
    error: cannot make other.voxweir: the world's data under "bob" is damaged (its checksum does not match); a repair sets it aside and keeps the rest
    error: cannot read the world's data: the world's data under "bob" is damaged (its checksum does not match); a repair sets it aside and keeps the rest
    set aside: the world's data under "bob" is damaged (its checksum does not match)
    world data: 1 sound, 1 damaged
    records: 2 sound, 0 damaged, 0 set aside earlier
    "#);
    assert_eq!(
        contents(&sandbox, "w.voxweir"),
        before.replace("\nbob: bow", "")
    );
}
