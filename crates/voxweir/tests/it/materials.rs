//! Built-in blocks, textures and a user's own set.

use std::collections::HashSet;
use std::fs::{self, File};

use voxweir_runtime::Base;
use voxweir_voxel::{Block, BlockRegistry};

use crate::editing::with_empty_save;
use crate::sandbox::Sandbox;

/// The colours on the south side of block 0, 0, 0.
fn colours_seen(sandbox: &Sandbox, options: &str) -> HashSet<[u8; 3]> {
    let view = "--size 32x32 --camera 0.5,0.5,1.5,0,0 --background 0000ff --no-light";
    sandbox.output(&format!("render w.voxweir -o a.png {view} {options}"));
    sandbox.picture("a.png").1.into_iter().collect()
}

fn names(sandbox: &Sandbox) -> Vec<String> {
    sandbox.output("export w.voxweir --columns block -o a.csv");
    let text = sandbox.text("a.csv");
    text.lines().skip(1).map(|it| it.replace('"', "")).collect()
}

#[test]
fn built_in_blocks_work_in_any_world_and_have_textures() {
    let sandbox = with_empty_save();
    assert_eq!(sandbox.edit("set 1 0 0 stone_slab[type=top]").0, 0);
    let script = "set 0 0 0 bricks\nset 2 0 0 Stone_Slab\nset 3 0 0 stone_stairs[facing=east]\nset 4 0 0 torch";
    assert_eq!(sandbox.edit(script).0, 0);
    let stairs = "stone_stairs[facing=east,half=bottom,shape=straight]";
    let slabs = ["stone_slab[type=top]", "stone_slab[type=bottom]"];
    assert_eq!(
        names(&sandbox),
        ["bricks", slabs[0], slabs[1], stairs, "torch"]
    );
    assert!(colours_seen(&sandbox, "").len() > 10);
    assert_eq!(colours_seen(&sandbox, "--no-textures").len(), 1);

    let (code, printed) = sandbox.edit("set 0 0 0 log[axis=up]");
    assert!(
        code == 1 && printed.contains("use log[axis=y|x|z]"),
        "{printed}"
    );
}

#[test]
fn a_saves_own_block_keeps_a_built_in_name_and_its_look() {
    let (sandbox, mut blocks) = (Sandbox::new(), BlockRegistry::new());
    blocks
        .register(Block::opaque("torch", [0, 200, 0]))
        .unwrap();
    let save = Base::Empty.create_save(sandbox.path("w.voxweir"), &blocks);
    save.unwrap().close().unwrap();
    assert_eq!(sandbox.edit("set 0 0 0 torch").0, 0);
    assert_eq!(sandbox.blocks("w.voxweir"), [[0, 0, 0, 0, 200, 0]]);
    assert_eq!(
        colours_seen(&sandbox, ""),
        colours_seen(&sandbox, "--no-textures")
    );
}

#[test]
fn a_users_set_gives_blocks_and_textures() {
    let sandbox = with_empty_save();
    let mut encoder = png::Encoder::new(File::create(sandbox.path("a b.png")).unwrap(), 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&[250, 20, 90])
        .unwrap();
    let write = |name, text| fs::write(sandbox.path(name), text).unwrap();
    write(
        "materials.toml",
        "[ruby]\ntexture = 'a b.png'\nglow = 1\ncolour = '#00c800'",
    );
    write("script.txt", "set 0 0 0 ruby");
    sandbox.output("edit w.voxweir script.txt --blocks .");
    assert_eq!(sandbox.blocks("w.voxweir"), [[0, 0, 0, 0, 200, 0]]);
    assert_eq!(
        colours_seen(&sandbox, "--blocks materials.toml"),
        [[250, 20, 90]].into()
    );
    assert!(colours_seen(&sandbox, "").iter().all(|it| it[0] == 0));

    write("bad.toml", "[ruby]\ntexture = 'gone.png'");
    let refusal = sandbox.failure(1, "render -o a.png --blocks bad.toml");
    assert!(
        refusal.contains("bad.toml, line 2: cannot use gone.png"),
        "{refusal}"
    );
    write("bad.toml", "[stone]\ncolour = '#000000'");
    let refusal = sandbox.failure(1, "render -o a.png --blocks bad.toml");
    assert!(
        refusal.contains("only its textures can change"),
        "{refusal}"
    );
}

#[test]
fn a_users_own_states_leave_the_built_in_block_as_it_is_and_are_found_by_their_exact_names() {
    let sandbox = with_empty_save();
    let write = |name, text| fs::write(sandbox.path(name), text).unwrap();
    let states = ["planks[old=true,wet=true]", "planks[wet=true]"];
    let set = states.map(|name| format!("['{name}']\ncolour = '#00ff00'\n"));
    write("materials.toml", set.concat());
    for script in ["set 0 0 0 planks[wet=true]", "set 1 0 0 planks"] {
        write("script.txt", script.into());
        sandbox.output("edit w.voxweir script.txt --blocks .");
    }
    assert_eq!(names(&sandbox), [states[1], "planks"]);
}
