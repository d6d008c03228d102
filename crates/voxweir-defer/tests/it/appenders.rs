//! Outside threads.

use std::thread;

use insta::assert_snapshot;
use voxweir_defer::{AppendError, Budget, ContextOptions, Stage};

use crate::{DEFAULT, flushed};

fn stage<C>(capacity: usize) -> Stage<C> {
    Stage::new(0, ContextOptions::manual().with_appender_capacity(capacity)).unwrap()
}

#[test]
fn back_pressure_reaches_an_appender_while_a_batch_is_unfinished() {
    let mut stage = stage(3);
    let mut appender = stage.appender(DEFAULT);
    let mut fill = |from| {
        (from..)
            .take_while(|&command| appender.try_append(command).is_ok())
            .count()
    };
    assert_eq!(fill(0), 3);
    assert_eq!(flushed(&mut stage, DEFAULT, Budget::commands(1)), [0]);
    assert_eq!(fill(3), 3);
    assert_eq!(flushed(&mut stage, DEFAULT, Budget::commands(1)), [1]);
    let full = appender.try_append(6).unwrap_err();
    assert_snapshot!(full, @"the appender is full until its context is next flushed");
    assert_eq!(full, AppendError::Full(6));

    drop(appender);
    assert_eq!(stage.appender_count(DEFAULT), 1);
    assert_eq!(
        flushed(&mut stage, DEFAULT, Budget::UNLIMITED),
        [2, 3, 4, 5]
    );
    assert_eq!(stage.appender_count(DEFAULT), 0);
}

#[test]
fn closing_refuses_new_commands_and_keeps_accepted_ones() {
    let mut stage = stage(4);
    let inlet = stage.inlet(DEFAULT);
    let mut appender = inlet.appender();
    appender.append(1).unwrap();
    stage.close(DEFAULT);
    let closed = appender.append(2).unwrap_err();
    assert_snapshot!(closed, @"the context is closed, or its stage has been dropped");
    assert_eq!(closed.into_inner(), 2);
    assert_eq!(inlet.appender().try_append(3), Err(AppendError::Closed(3)));
    assert_eq!(flushed(&mut stage, DEFAULT, Budget::UNLIMITED), [1]);
}

#[test]
fn threads_that_outrun_the_flush_lose_nothing_and_keep_their_order() {
    const EACH: usize = 5000;
    let mut stage = stage(100);
    let mut counts = [0; 3];
    thread::scope(|scope| {
        for source in 0..counts.len() {
            let inlet = stage.inlet(DEFAULT);
            scope.spawn(move || {
                let mut appender = inlet.appender();
                (0..EACH).for_each(|number| appender.append(Box::new((source, number))).unwrap());
            });
        }
        while counts != [EACH; 3] {
            for command in flushed(&mut stage, DEFAULT, Budget::commands(250)) {
                assert_eq!(command.1, counts[command.0]);
                counts[command.0] += 1;
            }
            thread::yield_now();
        }
    });
}
