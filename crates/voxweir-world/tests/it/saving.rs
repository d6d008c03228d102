//! When edits reach storage, and what the world says about that.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use voxweir_voxel::{BlockId, BlockPos, StorageError};
use voxweir_world::{Budget, EditError, Notice, SaveStatus};

use crate::fixture::*;

const AT: BlockPos = BlockPos::new(4, -6, 4);

/// What another world would find in the storage now.
fn stored_block(probe: &Probe, at: BlockPos) -> Option<BlockId> {
    let copy = Probe {
        stored: probe.stored.lock().unwrap().clone().into(),
        ..Probe::default()
    };
    let mut scene = Scene::with_probe(stepped(), Arc::new(copy));
    scene.complete(&[viewer(at.x.into(), at.z.into(), 20.0)]);
    scene.world.block(at)
}

#[test]
fn a_ticket_resolves_once_its_edits_are_stored_though_others_keep_coming() {
    let mut scene = Scene::new(stepped());
    scene.world.set_block(AT, BRICK).unwrap();
    let ticket = scene.world.save();
    let mut frames = 0;
    while scene.world.save_status(ticket) == SaveStatus::Pending {
        frames += 1;
        assert!(frames < 200, "the ticket never resolved");
        scene
            .world
            .set_block(BlockPos::new(8, -6, 4), [BRICK, STONE][frames % 2])
            .unwrap();
        scene.frame(&[viewer(0.0, 0.0, 20.0)], Budget::UNLIMITED, 1);
    }
    assert_eq!(scene.world.save_status(ticket), SaveStatus::Saved);
    assert_eq!(stored_block(&scene.probe, AT), Some(BRICK));
}

#[test]
fn an_autosave_writes_edits_and_retries_what_failed() {
    let mut options = stepped();
    options.autosave = Some(Duration::ZERO);
    let mut scene = Scene::new(options);
    let viewers = [viewer(0.0, 0.0, 20.0)];
    scene.probe.break_writes.store(true, SeqCst);
    scene.world.set_block(AT, BRICK).unwrap();
    scene.run_down(&viewers);
    assert!(scene.world.pop_error().is_some() && scene.world.stats().unsaved == 1);
    scene.probe.break_writes.store(false, SeqCst);
    scene.run_down(&viewers);
    assert_eq!(
        (scene.world.stats().unsaved, stored_block(&scene.probe, AT)),
        (0, Some(BRICK))
    );
}

#[test]
fn only_chunks_that_changed_are_written_when_they_leave_the_view() {
    let mut scene = Scene::new(stepped());
    scene.complete(&[viewer(0.0, 0.0, 60.0)]);
    scene.world.set_block(AT, BRICK).unwrap();
    scene
        .world
        .set_block(BlockPos::new(-4, -6, 4), STONE)
        .unwrap();
    scene.complete(&[]);
    assert_eq!(
        (
            scene.probe.writes.load(SeqCst),
            stored_block(&scene.probe, AT)
        ),
        (1, Some(BRICK))
    );
}

#[test]
fn saves_that_are_asked_for_during_a_write_share_the_next() {
    let mut scene = Scene::new(stepped());
    let viewers = [viewer(0.0, 0.0, 40.0)];
    scene.complete(&viewers);
    for block in [BlockId::AIR, STONE, BRICK] {
        scene.world.set_block(AT, block).unwrap();
        scene.world.save();
        scene.frame(&viewers, Budget::UNLIMITED, 0);
    }
    scene.complete(&[]);
    assert_eq!(
        (
            scene.probe.writes.load(SeqCst),
            stored_block(&scene.probe, AT)
        ),
        (2, Some(BRICK))
    );
}

#[test]
fn while_writes_fail_unsaved_chunks_stop_at_their_cap() {
    let mut options = stepped();
    options.max_unsaved_chunks = 4;
    let mut scene = Scene::new(options);
    let at = |chunk: i32| BlockPos::new(chunk * 32, -6, 4);
    scene.probe.break_writes.store(true, SeqCst);
    (0..9).for_each(|chunk| scene.world.set_block(at(chunk), BRICK).unwrap());
    let ticket = scene.world.save();
    scene.run_down(&[]);
    assert_eq!(
        (
            scene.world.stats().resident,
            scene.world.save_status(ticket)
        ),
        (4, SaveStatus::Failed)
    );
    assert_eq!(
        scene.world.set_block(at(9), BRICK).unwrap_err().reason,
        EditError::Full
    );
    assert_eq!(scene.world.flush().unwrap_err().chunks, 9);

    scene.probe.break_writes.store(false, SeqCst);
    scene.world.flush().unwrap();
    assert_eq!(
        (
            scene.probe.writes.load(SeqCst),
            scene.world.save_status(ticket)
        ),
        (9, SaveStatus::Saved)
    );
}

#[test]
fn a_move_takes_old_and_new_edits_to_the_new_storage_or_changes_nothing() {
    let mut scene = Scene::new(stepped());
    let later = BlockPos::new(100, -6, 4);
    scene.world.set_block(AT, BRICK).unwrap();
    scene.world.flush().unwrap();
    scene
        .world
        .move_storage(|| Err::<ProbedStorage, _>(StorageError::new("no such folder")))
        .unwrap();
    scene.world.flush().unwrap();
    insta::assert_snapshot!(scene.world.pop_error().unwrap(), @"cannot move the world to its new storage: no such folder");
    assert_eq!(scene.world.pop_notice(), None);

    let new = Arc::new(Probe::default());
    let storage = ProbedStorage(Arc::clone(&new));
    scene.world.set_block(later, BRICK).unwrap();
    scene.world.move_storage(|| Ok(storage)).unwrap();
    scene.world.flush().unwrap();
    assert_eq!(scene.world.pop_notice(), Some(Notice::StorageMoved));
    assert_eq!(
        [AT, later].map(|at| stored_block(&new, at)),
        [Some(BRICK); 2]
    );
}

#[test]
fn a_ticket_resolves_though_its_chunk_is_edited_and_saved_in_every_frame() {
    let mut scene = Scene::new(stepped());
    let viewers = [viewer(0.0, 0.0, 20.0)];
    scene.world.set_block(AT, BRICK).unwrap();
    scene.complete(&viewers);
    let first = scene.world.save();
    for frame in 0..20 {
        let other = BlockPos::new(8, -6, 4);
        scene
            .world
            .set_block(other, [BRICK, STONE][frame % 2])
            .unwrap();
        scene.world.save();
        scene.frame(&viewers, Budget::UNLIMITED, usize::MAX);
    }
    assert_eq!(scene.world.save_status(first), SaveStatus::Saved);
}

#[test]
fn a_ticket_resolves_though_edits_to_unloaded_chunks_keep_coming() {
    for saves_every_frame in [false, true] {
        let mut scene = Scene::new(stepped());
        scene.world.set_block(AT, BRICK).unwrap();
        scene
            .world
            .set_block(BlockPos::new(4, 40, 4), BRICK)
            .unwrap();
        let ticket = scene.world.save();
        for chunk in 1..200 {
            let at = BlockPos::new(chunk * 32, -6, 4);
            scene.world.set_block(at, BRICK).unwrap();
            if saves_every_frame {
                scene.world.save();
            }
            scene.frame(&[], Budget::UNLIMITED, usize::MAX);
        }
        assert_eq!(scene.world.save_status(ticket), SaveStatus::Saved);
    }
}

#[test]
fn a_flush_gives_up_on_a_failing_disk_however_often_autosaves_are_due() {
    let mut options = stepped();
    options.autosave = Some(Duration::ZERO);
    let mut scene = Scene::new(options);
    scene.probe.break_writes.store(true, SeqCst);
    scene.world.set_block(AT, BRICK).unwrap();
    assert_eq!(scene.world.flush().unwrap_err().chunks, 1);
}

#[test]
fn a_write_that_panics_is_a_failure_like_any_other() {
    let mut scene = Scene::new(stepped());
    scene.world.set_block(AT, BRICK).unwrap();
    scene.probe.panic_in_writes.store(true, SeqCst);
    assert!(scene.world.flush().is_err());
    scene.probe.panic_in_writes.store(false, SeqCst);
    scene.world.flush().unwrap();
    assert_eq!(stored_block(&scene.probe, AT), Some(BRICK));
}
