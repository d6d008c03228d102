//! A generator, a mesher or a storage that fails.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use voxweir_voxel::BlockPos;
use voxweir_world::{Budget, Edit, StreamError};

use crate::fixture::*;

const EDITED: BlockPos = BlockPos::new(5, -5, 5);

/// Breaks one thing, returns the error that the world reports, and checks that a retry mends it.
fn error_from(switch: fn(&Probe) -> &AtomicBool) -> String {
    let mut scene = Scene::new(stepped());
    let viewers = [viewer(16.0, 16.0, 12.0)];
    scene.world.set_block(EDITED, BRICK).unwrap();
    scene.world.flush().unwrap();

    switch(&scene.probe).store(true, SeqCst);
    scene.run_down(&viewers);
    assert!(scene.world.stats().failed > 0 || scene.screen.is_empty());
    assert!(scene.world.block(EDITED).is_none_or(|block| block == BRICK));
    let error = std::iter::from_fn(|| scene.world.pop_error())
        .map(|error| error.to_string())
        .min();

    switch(&scene.probe).store(false, SeqCst);
    scene.world.retry_failed();
    scene.complete(&viewers);
    assert_eq!(
        (scene.screen.len(), scene.world.block(EDITED)),
        (1, Some(BRICK))
    );
    let blocks = sample(|[x, y, z]| slab_block(BlockPos::new(x, y - 32, z)));
    assert_eq!(scene.screen.values().next().unwrap().blocks, blocks);
    error.unwrap()
}

#[test]
fn a_failure_is_reported_and_can_be_retried() {
    insta::assert_snapshot!(error_from(|probe| &probe.break_regions), @"cannot generate chunk (-1, -1, -1) of level 0: no region today");
    insta::assert_snapshot!(error_from(|probe| &probe.break_chunks), @"cannot generate chunk (-1, -1, -1) of level 0: no chunk today");
    insta::assert_snapshot!(error_from(|probe| &probe.break_meshes), @"cannot mesh chunk (0, -1, 0) of level 0: no mesh today");
    insta::assert_snapshot!(error_from(|probe| &probe.break_reads), @"cannot read chunk (0, -1, 0) of level 0: the disk is unplugged");
}

#[test]
fn a_chunk_that_cannot_be_written_stays_in_memory_until_it_can() {
    let mut scene = Scene::new(stepped());
    scene.probe.break_writes.store(true, SeqCst);
    scene.world.set_block(EDITED, BRICK).unwrap();
    let error = scene.world.flush().unwrap_err();
    assert!(error.chunks > 0 && scene.world.stats().is_save_failing);
    let cause = error.cause.unwrap();
    assert!(matches!(&cause, StreamError::Write { cause, .. } if cause == "the disk is full"));
    let typed = cause.downcast_ref::<io::Error>().map(io::Error::kind);
    assert_eq!(typed, Some(io::ErrorKind::StorageFull));
    scene.run_down(&[]);
    assert_eq!(scene.world.block(EDITED), Some(BRICK));

    scene.probe.break_writes.store(false, SeqCst);
    scene.world.flush().unwrap();
    assert_eq!(
        (
            scene.probe.writes.load(SeqCst),
            scene.world.stats().resident
        ),
        (1, 0)
    );
}

#[test]
fn an_edit_to_a_chunk_that_cannot_be_read_waits_and_overwrites_nothing() {
    let mut scene = Scene::new(stepped());
    let second = BlockPos::new(6, -5, 5);
    scene.world.set_block(EDITED, BRICK).unwrap();
    scene.world.flush().unwrap();
    scene.probe.break_reads.store(true, SeqCst);
    scene.world.set_block(second, BRICK).unwrap();
    assert!(scene.world.flush().is_err());
    let refused = scene.world.set_block(EDITED, STONE).unwrap_err();
    insta::assert_snapshot!(refused, @"chunk (0, -1, 0) of level 0 could not be loaded, so it cannot be edited");
    assert!(
        !scene
            .world
            .edit(Edit::Undo)
            .unwrap_err()
            .reason
            .is_temporary()
    );
    scene.complete(&[viewer(0.0, 0.0, 60.0)]);
    assert_eq!(
        (scene.world.stats().failed, scene.world.block(EDITED)),
        (1, None)
    );
    assert!(scene.screen.len() > 10, "the rest did not load");
    assert_eq!(scene.probe.writes.load(SeqCst), 1);

    scene.probe.break_reads.store(false, SeqCst);
    scene.world.flush().unwrap();
    scene.complete(&[viewer(0.0, 0.0, 20.0)]);
    assert_eq!(
        [EDITED, second].map(|at| scene.world.block(at)),
        [Some(BRICK); 2]
    );
}

#[test]
fn a_shutdown_saves_the_edits_behind_one_whose_chunk_cannot_be_read() {
    let mut scene = Scene::new(stepped());
    let later = BlockPos::new(100, -5, 5);
    scene.world.set_block(EDITED, BRICK).unwrap();
    scene.world.flush().unwrap();
    scene.probe.break_reads.store(true, SeqCst);
    scene.world.set_block(EDITED, STONE).unwrap();
    scene.world.set_block(later, BRICK).unwrap();
    assert!(scene.world.flush().is_err() && scene.world.stats().is_save_failing);
    assert_eq!(scene.probe.writes.load(SeqCst), 1);
    assert_eq!(scene.world.shutdown().unwrap_err().chunks, 1);
    assert_eq!(scene.probe.writes.load(SeqCst), 2);
}

#[test]
fn a_view_completes_though_its_mesher_panics() {
    let mut scene = Scene::new(stepped());
    scene.probe.break_meshes.store(true, SeqCst);
    scene.run_down(&[viewer(16.0, 16.0, 12.0)]);
    let stats = scene.world.stats();
    assert_eq!((stats.is_complete, stats.failed), (true, 1));
}

#[test]
fn a_shutdown_tries_again_a_read_that_failed_before_it_began() {
    for frames in 0..6 {
        let mut scene = Scene::new(stepped());
        scene.world.set_block(EDITED, BRICK).unwrap();
        scene.world.flush().unwrap();
        scene.probe.break_reads.store(true, SeqCst);
        scene.world.set_block(EDITED, STONE).unwrap();
        (0..frames).for_each(|_| _ = scene.frame(&[], Budget::UNLIMITED, usize::MAX));
        scene.probe.break_reads.store(false, SeqCst);
        assert_eq!(scene.world.shutdown(), Ok(()));
    }
}
