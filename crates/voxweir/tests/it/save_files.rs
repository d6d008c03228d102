//! What people do to a save's file while an editor has it open, or after one was killed.

use std::fs;

use crate::editing::{Running, with_empty_save};
use crate::sandbox::Sandbox;

const FIRST: [i32; 6] = [0, 0, 0, 0, 0, 1];
const SECOND: [i32; 6] = [99, 0, 0, 0, 0, 2];

/// An editor that has acknowledged one block, and waits for more.
fn editor(sandbox: &Sandbox) -> Running {
    let mut edit = Running::start(sandbox.command("edit w.voxweir -"));
    edit.send("set 0 0 0 #000001\nflush\n");
    assert_eq!(edit.result(), "saved 2");
    edit
}

#[test]
fn a_copy_has_what_was_acknowledged() {
    let sandbox = with_empty_save();
    let _edit = editor(&sandbox);
    fs::copy(sandbox.path("w.voxweir"), sandbox.path("copy.voxweir")).unwrap();
    assert_eq!(sandbox.blocks("copy.voxweir"), [FIRST]);
}

#[cfg(unix)]
#[test]
fn a_save_that_is_renamed_or_deleted_acknowledges_no_more_and_the_edits_go_to_a_new_one() {
    for is_deleted in [false, true] {
        let sandbox = with_empty_save();
        let mut edit = editor(&sandbox);
        fs::rename(sandbox.path("w.voxweir"), sandbox.path("b.voxweir")).unwrap();
        assert_eq!(sandbox.blocks("b.voxweir"), [FIRST]);
        if is_deleted {
            fs::remove_file(sandbox.path("b.voxweir")).unwrap();
        }
        edit.send("set 99 0 0 #000002\nflush\nset 5 5 5 stone\n");
        assert_eq!(
            edit.log(),
            "error: edits from line 3 on are not all saved in w.voxweir: cannot write chunk (3, 0, 0) of level 0: \
             it was renamed, replaced or deleted while it was open; the script up to line 4 is kept in rescued.voxweir"
        );
        assert_eq!(
            (edit.result(), edit.child.wait().unwrap().code()),
            (String::new(), Some(1))
        );
        assert_eq!(sandbox.blocks("rescued.voxweir"), [FIRST, SECOND]);
    }
}

#[test]
fn a_backup_that_is_restored_after_a_kill_is_the_backup() {
    let sandbox = with_empty_save();
    assert_eq!(sandbox.edit("set 99 0 0 #000002").0, 0);
    let backup = sandbox.bytes("w.voxweir");
    assert_eq!(sandbox.edit("sphere 300 0 0 50 sand").0, 0);
    drop(editor(&sandbox));
    fs::write(sandbox.path("w.voxweir"), backup).unwrap();
    assert_eq!(sandbox.blocks("w.voxweir"), [SECOND]);
}

#[test]
fn a_second_editor_is_refused_through_a_hard_link() {
    let sandbox = with_empty_save();
    fs::hard_link(sandbox.path("w.voxweir"), sandbox.path("b.voxweir")).unwrap();
    let _edit = editor(&sandbox);
    let refusal = sandbox.failure(1, "edit b.voxweir -");
    assert!(refusal.contains("another program has it open"), "{refusal}");
}

#[test]
fn a_new_save_from_an_old_one_has_room_for_new_kinds_of_block() {
    let sandbox = with_empty_save();
    let unused = (1..=u16::MAX).map(|number| format!("set 0 0 0 #00{number:04x}\n"));
    let script = unused.collect::<String>() + "set 0 0 0 #000001\nset 1 0 0 #010000";
    let (code, printed) = sandbox.edit(script);
    assert!(code == 1 && printed.contains("65,536 kinds"), "{printed}");

    sandbox.output("new copy.voxweir --from w.voxweir");
    fs::write(sandbox.path("more.txt"), "set 99 0 0 #000002").unwrap();
    sandbox.output("edit copy.voxweir more.txt");
    assert_eq!(sandbox.blocks("copy.voxweir"), [FIRST, SECOND]);
}
