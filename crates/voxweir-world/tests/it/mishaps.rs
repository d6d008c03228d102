//! Edits and tickets while the storage fails and mends at random, at every size of cap.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;
use voxweir_voxel::{BlockPos, ChunkKey, Storage};
use voxweir_world::{Budget, SaveStatus, Viewer};

use crate::fixture::*;

#[derive(Clone, Debug)]
enum Action {
    Place([i32; 3]),
    Frame {
        x: f64,
        jobs: usize,
        is_hurried: bool,
    },
    Save,
    Flush,
    Retry,
    BreakReads(bool),
    BreakWrites(bool),
}

fn any_action() -> impl Strategy<Value = Action> {
    let across = || select(vec![-33, -1, 0, 16, 64, 96]);
    let place = (across(), select(vec![-16, -1, 0, 32]), across());
    let frame = (
        select(vec![0.0, 0.0, 70.0, 900.0]),
        0..20usize,
        any::<bool>(),
    );
    prop_oneof![
        20 => place.prop_map(|at| Action::Place(at.into())),
        60 => frame.prop_map(|(x, jobs, is_hurried)| Action::Frame { x, jobs, is_hurried }),
        8 => Just(Action::Save),
        2 => Just(Action::Flush),
        2 => Just(Action::Retry),
        4 => prop::bool::weighted(0.3).prop_map(Action::BreakReads),
        4 => prop::bool::weighted(0.3).prop_map(Action::BreakWrites),
    ]
}

/// It sees three levels of detail.
fn far_viewer(x: f64) -> [Viewer; 1] {
    [viewer(x, 0.0, 120.0).with_detail_distance(24.0).unwrap()]
}

fn are_stored(probe: &Probe, bricks: &[BlockPos]) -> bool {
    let mut storage = probe.stored.lock().unwrap();
    bricks.iter().all(|&at| {
        let chunk = storage.read(ChunkKey::containing(at, 0)).unwrap();
        chunk.is_some_and(|chunk| chunk.get(at.in_chunk()) == BRICK)
    })
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn what_is_called_saved_is_stored_and_the_picture_recovers(
        actions in prop::collection::vec(any_action(), 0..200),
        max_requests in select(vec![1, 5, 100_000]),
        max_unsaved_chunks in select(vec![0, 3, 4096]),
        max_pending_edit_bytes in select(vec![0, 1 << 20]),
    ) {
        let mut options = stepped();
        // Without it, the last view does not depend on the way there.
        options.hysteresis = 0.0;
        options.max_requests = max_requests;
        options.max_unsaved_chunks = max_unsaved_chunks;
        options.max_pending_edit_bytes = max_pending_edit_bytes;
        let mut scene = Scene::new(options);
        let (mut bricks, mut tickets) = (Vec::new(), Vec::new());
        for action in actions {
            match action {
                Action::Place(at) => bricks.extend(scene.world.set_block(at.into(), BRICK).is_ok().then_some(BlockPos::from(at))),
                Action::Frame { x, jobs, is_hurried } => {
                    let budget = if is_hurried { Budget::new(Duration::ZERO, 0) } else { Budget::UNLIMITED };
                    scene.frame(&far_viewer(x), budget, jobs);
                }
                Action::Save => tickets.push((scene.world.save(), bricks.len())),
                Action::Flush => {
                    let is_broken = scene.probe.break_reads.load(SeqCst) || scene.probe.break_writes.load(SeqCst);
                    match scene.world.flush() {
                        Ok(()) => prop_assert!(are_stored(&scene.probe, &bricks)),
                        Err(error) => prop_assert!(is_broken, "{:?}", error),
                    }
                }
                Action::Retry => scene.world.retry_failed(),
                Action::BreakReads(is_broken) => scene.probe.break_reads.store(is_broken, SeqCst),
                Action::BreakWrites(is_broken) => scene.probe.break_writes.store(is_broken, SeqCst),
            }
            for (_, count) in tickets.extract_if(.., |(ticket, _)| scene.world.save_status(*ticket) == SaveStatus::Saved) {
                prop_assert!(are_stored(&scene.probe, &bricks[..count]));
            }
        }
        scene.probe.break_reads.store(false, SeqCst);
        scene.probe.break_writes.store(false, SeqCst);
        prop_assert_eq!(scene.world.flush(), Ok(()));
        prop_assert!(are_stored(&scene.probe, &bricks));
        scene.complete(&far_viewer(0.0));
        scene.world.retry_failed();
        scene.complete(&far_viewer(0.0));

        let mut reopened = Scene::with_probe(stepped(), scene.probe.clone());
        reopened.complete(&far_viewer(0.0));
        prop_assert_eq!(scene.drawn(), reopened.drawn());
        for (key, mesh) in &scene.screen {
            prop_assert!(*mesh == reopened.screen[key], "{} is stale", key);
        }
    }
}
