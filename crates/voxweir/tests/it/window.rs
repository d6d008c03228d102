//! `voxweir view`, in a real window with real key presses.

use std::thread::sleep;
use std::time::Duration;

use nix::sys::signal::Signal;
use voxweir_world::Edit;

use crate::building::write_data;
use crate::desktop::{ABOVE_THE_ORIGIN, Window, eventually, exported};
use crate::editing::with_empty_save;
use crate::sandbox::Sandbox;

fn is_drawing(title: &str) -> bool {
    !title.contains("| 0 fps")
}

#[test]
fn the_window_flies_and_survives_resizing_and_minimising_in_mid_upload() {
    let sandbox = Sandbox::new().with("SPLITQ_TRANSFER_DELAY_MS", "100");
    let window = Window::open(
        &sandbox,
        "--size 200x120 --view-distance 200 --camera=0,90,0,90,-20 --staging-mib 1",
    );
    window.hold("w", |camera| camera[0] > 10.0);
    window.hold("space", |camera| camera[1] > 95.0);

    // The camera keeps moving, so that there are always uploads under way.
    window.act("keydown ctrl keydown w");
    for size in ["333 211", "1 1", "97 400", "240 135"] {
        window.act(&format!("windowsize ID {size}"));
        sleep(Duration::from_millis(150));
    }
    window.act("keyup w keyup ctrl windowminimize ID");
    window.await_title("the view completes while minimised", |title| {
        !is_drawing(title) && title.contains("view complete")
    });
    window.act("windowactivate --sync ID");
    window.await_title("drawing resumes", is_drawing);
    window.hold("Up", |camera| camera[4] > -15.0);
    window.quit();
}

#[test]
fn clicks_dig_and_place_and_an_interrupt_saves_them() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("script"), "box 0 -2 0 0 0 0 #ff0000").unwrap();
    sandbox.output("new tower.voxweir --from empty");
    sandbox.output("edit tower.voxweir script");
    let window = Window::open(&sandbox, &format!("tower.voxweir {ABOVE_THE_ORIGIN}"));
    window.await_text("view complete");
    window.act("mousemove --sync --window ID 100 60 click 2");
    window.await_text("all saved | #ff0000");

    for (action, top) in [
        ("click 1", -1),
        ("click 1", -2),
        ("key z", -1),
        ("click 3", 0),
    ] {
        window.act(&format!("{action} key F5"));
        eventually(&format!("`{action}` is saved"), || {
            (exported(&sandbox, "tower.voxweir").last() == Some(&[0, top, 0])).then_some(())
        });
    }
    // The title shows the key, so the click before it has arrived too.
    window.act("click 3 key bracketright");
    window.await_text("radius 1");
    window.app.signal(Signal::SIGINT);
    assert_eq!(window.app.await_exit(), (Some(0), vec![]));
    assert_eq!(
        exported(&sandbox, "tower.voxweir"),
        [-2, -1, 0, 1].map(|y| [0, y, 0])
    );
}

#[test]
fn a_world_that_is_not_a_save_says_so_and_a_key_makes_it_one() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("world.voxweir"), "someone else's").unwrap();
    let window = Window::open(&sandbox, &format!("empty {ABOVE_THE_ORIGIN}"));
    window.await_text("no save yet");
    window.place_a_block();
    window.act("key F5");
    window.await_text("now kept in world-2.voxweir");
    window.quit();
    assert_eq!(exported(&sandbox, "world-2.voxweir").len(), 1);
    assert_eq!(sandbox.text("world.voxweir"), "someone else's");
}

#[test]
fn keys_change_the_distances_the_tint_and_the_overlay() {
    let sandbox = Sandbox::new();
    let window = Window::open(
        &sandbox,
        "--size 320x240 --view-distance 100 --detail-distance 40",
    );
    for (keys, answer) in [
        ("F4 equal", "view 200, detail 40"),
        ("F4 F3 period", "view 200, detail 50"),
        ("F3 minus comma", "view 100, detail 40"),
    ] {
        window.act(&format!("key {keys}"));
        window.await_text(answer);
        window.await_text("view complete");
    }
    window.quit();
}

#[test]
fn the_default_detail_distance_follows_the_window_s_height() {
    let sandbox = Sandbox::new();
    let window = Window::open(
        &sandbox,
        "--size 64x48 --view-distance 2000 --camera=0,9000,0,0,0",
    );
    window.act("windowsize --sync ID 64 1440 key minus");
    // Three times a software driver's, or twice a GPU's.
    window.await_title("the detail distance has grown", |title| {
        title.contains("view 1000, detail 336") || title.contains("view 1000, detail 768")
    });
    window.quit();
}

#[test]
fn bodies_rewind_while_the_key_is_held() {
    let sandbox = Sandbox::new();
    let window = Window::open(&sandbox, "empty --size 200x120 --bodies 50");
    window.act("keydown r");
    window.await_text("rewinding the bodies");
    window.act("keyup r");
    window.await_text("no save yet");
    window.quit();
}

#[test]
fn a_pointer_that_reports_positions_turns_the_camera_by_how_far_it_is_dragged() {
    let sandbox = Sandbox::new();
    let window = Window::open(&sandbox, "empty --size 200x120 --camera=0,0,0,0,0");
    window.act("mousemove --sync --window ID 20 60 mousedown 1");
    window.act("mousemove --sync --window ID 120 60 mousemove --sync --window ID 120 80 mouseup 1");
    window.await_text("| 0,0,0,15,-3 |");
    // Looking around is no edit, so it makes no save.
    assert_eq!(window.quit(), [""; 0]);
    assert!(!sandbox.path("world.voxweir").exists());
}

#[test]
fn the_default_size_is_in_logical_pixels_and_a_given_one_is_not() {
    let sandbox = Sandbox::new().with("WINIT_X11_SCALE_FACTOR", "2");
    let width = |options: &str| -> u32 {
        let window = Window::open(&sandbox, &format!("empty --overlay none {options}"));
        let geometry = window.act("getwindowgeometry --shell ID");
        let width = geometry.lines().find_map(|it| it.strip_prefix("WIDTH="));
        width.unwrap().parse().unwrap()
    };
    // Twice either default is too wide for this screen, which is 800 pixels across.
    assert_eq!([width(""), width("--size 200x120")], [720, 200]);
}

#[test]
fn bodies_break_the_blocks_of_a_save_only_when_asked_to() {
    let sandbox = with_empty_save();
    sandbox.edit("box -8 0 -8 8 0 8 stone\nset 8 30 8 stone");
    let whole = exported(&sandbox, "w.voxweir");
    sandbox.output("new asked.voxweir --from w.voxweir");
    let open = |save| Window::open(&sandbox, &format!("{save} --size 64x48 --bodies 20"));
    // The one that must break nothing has the same bodies, and a head start.
    let [unasked, asked] = ["w.voxweir", "asked.voxweir --impacts"].map(open);
    eventually("a body breaks a block", || {
        (exported(&sandbox, "asked.voxweir").len() < whole.len()).then_some(())
    });
    asked.quit();
    unasked.quit();
    assert_eq!(exported(&sandbox, "w.voxweir"), whole);
}

#[test]
fn a_save_remembers_the_camera_unless_one_is_given() {
    let sandbox = with_empty_save();
    write_data(&sandbox, Edit::world_data("voxweir/camera", "5,NaN,5,0,0"));
    let open = |camera: &str, start: &str| {
        let window = Window::open(&sandbox, &format!("w.voxweir --size 200x120 {camera}"));
        window.await_text(&format!("| {start} |"));
        window
    };
    let window = open("", "0,0,0,0,0");
    window.act("mousemove --sync --window ID 20 60 mousedown 1");
    window.act("mousemove --sync --window ID 120 60 mouseup 1");
    window.await_text("| 0,0,0,15,0 |");
    window.act("key F5 z");
    window.await_text("nothing to undo");
    window.app.signal(Signal::SIGTERM);
    assert_eq!(window.app.await_exit(), (Some(0), vec![]));

    open("", "0,0,0,15,0").quit();
    open("--camera=7,8,9,10,11", "7,8,9,10,11").quit();
    let window = open("", "7,8,9,10,11");
    window.act("key Home");
    window.await_text("| 0,0,0,0,0 |");
    window.quit();
}

#[test]
fn a_camera_that_its_save_cannot_take_is_only_a_warning() {
    let sandbox = with_empty_save();
    let window = Window::open(&sandbox, &format!("w.voxweir {ABOVE_THE_ORIGIN}"));
    let rival = rusqlite::Connection::open(sandbox.path("w.voxweir")).unwrap();
    rival.execute_batch("BEGIN IMMEDIATE").unwrap();
    let log = window.quit();
    assert!(
        matches!(&log[..], [line] if line.starts_with("warning: cannot save the camera")),
        "{log:?}"
    );
    assert!(!sandbox.path("rescued.voxweir").exists());
}
