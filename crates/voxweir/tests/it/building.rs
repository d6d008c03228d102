//! The window's tools, and walking, with real key presses.

use voxweir_runtime::{Access, Opened};
use voxweir_save::Save;
use voxweir_voxel::{BlockPos, ChunkKey};
use voxweir_world::{Edit, NoMesher, WorldOptions};

use crate::desktop::{ABOVE_THE_ORIGIN, Window, eventually, exported};
use crate::editing::with_empty_save;
use crate::sandbox::Sandbox;

/// Looks straight down on a save that a script has built, with the pointer over block (0, 0, 0).
fn above(script: &str) -> (Sandbox, Window) {
    let sandbox = with_empty_save();
    sandbox.edit(script);
    let window = open_above(&sandbox);
    (sandbox, window)
}

fn open_above(sandbox: &Sandbox) -> Window {
    let window = Window::open(sandbox, &format!("w.voxweir {ABOVE_THE_ORIGIN}"));
    window.await_text("view complete");
    window.act("mousemove --sync --window ID 100 60");
    window
}

/// Edits the save as a game would.
pub(crate) fn write_data(sandbox: &Sandbox, edit: Edit) {
    let opened = Opened::from_save(sandbox.path("w.voxweir"), Access::Write).unwrap();
    let mut world = (opened.into_world(NoMesher, WorldOptions::default())).unwrap();
    world.edit(edit).unwrap();
    world.shutdown().unwrap();
}

/// Points at the top of a block of layer 0, where a block is 21 pixels wide.
fn point_at(window: &Window, [x, z]: [i32; 2]) {
    let [x, y] = [100 + 21 * x, 60 + 21 * z];
    window.act(&format!("mousemove --sync --window ID {x} {y}"));
}

fn named_blocks(sandbox: &Sandbox) -> Vec<String> {
    sandbox.output("export w.voxweir -o named.csv --columns x,y,z,block");
    let text = sandbox.text("named.csv").replace('"', "");
    let mut rows = Vec::from_iter(text.lines().skip(1).map(str::to_owned));
    rows.sort();
    rows
}

#[test]
fn a_selection_is_cut_turned_and_pasted_with_its_states_and_its_data() {
    let sandbox = with_empty_save();
    sandbox.edit("set 0 0 0 glass\nset 1 0 0 log[axis=x]\nset 0 1 1 stone\nset -3 0 0 sand");
    write_data(&sandbox, Edit::block_data([1, 0, 0].into(), "3 apples"));
    let window = open_above(&sandbox);
    window.act("key c");
    window.await_text("nothing is selected; M marks a corner");
    window.act("key m");
    point_at(&window, [1, 0]);
    window.act("key m Prior x");
    window.await_text("copied 2 blocks; V takes the copy up | stone, 2x2x1 selected");
    point_at(&window, [-3, 0]);
    window.act("key v t click 3 key BackSpace");
    window.await_text("| a copy of 1x1x2 |");
    window.quit();
    assert_eq!(
        named_blocks(&sandbox),
        [
            "-3,0,0,sand",
            "-3,1,0,glass",
            "-3,1,1,log[axis=z]",
            "0,1,1,stone"
        ]
    );
    let mut save = Save::open_read_only(sandbox.path("w.voxweir")).unwrap();
    let data = [[1, 0, 0], [-3, 1, 1]].map(BlockPos::from).map(|at| {
        let chunk = save.read_chunk(ChunkKey::containing(at, 0)).unwrap();
        chunk.unwrap().block_data(at.in_chunk()).to_vec()
    });
    assert_eq!(data, [&b""[..], b"3 apples"]);
}

#[test]
fn a_selection_is_filled_and_erased_and_the_brush_can_be_a_cube() {
    let (sandbox, window) = above("set 0 0 0 sand\nset 2 0 1 sand");
    let await_count = |keys: &str, count| {
        window.act(&format!("{keys} key F5"));
        eventually(&format!("`{keys}` leaves {count} blocks"), || {
            (exported(&sandbox, "w.voxweir").len() == count).then_some(())
        });
    };
    window.act("key m");
    point_at(&window, [2, 1]);
    await_count("key m Prior Prior Next Return", 12);
    await_count("key Delete", 0);
    await_count("key b bracketright click 3", 27);
    window.quit();
}

#[test]
fn a_click_in_the_palette_chooses_a_block_and_edits_nothing() {
    let (sandbox, window) = above("set 0 0 0 stone");
    window.act("key F3 F3");
    // A click chooses from what has been drawn, so it is tried until a frame has shown the palette.
    eventually("a swatch is chosen", || {
        window.act("mousemove --window ID 100 40 key Tab sleep 0.3 click 1 sleep 0.3");
        Some(()).filter(|()| !window.act("getwindowname ID").contains("| stone |"))
    });
    window.quit();
    assert_eq!(named_blocks(&sandbox), ["0,0,0,stone"]);
}

#[test]
fn a_walker_lands_takes_a_slab_stops_at_a_wall_and_is_not_built_on() {
    let (sandbox, window) =
        above("box -1 0 -6 1 0 1 stone\nbox -1 1 -5 1 1 -3 stone_slab\nbox -1 1 -6 1 4 -6 glass");
    let before = exported(&sandbox, "w.voxweir");
    window.act("key f");
    window.await_text("walking | 0,3,0,");
    window.act("click 3");
    window.await_text("you are standing there");
    window.act("keydown w");
    window.await_text("walking | 0,3,-5,");
    window.act("keyup w keydown shift");
    window.await_text("crouching | 0,3,-5,");
    window.act("keyup shift key f");
    window.hold("space", |camera| camera[1] > 9.0);
    window.quit();
    assert_eq!(exported(&sandbox, "w.voxweir"), before);
}

#[test]
fn escape_closes_the_help_and_the_palette_before_it_quits() {
    let (_sandbox, window) = above("set 0 0 0 stone");
    window.act("key Tab F1 Escape Escape bracketright");
    window.await_text("radius 1");
    window.quit();
}
