//! Edits of more chunks than memory may hold: undone, interrupted and killed.

use std::time::Duration;
use std::{fs, thread};

use voxweir_save::Save;

use crate::editing::{Running, with_empty_save};
use crate::sandbox::Sandbox;

fn stored_chunks(sandbox: &Sandbox) -> usize {
    let save = Save::open_read_only(sandbox.path("w.voxweir")).unwrap();
    save.chunk_keys().len()
}

/// Waits until a running editor has put chunks in the file.
fn wait_for_growth(sandbox: &Sandbox, from: usize) {
    let has_grown = |_| {
        thread::sleep(Duration::from_millis(2));
        fs::metadata(sandbox.path("w.voxweir")).unwrap().len() > from as u64
    };
    assert!((0..60_000).any(has_grown));
}

#[test]
fn an_edit_far_larger_than_the_memory_for_undo_is_undone() {
    let sandbox = with_empty_save();
    let script = "set 5 1 5 #000001\nbox 0 0 0 700 3 700 sand\nundo";
    fs::write(sandbox.path("s.txt"), script).unwrap();
    assert_eq!(
        sandbox.stdout("edit w.voxweir s.txt --ram-mib 16"),
        "saved 3\n"
    );
    assert_eq!(sandbox.blocks("w.voxweir"), [[5, 1, 5, 0, 0, 1]]);
}

#[test]
fn a_box_that_is_killed_half_way_leaves_none_of_its_chunks() {
    let sandbox = with_empty_save();
    let empty = sandbox.bytes("w.voxweir").len();
    let mut edit = Running::start(sandbox.command("edit w.voxweir - --ram-mib 16"));
    edit.send("box 0 0 0 8191 0 8191 sand\n");
    wait_for_growth(&sandbox, empty + 50_000);
    drop(edit);
    assert_eq!(stored_chunks(&sandbox), 0);
    assert_eq!(sandbox.edit("set 0 0 0 #000001").0, 0);
    assert_eq!(sandbox.blocks("w.voxweir"), [[0, 0, 0, 0, 0, 1]]);
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_a_script_of_large_edits_after_whole_lines() {
    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    let sandbox = with_empty_save();
    let empty = sandbox.bytes("w.voxweir").len();
    let line = |i: usize| format!("box 0 {} 0 4095 {} 4095 sand\n", 32 * i, 32 * i + 31);
    fs::write(sandbox.path("s.txt"), (0..40).map(line).collect::<String>()).unwrap();
    let mut edit = Running::start(sandbox.command("edit w.voxweir s.txt"));
    wait_for_growth(&sandbox, empty);
    kill(Pid::from_raw(edit.child.id() as i32), Signal::SIGINT).unwrap();
    let lines: usize = edit.result()["saved ".len()..].parse().unwrap();
    assert_eq!(edit.child.wait().unwrap().code(), Some(1));
    assert!(lines < 20, "{lines} lines ran");
    assert_eq!(stored_chunks(&sandbox), lines * 128 * 128);
}
