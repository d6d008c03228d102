//! Minecraft worlds, in place and imported.

use std::collections::BTreeMap;
use std::fs::{self, File};

use crate::minecraft_files::{chunk, write_level, write_pack, write_region};
use crate::sandbox::Sandbox;

const GRASS: &str = "minecraft:grass_block[snowy=false]";
const KELP: &str = "minecraft:kelp[age=3]";
const WATER: &str = "minecraft:water[level=0]";
const STONE: &str = "minecraft:stone";

const PICTURE: &str = "--size 96x54 --background ff00ff --no-shadows --cache-dir cache";

/// Grass in plains at chunk (0, 0) and in a swamp at (1, 0), and kelp under a warm sea at (-40, 2).
fn with_world() -> Sandbox {
    let sandbox = Sandbox::new();
    let regions = sandbox.path("w/region");
    let land = |at, biome| (at, chunk(at, biome, &[STONE, GRASS]));
    write_region(
        &regions,
        &[
            land([0, 0], "minecraft:plains"),
            land([1, 0], "minecraft:swamp"),
        ],
    );
    let sea = chunk(
        [-40, 2],
        "minecraft:warm_ocean",
        &[STONE, STONE, KELP, KELP, WATER],
    );
    write_region(&regions, &[([-40, 2], sea)]);
    fs::write(regions.join("r.5.5.mca"), "").unwrap();
    write_level(&sandbox.path("w"), [8, 2, 8]);
    sandbox
}

/// How many rows of an export there are with each value of these columns.
fn census(sandbox: &Sandbox, world: &str, columns: &str) -> BTreeMap<String, usize> {
    sandbox.output(&format!("export {world} -o out.csv --columns {columns}"));
    let mut counts = BTreeMap::new();
    for row in sandbox.text("out.csv").lines().skip(1) {
        *counts.entry(row.to_owned()).or_default() += 1;
    }
    counts
}

fn expected<const N: usize>(counts: [(&str, usize); N]) -> BTreeMap<String, usize> {
    counts.map(|(row, count)| (row.to_owned(), count)).into()
}

#[test]
fn an_export_has_the_game_s_names_and_the_biomes_colours_and_so_has_an_import() {
    let sandbox = with_world();
    let all = expected([(STONE, 1024), (GRASS, 512), (KELP, 512), (WATER, 256)]);
    assert_eq!(census(&sandbox, "w", "block"), all);
    let coloured = census(&sandbox, "w/level.dat", "x,y,z,r,g,b,block");
    assert!(
        coloured
            .keys()
            .any(|row| row.starts_with("-640,3,32,") && row.ends_with(KELP))
    );
    assert_eq!(census(&sandbox, "w --box 0,1,0,31,1,15", "r,g,b").len(), 2);
    let from_afar = census(&sandbox, "w --box=-640,2,32,-625,3,47 --level 1", "block");
    assert_eq!(from_afar, expected([(WATER, 64)]));

    sandbox.output("new a.voxweir --from w");
    fs::remove_dir_all(sandbox.path("w")).unwrap();
    sandbox.output("verify a.voxweir");
    assert_eq!(census(&sandbox, "a.voxweir", "x,y,z,r,g,b,block"), coloured);

    let script = format!("replace 0 0 0 31 9 15 {GRASS} air\nset 0 9 0 minecraft:oak_log[axis=x]");
    fs::write(sandbox.path("script.txt"), script).unwrap();
    sandbox.output("edit a.voxweir script.txt");
    let edited = expected([(STONE, 512), ("minecraft:oak_log[axis=x]", 1)]);
    assert_eq!(
        census(&sandbox, "a.voxweir --box 0,0,0,99,99,99", "block"),
        edited
    );
}

#[test]
fn a_script_on_an_import_speaks_the_game_s_names() {
    let sandbox = with_world();
    sandbox.output("new a.voxweir --from w");
    let script = "set 0 9 0 minecraft:oak_slab[type=top,waterlogged=true]
        replace 0 9 0 1 9 0 minecraft:oak_slab minecraft:stone_slab
        replace 0 9 0 1 9 0 minecraft:cave_air minecraft:sand
        box 0 0 0 31 8 15 Minecraft:Air";
    fs::write(sandbox.path("script.txt"), script).unwrap();
    sandbox.output("edit a.voxweir script.txt");
    let slab = "\"minecraft:stone_slab[type=top,waterlogged=true]\"";
    let edited = census(&sandbox, "a.voxweir --box 0,0,0,99,99,99", "block");
    assert_eq!(edited, expected([(slab, 1), ("minecraft:sand", 1)]));

    for (block, advice) in [
        ("oak_log[axis=q]", "use x|y|z"),
        ("water[level=99]", "up to 15"),
        ("sand[a=1]", "no key `a`"),
    ] {
        fs::write(
            sandbox.path("script.txt"),
            format!("set 0 0 0 minecraft:{block}"),
        )
        .unwrap();
        let line = sandbox.failure(1, "edit a.voxweir script.txt");
        assert!(line.contains(advice), "{line}");
    }
}

#[test]
fn a_damaged_chunk_is_named_and_fails_an_export_or_an_import_that_has_the_rest() {
    let sandbox = with_world();
    let mut cut = chunk([33, 0], "minecraft:plains", &[STONE]);
    cut.truncate(100);
    let sound = chunk([32, 0], "minecraft:plains", &[STONE]);
    write_region(
        &sandbox.path("w/region"),
        &[([32, 0], sound), ([33, 0], cut)],
    );
    for arguments in ["export w -o all.csv", "new a.voxweir --from w"] {
        let output = sandbox.command(arguments).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{stderr}");
        assert!(
            stderr.contains("chunk (33, 0) in") && stderr.contains("lacks 1 damaged chunk"),
            "{stderr}"
        );
    }
    assert_eq!(sandbox.rows("all.csv").len(), 2304 + 256);
    assert_eq!(census(&sandbox, "a.voxweir", "block")[STONE], 1024 + 256);
    let report = sandbox.report(&format!("render w -o a.png {PICTURE}"));
    assert_eq!(report["chunks"]["damaged"], 1);
}

#[cfg(unix)]
#[test]
fn a_region_that_cannot_be_opened_is_damage() {
    let sandbox = with_world();
    std::os::unix::fs::symlink("gone", sandbox.path("w/region/r.1.0.mca")).unwrap();
    let output = sandbox.command("export w -o all.csv").output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(
        (output.status.code(), stderr.lines().count()),
        (Some(1), 2),
        "{stderr}"
    );
    assert!(stderr.contains("r.1.0.mca is damaged: it cannot be opened"));
    assert_eq!(sandbox.rows("all.csv").len(), 2304);
}

#[test]
fn a_second_opening_reads_only_the_regions_that_have_changed() {
    let sandbox = with_world();
    let far = sandbox.path("w/region/r.-2.0.mca");
    let render = |cache: &str| {
        sandbox.output(&format!(
            "render w -o a.png {PICTURE} --camera=-632,300,40,0,-90 {cache}"
        ));
        sandbox.picture("a.png").1[27 * 96 + 48]
    };
    let sea = render("");
    assert!(sea[2] > sea[0] && sea != [255, 0, 255], "{sea:?}");

    // With its length and its date as they were, only reading it would show the change.
    let date = far.metadata().unwrap().modified().unwrap();
    let lava = chunk([-40, 2], "minecraft:plains", &["minecraft:lava[level=0]"]);
    write_region(&sandbox.path("w/region"), &[([-40, 2], lava)]);
    let set_date = |date| {
        File::options()
            .write(true)
            .open(&far)
            .unwrap()
            .set_modified(date)
            .unwrap()
    };
    set_date(date);
    assert_eq!(render(""), sea);
    let lava = render("--cache-mib 0");
    assert!(lava[0] > lava[2], "{lava:?}");
    set_date(date + std::time::Duration::from_secs(5));
    assert_eq!(render(""), lava);
}

#[test]
fn distant_damage_is_named_at_every_opening_and_the_land_around_it_is_cached() {
    let sandbox = with_world();
    let sound = |x| ([x, 0], chunk([x, 0], "minecraft:plains", &[STONE]));
    let mut chunks = Vec::from_iter((32..64).map(sound));
    chunks[5].1.truncate(100);
    write_region(&sandbox.path("w/region"), &chunks);
    let [first, second] = [(); 2].map(|()| {
        let arguments = format!("render w -o a.png {PICTURE} --camera=600,300,8,0,-90 --json");
        let output = sandbox.command(&arguments).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(stderr.contains("chunk (37, 0) in"), "{stderr}");
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(report["chunks"]["damaged"], 1);
        let read = report["chunks"]["generated"].as_u64().unwrap();
        (read, sandbox.picture("a.png"))
    });
    assert!(second.0 * 4 < first.0, "{} after {}", second.0, first.0);
    assert!(first.1 == second.1);
}

#[test]
fn the_last_pack_gives_its_textures_in_place_and_to_an_import() {
    let sandbox = with_world();
    let floor = ([0, 0], chunk([0, 0], "minecraft:plains", &[STONE]));
    write_region(&sandbox.path("w/region"), &[floor]);
    write_pack(&sandbox.path("red"), "stone", [255, 0, 0]);
    write_pack(&sandbox.path("green"), "stone", [0, 255, 0]);
    sandbox.output("new a.voxweir --from w");
    let middle = |arguments: &str| {
        sandbox.report(&format!(
            "render {arguments} -o a.png {PICTURE} --camera=8,6,8,0,-90"
        ));
        sandbox.picture("a.png").1[27 * 96 + 48].map(|channel| channel > 60)
    };
    assert_eq!(middle("w --pack red --pack green"), [false, true, false]);
    assert_eq!(middle("a.voxweir --pack red"), [true, false, false]);
}

#[test]
fn what_cannot_be_opened_is_explained() {
    let sandbox = with_world();
    fs::create_dir_all(sandbox.path("bedrock/db")).unwrap();
    fs::write(
        sandbox.path("bedrock/level.dat"),
        [10, 0, 0, 0, 4, 0, 0, 0, 10, 0, 0, 0],
    )
    .unwrap();
    for (arguments, words) in [
        ("export bedrock -o a.csv", "Bedrock Edition"),
        ("export w --dimension end -o a.csv", "it has `overworld`"),
        (
            "export empty --dimension end -o a.csv",
            "--dimension is for a Minecraft world",
        ),
        (
            "render empty --pack w -o a.png",
            "--pack is for a Minecraft world",
        ),
        ("render w --pack w -o a.png", "no `assets` folder"),
    ] {
        let line = sandbox.failure(1, arguments);
        assert!(line.contains(words), "{line}");
    }
}
