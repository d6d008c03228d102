//! Workers, contexts and sync points.

use std::sync::mpsc;
use std::thread;

use insta::assert_snapshot;
use voxweir_defer::{Budget, ContextOptions, Stage, Worker};

use crate::{DEFAULT, flushed, push_all};

#[test]
fn pushes_go_to_the_context_on_top_of_the_stack() {
    let mut stage = Stage::new(2, ContextOptions::automatic()).unwrap();
    let [outer, inner] = [(); 2].map(|()| stage.add_context(ContextOptions::manual()).unwrap());
    let [worker, neighbour] = stage.workers() else {
        panic!("two workers")
    };
    worker.push(1).unwrap();
    worker.push_context(outer);
    worker.push(2).unwrap();
    worker.push_context(inner);
    worker.push_context(inner);
    worker.push(3).unwrap();
    worker.push_to(outer, 4).unwrap();
    neighbour.push(5).unwrap();
    assert_eq!(
        [worker.pop_context(), worker.pop_context()],
        [Some(inner); 2]
    );
    worker.push(6).unwrap();
    assert_eq!(
        [worker.pop_context(), worker.pop_context()],
        [Some(outer), None]
    );
    worker.push(7).unwrap();

    let contents =
        [DEFAULT, outer, inner].map(|context| flushed(&mut stage, context, Budget::UNLIMITED));
    assert_eq!(contents, [vec![1, 7, 5], vec![2, 4, 6], vec![3]]);
}

#[test]
fn each_sync_point_flushes_only_the_automatic_contexts() {
    let mut stage = Stage::new(1, ContextOptions::automatic()).unwrap();
    let manual = stage.add_context(ContextOptions::manual()).unwrap();
    let late = stage.add_context(ContextOptions::automatic()).unwrap();
    let mut seen = Vec::new();
    for point in 0..3 {
        stage.set_automatic(manual, point == 2);
        for context in [late, manual, DEFAULT] {
            stage.workers()[0].push_to(context, point).unwrap();
        }
        stage.sync(Budget::UNLIMITED, |point, follow_ups| {
            seen.push((follow_ups.current_context(), point));
            Ok(())
        });
    }
    let first_two = [(DEFAULT, 0), (late, 0), (DEFAULT, 1), (late, 1)];
    let third = [
        (DEFAULT, 2),
        (manual, 0),
        (manual, 1),
        (manual, 2),
        (late, 2),
    ];
    assert_eq!(seen, [&first_two[..], &third].concat());
}

#[test]
fn workers_lent_to_long_lived_threads_merge_by_index() {
    let mut stage = Stage::new(3, ContextOptions::automatic()).unwrap();
    let (done, returned) = mpsc::channel();
    let threads = [0, 1, 2].map(|_| {
        let (start, started) = mpsc::channel::<Worker<usize>>();
        let done = done.clone();
        thread::spawn(move || {
            for mut worker in started {
                worker.push(worker.index()).unwrap();
                done.send(worker).unwrap();
            }
        });
        start
    });
    for _frame in 0..20 {
        for index in [2, 0, 1] {
            threads[index]
                .send(stage.lend_worker(index).unwrap())
                .unwrap();
        }
        assert!(stage.lend_worker(0).is_none());
        assert_eq!(flushed(&mut stage, DEFAULT, Budget::UNLIMITED), []);
        let added = stage.add_context(ContextOptions::manual()).unwrap();
        for worker in returned.iter().take(3) {
            stage.return_worker(worker).unwrap();
        }
        stage.workers()[1].push_to(added, 9).unwrap();
        assert_eq!(flushed(&mut stage, DEFAULT, Budget::UNLIMITED), [0, 1, 2]);
    }
}

#[test]
fn refusals_name_their_cause_and_give_back_what_was_refused() {
    let refusal = |workers, options| Stage::<u8>::new(workers, options).unwrap_err();
    assert_snapshot!(refusal(1_000_000, ContextOptions::manual()), @"the number of workers is 1000000, but must be from 0 to 65536");
    assert_snapshot!(refusal(1, ContextOptions::manual().with_appender_capacity(0)), @"appender_capacity is 0, but must be from 1 to 16777216");
    assert_snapshot!(refusal(1, ContextOptions::manual().with_worker_capacity(0)), @"worker_capacity is 0, but must be at least 1");

    let [mut stage, mut other] =
        [(); 2].map(|()| Stage::new(1, ContextOptions::manual().with_worker_capacity(2)).unwrap());
    stage
        .add_context(ContextOptions::manual().with_appender_capacity(usize::MAX))
        .unwrap_err();
    push_all(&mut stage, 0, [1, 2]);
    let full = stage.workers()[0].push(3).unwrap_err();
    assert_snapshot!(full, @"this worker's queue for context 0 is full, at its capacity of 2 commands");
    assert_eq!(full.into_inner(), 3);

    let foreign = other
        .return_worker(stage.lend_worker(0).unwrap())
        .unwrap_err();
    assert_snapshot!(foreign, @"the worker was not lent by this stage");
    stage.return_worker(foreign.into_inner()).unwrap();
    assert_eq!(stage.take_pending(DEFAULT), [1, 2]);
}

#[test]
#[should_panic(expected = "this worker has no queue for context 1")]
fn a_context_added_while_a_worker_is_lent_is_unknown_to_it() {
    let mut stage = Stage::<u8>::new(1, ContextOptions::manual()).unwrap();
    let mut worker = stage.lend_worker(0).unwrap();
    worker.push_context(stage.add_context(ContextOptions::manual()).unwrap());
}
