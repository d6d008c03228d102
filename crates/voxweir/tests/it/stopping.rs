//! However the app ends, its edits are kept.

use std::fs;
use std::process::Command;

use nix::sys::signal::Signal;

use crate::desktop::{ABOVE_THE_ORIGIN, Window, exported};
use crate::editing::{Running, with_empty_save};
use crate::sandbox::Sandbox;

const KEPT: &str = "the edits are kept in world.voxweir";

/// The same command, run by another program.
fn wrapped(wrapper: &[&str], inner: &Command) -> Command {
    let mut command = Command::new(wrapper[0]);
    (command.args(&wrapper[1..]).arg(inner.get_program())).args(inner.get_args());
    command.current_dir(inner.get_current_dir().unwrap());
    for (name, value) in inner.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command
}

/// A window with a block just placed in it. It ignores no signal, even if the tests do.
fn edited(sandbox: &Sandbox, world: &str) -> Window {
    let view = sandbox.command(&format!("view {world} {ABOVE_THE_ORIGIN}"));
    let window = Window::run(wrapped(&["env", "--default-signal"], &view));
    window.place_a_block();
    window
}

#[test]
fn a_hang_up_stops_an_editor_unless_it_runs_under_nohup() {
    for (wrapper, code) in [(&["nohup"][..], 0), (&["env", "--default-signal"], 1)] {
        let sandbox = with_empty_save();
        let mut edit = Running::start(wrapped(wrapper, &sandbox.command("edit w.voxweir -")));
        edit.send("set 0 0 0 stone\nflush\n");
        assert_eq!(edit.result(), "saved 2");
        let id = nix::unistd::Pid::from_raw(edit.child.id() as i32);
        nix::sys::signal::kill(id, Signal::SIGHUP).unwrap();
        if code == 0 {
            edit.send("set 1 0 0 stone\nflush\n");
            assert_eq!(edit.result(), "saved 4");
        } else {
            assert!(edit.log().contains("interrupted"));
        }
        assert_eq!(edit.child.wait().unwrap().code(), Some(code));
    }
}

#[test]
fn a_signal_keeps_the_edits_of_a_world_with_no_save_in_a_new_one() {
    for signal in [Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT] {
        let sandbox = Sandbox::new();
        let window = edited(&sandbox, "empty");
        window.app.signal(signal);
        assert_eq!(window.app.await_exit(), (Some(0), vec![KEPT.into()]));
        assert_eq!(exported(&sandbox, "world.voxweir").len(), 1);
    }
}

#[test]
fn quitting_makes_a_save_only_if_there_are_edits() {
    let sandbox = Sandbox::new();
    let window = Window::open(&sandbox, "empty --size 200x120");
    window.act("key z");
    window.await_text("nothing to undo");
    assert_eq!(window.quit(), [""; 0]);
    assert_eq!(fs::read_dir(sandbox.path("")).unwrap().count(), 0);
    assert_eq!(edited(&sandbox, "empty").quit(), [KEPT]);
    assert_eq!(exported(&sandbox, "world.voxweir").len(), 1);
}

#[test]
fn a_lost_display_or_a_failed_frame_keeps_the_last_edit() {
    type Ending = fn(&Window);
    let endings: [(&str, Ending); 5] = [
        // With no frames to fail, Xlib is the first to know.
        ("hidden connection", |window| {
            window.act("windowminimize --sync ID");
            window.await_text("| 0 fps");
            window.act("windowkill ID");
        }),
        ("connection", |window| drop(window.act("windowkill ID"))),
        ("window", |window| drop(window.act("windowclose ID"))),
        ("server", |window| {
            window.desktop.server.signal(Signal::SIGKILL)
        }),
        // No device draws so wide a picture.
        ("frame", |window| {
            window.act("set_window --overrideredirect 1 ID windowsize ID 32767 1");
        }),
    ];
    for (lost, end) in endings {
        // With no save, no autosave can have kept the edit.
        let sandbox = Sandbox::new();
        let window = edited(&sandbox, "empty");
        end(&window);
        let (code, log) = window.app.await_exit();
        assert!(matches!(code, Some(0 | 1)), "{lost}: {code:?}, {log:?}");
        assert!(log.contains(&KEPT.into()), "{lost}: {log:?}");
        assert_eq!(exported(&sandbox, "world.voxweir").len(), 1, "{lost}");
    }
}

#[test]
fn a_lost_display_leaves_the_last_edit_in_its_own_save() {
    let sandbox = with_empty_save();
    let window = edited(&sandbox, "w.voxweir");
    window.act("windowkill ID");
    let (code, log) = window.app.await_exit();
    assert_eq!(code, Some(1));
    assert!(log.last().unwrap().starts_with("error: "), "{log:?}");
    assert_eq!(exported(&sandbox, "w.voxweir").len(), 1);
    assert!(!sandbox.path("rescued.voxweir").exists());
}

#[test]
fn edits_that_their_save_cannot_take_go_to_a_copy_of_it() {
    let sandbox = with_empty_save();
    sandbox.edit("set 50 0 0 stone");
    let window = Window::open(&sandbox, &format!("w.voxweir {ABOVE_THE_ORIGIN}"));
    let rival = rusqlite::Connection::open(sandbox.path("w.voxweir")).unwrap();
    rival.execute_batch("BEGIN IMMEDIATE").unwrap();
    window.place_a_block();
    let log = window.quit();
    let line = log.last().unwrap();
    assert!(
        line.ends_with("; they are kept in rescued.voxweir"),
        "{log:?}"
    );
    drop(rival);
    let counts = ["w.voxweir", "rescued.voxweir"].map(|save| exported(&sandbox, save).len());
    assert_eq!(counts, [1, 2]);
}

#[test]
fn when_no_save_can_be_made_the_window_stays_open_and_says_so() {
    let sandbox = Sandbox::new().with("TMPDIR", "/nowhere");
    fs::create_dir(sandbox.path("gone")).unwrap();
    let mut view = sandbox.command(&format!("view empty {ABOVE_THE_ORIGIN}"));
    view.current_dir(sandbox.path("gone"));
    let window = Window::run(view);
    window.place_a_block();
    fs::remove_dir(sandbox.path("gone")).unwrap();
    window.act("key Escape");
    window.await_text("close again to lose the edits");
    window.app.signal(Signal::SIGTERM);
    let (code, log) = window.app.await_exit();
    assert_eq!(code, Some(1));
    assert!(
        log[1].starts_with("error: edits are lost: cannot make a new save"),
        "{log:?}"
    );
}
