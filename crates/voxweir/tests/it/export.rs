//! `voxweir export`.

use crate::editing::with_empty_save;
use crate::sandbox::Sandbox;

#[test]
fn a_vox_file_is_turned_upright_and_can_be_cut_to_a_box() {
    let sandbox = Sandbox::new();
    sandbox.write_vox("Two.VOX", [2, 4, 6], &[[0, 0, 0, 1], [1, 3, 5, 2]]);
    sandbox.output("export Two.VOX -o all.CSV");
    assert_eq!(
        sandbox.rows("all.CSV"),
        [[-1, -3, 1, 255, 255, 255], [0, 2, -2, 255, 255, 204]]
    );
    assert_eq!(
        sandbox.stdout("export Two.VOX -o one.csv --box 9,9,9,-1,-3,1 --json"),
        "{\"blocks\":1}\n"
    );
    assert_eq!(sandbox.rows("one.csv"), [[-1, -3, 1, 255, 255, 255]]);
}

#[test]
fn terrain_depends_on_the_seed_and_not_on_the_threads_or_the_box() {
    let sandbox = Sandbox::new();
    let export = |name: &str, options: &str| {
        sandbox.output(&format!("export TERRAIN -o {name} {options}"));
        sandbox.rows(name)
    };
    let whole = export("a.csv", "--box -40,-40,-3,40,400,3 --threads 1");
    assert!(whole.len() > 10_000);
    export("b.csv", "--box -40,-40,-3,40,400,3 --threads 5");
    assert!(sandbox.text("a.csv") == sandbox.text("b.csv"));
    assert!(whole != export("c.csv", "--box -40,-40,-3,40,400,3 --seed 1"));
    assert!(
        whole
            .into_iter()
            .filter(|row| row[0] >= 7)
            .eq(export("d.csv", "--box 7,-40,-3,40,400,3"))
    );
}

#[test]
fn a_vox_file_keeps_the_voxels_past_its_size_and_may_have_an_unused_empty_shape() {
    let sandbox = Sandbox::new();
    let tower: Vec<_> = (0..10).map(|z| [0, 0, z, 1]).collect();
    sandbox.write_vox("a.vox", [4; 3], &tower);
    let expected: Vec<_> = (-2..8).map(|y| [-2, y, 1, 255, 255, 255]).collect();
    assert_eq!(sandbox.blocks("a.vox"), expected);
    sandbox.output("new a.voxweir --from a.vox");
    assert_eq!(sandbox.blocks("a.voxweir"), expected);

    // The root shows model 0, and node 4 shows none.
    let mut file = sandbox.bytes("a.vox");
    for fields in [&[20, 0, 0, 0, 1, 0, 0][..], &[12, 0, 4, 0, 0]] {
        file.extend(b"nSHP");
        file.extend(fields.iter().copied().flat_map(i32::to_le_bytes));
    }
    std::fs::write(sandbox.path("a.vox"), file).unwrap();
    assert_eq!(sandbox.blocks("a.vox"), expected);
}

#[test]
fn a_vox_export_says_when_magicavoxel_would_not_show_it_all() {
    let sandbox = with_empty_save();
    let warnings =
        || String::from_utf8(sandbox.output("export w.voxweir -o a.vox").stderr).unwrap();
    sandbox.edit("set -1000 -1000 -1000 stone\nset 999 999 999 stone");
    assert_eq!(warnings(), "");
    sandbox.edit("set 1000 0 0 stone\nset 0 -1001 0 stone\nset 0 0 1000 stone");
    assert_eq!(
        warnings(),
        "warning: MagicaVoxel shows only -1000 to 999 on each axis, which leaves out 3 of the 5 blocks; a.vox holds them all\n"
    );
    assert_eq!(sandbox.blocks("a.vox"), sandbox.blocks("w.voxweir"));
}

#[test]
fn the_columns_are_chosen_and_the_air_can_be_listed() {
    let sandbox = with_empty_save();
    assert_eq!(sandbox.edit("set 31 0 0 #010203\nset 32 0 0 stone").0, 0);
    sandbox.output("export w.voxweir -o a.csv --box 30,0,0,33,0,0 --air --columns Block,x,b,block");
    let blue = sandbox.blocks("w.voxweir")[1][5];
    let expected = format!(
        "block,x,b,block\nair,30,0,air\n#010203,31,3,#010203\nstone,32,{blue},stone\nair,33,0,air\n"
    );
    assert_eq!(sandbox.text("a.csv"), expected);
    assert!(
        sandbox
            .failure(2, "export w.voxweir -o a.csv --air")
            .contains("--box")
    );
    assert!(
        sandbox
            .failure(2, "export w.voxweir -o a.csv --columns x,w")
            .contains("block")
    );
    assert!(
        sandbox
            .failure(1, "export w.voxweir -o a.vox --columns x")
            .contains(".csv")
    );
}

#[test]
fn a_level_has_a_voxel_at_the_lowest_block_of_each_cube_that_holds_an_edit() {
    let sandbox = with_empty_save();
    assert_eq!(
        sandbox
            .edit("box 0 0 0 15 7 7 #000001\nset -1 9000 5 #000002")
            .0,
        0
    );
    assert_eq!(
        sandbox.blocks("w.voxweir --level 3"),
        [
            [-8, 9000, 0, 0, 0, 2],
            [0, 0, 0, 0, 0, 1],
            [8, 0, 0, 0, 0, 1]
        ]
    );
}

#[test]
fn a_level_of_a_save_is_the_terrains_but_for_what_its_edits_have_changed() {
    let (sandbox, within) = (
        Sandbox::new(),
        "--level 3 --box -160,-64,-1120,159,400,-801",
    );
    sandbox.output("new w.voxweir");
    let terrain = sandbox.blocks(&format!("terrain {within}"));
    let clearing = "box -96 0 -1056 95 400 -865 air\n";
    assert_eq!(sandbox.edit(format!("{clearing}undo")).0, 0);
    assert!(sandbox.blocks(&format!("w.voxweir {within}")) == terrain);

    assert_eq!(sandbox.edit(clearing).0, 0);
    let cleared = sandbox.blocks(&format!("w.voxweir {within}"));
    // The rock that fills a cave at coarse levels may stay where it touches a wall.
    let is_inside = |row: &[i32; 6]| matches!(row, [-88..88, 8..=400, -1048..-872, ..]);
    assert!(terrain.iter().any(is_inside) && !cleared.iter().any(is_inside));
    assert!(2 * cleared.len() > terrain.len());
}

#[test]
fn sky_light_is_shaded_by_an_edit_at_any_height_and_needs_full_detail() {
    let sandbox = with_empty_save();
    let script = "box 28 900000 -9 40 900000 9 stone\nset 33 0 0 stone\nset 26 3 0 water\n";
    assert_eq!(sandbox.edit(script).0, 0);
    let export = "export w.voxweir -o a.csv --box 26,0,0,34,0,0 --air --columns x,sky,light";
    sandbox.output(export);
    let rows = sandbox.text("a.csv").replace('\n', " ");
    insta::assert_snapshot!(rows, @"x,sky,light 26,14,0 27,15,0 28,14,0 29,13,0 30,12,0 31,11,0 32,10,0 33,0,0 34,8,0");
    let refusal = sandbox.failure(1, &format!("{export} --level 1"));
    assert!(refusal.contains("only full detail has light"), "{refusal}");
}

#[test]
fn a_vox_file_has_glass_and_light_unless_told_not_to_and_a_save_keeps_either() {
    let sandbox = with_empty_save();
    sandbox.write_vox("a.vox", [1; 3], &[[0, 0, 0, 1], [1, 0, 0, 2]]);
    let mut file = sandbox.bytes("a.vox");
    // Index 1 is an emitter and index 2 is glass, each with a weight of 1.
    for (index, kind) in [(1, 3), (2, 2)] {
        file.extend(b"MATT");
        file.extend(
            [16, 0, index, kind, 1_f32.to_bits(), 0]
                .map(u32::to_le_bytes)
                .concat(),
        );
    }
    std::fs::write(sandbox.path("a.vox"), file).unwrap();
    let rows = |world: &str| {
        sandbox.output(&format!(
            "export {world} -o a.csv --columns block,b,sky,light"
        ));
        sandbox.text("a.csv")
    };
    let lit = "block,b,sky,light\n#ffffff[glow=13],255,0,13\n#ffffcc[alpha=51],204,14,12\n";
    let plain = "block,b,sky,light\n#ffffff,255,0,0\n#ffffcc,204,0,0\n";
    assert_eq!([rows("a.vox"), rows("a.vox --no-materials")], [lit, plain]);

    sandbox.output("export a.vox -o copy.vox");
    assert_eq!(
        [rows("copy.vox"), rows("copy.vox --no-materials")],
        [lit, plain]
    );

    sandbox.output("new lit.voxweir --from a.vox");
    sandbox.output("new plain.voxweir --from a.vox --no-materials");
    assert_eq!([rows("lit.voxweir"), rows("plain.voxweir")], [lit, plain]);
    let refusal = sandbox.failure(1, "export lit.voxweir -o a.csv --no-materials");
    assert!(refusal.contains("keeps them"), "{refusal}");

    assert_eq!(sandbox.edit("stamp a.vox 0 0 0").0, 0);
    assert_eq!(rows("w.voxweir"), lit);
    sandbox.output("edit w.voxweir script.txt --no-materials");
    assert_eq!(rows("w.voxweir"), plain);
}
