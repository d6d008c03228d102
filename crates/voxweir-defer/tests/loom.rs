//! Models of appenders against the thread that flushes. A worker shares nothing with it.

#![cfg(all(loom, feature = "loom"))]

use loom::sync::Arc;
use loom::sync::atomic::{AtomicBool, Ordering};
use loom::thread;
use voxweir_defer::{AppendError, Budget, ContextId, ContextOptions, Stage};

const CONTEXT: ContextId = ContextId::DEFAULT;

fn check(preemptions: usize, capacity: usize, model: fn(Stage<u8>)) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(move || {
        model(Stage::new(0, ContextOptions::manual().with_appender_capacity(capacity)).unwrap())
    });
}

fn flush(stage: &mut Stage<u8>, applied: &mut Vec<u8>) {
    stage.flush(CONTEXT, Budget::UNLIMITED, |command, _| {
        applied.push(command);
        Ok(())
    });
}

#[test]
fn each_command_is_flushed_once_in_order_or_handed_back() {
    check(3, 1, |mut stage| {
        let mut appender = stage.appender(CONTEXT);
        let outside = thread::spawn(move || {
            (1..=3)
                .filter(|&command| appender.try_append(command).is_ok())
                .collect::<Vec<_>>()
        });
        let mut applied = Vec::new();
        flush(&mut stage, &mut applied);
        flush(&mut stage, &mut applied);
        let accepted = outside.join().unwrap();
        flush(&mut stage, &mut applied);
        assert_eq!((applied, stage.appender_count(CONTEXT)), (accepted, 0));
    });
}

#[test]
fn one_flush_wakes_an_appender_that_waits_for_room() {
    check(4, 1, |mut stage| {
        let mut appender = stage.appender(CONTEXT);
        appender.try_append(1).unwrap();
        let outside = thread::spawn(move || appender.append(2).unwrap());
        let mut applied = Vec::new();
        flush(&mut stage, &mut applied);
        outside.join().unwrap();
        flush(&mut stage, &mut applied);
        assert_eq!(applied, [1, 2]);
    });
}

#[test]
fn an_appender_that_waits_again_and_again_misses_no_wake_up() {
    check(3, 1, |mut stage| {
        let mut appender = stage.appender(CONTEXT);
        appender.try_append(1).unwrap();
        let outside =
            thread::spawn(move || (2..=3).for_each(|command| appender.append(command).unwrap()));
        let mut applied = Vec::new();
        while applied.len() < 2 {
            flush(&mut stage, &mut applied);
            thread::yield_now();
        }
        outside.join().unwrap();
        flush(&mut stage, &mut applied);
        assert_eq!(applied, [1, 2, 3]);
    });
}

#[test]
fn dropping_the_stage_wakes_a_waiting_appender_with_its_command() {
    check(4, 1, |stage| {
        let mut appender = stage.appender(CONTEXT);
        appender.try_append(1).unwrap();
        let outside =
            thread::spawn(move || assert_eq!(appender.append(2), Err(AppendError::Closed(2))));
        drop(stage);
        outside.join().unwrap();
    });
}

#[test]
fn an_appender_opened_beside_a_close_is_flushed_or_refused() {
    check(3, 1, |mut stage| {
        let inlet = stage.inlet(CONTEXT);
        let outside = thread::spawn(move || inlet.appender().try_append(1).is_ok());
        stage.close(CONTEXT);
        let mut applied = Vec::new();
        while stage.appender_count(CONTEXT) > 0 {
            flush(&mut stage, &mut applied);
            thread::yield_now();
        }
        assert_eq!(applied.len(), usize::from(outside.join().unwrap()));
    });
}

#[test]
fn a_flush_has_all_that_was_appended_before_it_whoever_else_is_opening() {
    check(2, 1, |mut stage| {
        let has_appended = Arc::new(AtomicBool::new(false));
        let outside = [(1, Some(has_appended.clone())), (2, None)].map(|(command, signal)| {
            let inlet = stage.inlet(CONTEXT);
            thread::spawn(move || {
                inlet.appender().try_append(command).unwrap();
                signal.inspect(|signal| signal.store(true, Ordering::Release));
            })
        });
        let (is_due, mut applied) = (has_appended.load(Ordering::Acquire), Vec::new());
        flush(&mut stage, &mut applied);
        assert!(applied.contains(&1) || !is_due);
        for thread in outside {
            thread.join().unwrap();
        }
        flush(&mut stage, &mut applied);
        applied.sort_unstable();
        assert_eq!(applied, [1, 2]);
    });
}

#[test]
fn an_appender_that_has_waited_on_one_thread_is_woken_on_the_next() {
    check(2, 1, |mut stage| {
        let mut appender = stage.appender(CONTEXT);
        appender.try_append(1).unwrap();
        let mut applied = Vec::new();
        for command in 2..=3 {
            let outside = thread::spawn(move || {
                appender.append(command).unwrap();
                appender
            });
            flush(&mut stage, &mut applied);
            appender = outside.join().unwrap();
        }
        flush(&mut stage, &mut applied);
        assert_eq!(applied, [1, 2, 3]);
    });
}

#[test]
fn counting_misses_no_appender_while_another_is_opened() {
    check(3, 1, |stage| {
        let (inlet, mut first) = (stage.inlet(CONTEXT), stage.appender(CONTEXT));
        first.try_append(1).unwrap();
        let owner = thread::spawn(move || assert_eq!(stage.pending(CONTEXT), 1));
        inlet.appender();
        owner.join().unwrap();
    });
}

#[test]
fn a_stage_that_moves_to_another_thread_closes_the_appender_being_opened() {
    check(3, 1, |mut stage| {
        let inlet = stage.inlet(CONTEXT);
        let owner = thread::spawn(move || {
            stage.close(CONTEXT);
            stage
        });
        let appender = inlet.appender();
        let _stage = owner.join().unwrap();
        assert!(appender.is_closed());
    });
}

#[test]
fn what_is_counted_as_pending_can_be_taken_and_taking_it_wakes_the_appender() {
    check(3, 1, |mut stage| {
        let inlet = stage.inlet(CONTEXT);
        let outside = thread::spawn(move || {
            let mut appender = inlet.appender();
            (1..=2).for_each(|command| appender.append(command).unwrap());
            assert!(!appender.is_closed());
        });
        while stage.pending(CONTEXT) == 0 {
            thread::yield_now();
        }
        assert_eq!(stage.take_pending(CONTEXT), [1]);
        outside.join().unwrap();
        assert_eq!(stage.take_pending(CONTEXT), [2]);
    });
}

#[test]
fn a_worker_lent_to_a_thread_brings_its_commands_back_beside_a_flush() {
    loom::model(|| {
        let mut stage = Stage::new(1, ContextOptions::manual()).unwrap();
        let mut worker = stage.lend_worker(0).unwrap();
        let mut appender = stage.appender(CONTEXT);
        let outside = thread::spawn(move || {
            worker.postpone(3).unwrap();
            worker.push(2).unwrap();
            appender.try_append(1).unwrap();
            worker
        });
        let mut applied = Vec::new();
        flush(&mut stage, &mut applied);
        stage.return_worker(outside.join().unwrap()).unwrap();
        (0..2).for_each(|_| flush(&mut stage, &mut applied));
        assert!(matches!(applied[..], [1, 2, 3] | [2, 1, 3]));
    });
}
