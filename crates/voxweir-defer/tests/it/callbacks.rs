//! Contexts that keep their own callbacks.

use std::panic::{AssertUnwindSafe, catch_unwind};

use voxweir_defer::{Budget, ContextOptions, Flush, FlushReport, Stage, Stop};

use crate::DEFAULT;

/// Writes a context's commands between brackets, and panics at an exclamation mark.
fn bracketed([open, close]: [char; 2]) -> impl Fn(&mut String, Flush<'_, char>) -> FlushReport {
    move |log, flush| {
        log.push(open);
        let report = flush.apply(|command, _| {
            assert_ne!(command, '!');
            log.push(command);
            Ok(())
        });
        log.push(close);
        report
    }
}

#[test]
fn each_sync_point_calls_each_automatic_context_s_callback_once() {
    let mut stage = Stage::for_target(1, ContextOptions::automatic()).unwrap();
    let network = stage.add_context(ContextOptions::manual()).unwrap();
    let late = stage.add_context(ContextOptions::automatic()).unwrap();
    for (context, brackets) in [
        (DEFAULT, ['(', ')']),
        (network, ['<', '>']),
        (late, ['[', ']']),
    ] {
        stage.set_callback(context, bracketed(brackets));
    }
    for (context, command) in [(late, 'c'), (network, 'n'), (DEFAULT, 'a'), (DEFAULT, 'b')] {
        stage.workers()[0].push_to(context, command).unwrap();
    }
    let mut log = String::new();
    let report = stage.sync_on(&mut log, Budget::commands(1));
    assert_eq!((report.applied, report.stop), (2, Some(Stop::Budget)));
    stage.sync_on(&mut log, Budget::UNLIMITED);
    stage.flush_on(&mut log, network, Budget::UNLIMITED);
    assert_eq!(log, "(a)[c](b)[]<n>");
}

#[test]
fn neither_a_missing_callback_nor_a_panic_in_one_loses_a_command() {
    let (mut log, options) = (String::new(), ContextOptions::automatic());
    let mut stage = Stage::for_target(1, options).unwrap();
    assert_eq!(stage.sync_on(&mut log, Budget::UNLIMITED).stop, None);
    for command in ['a', '!', 'b'] {
        stage.workers()[0].push(command).unwrap();
    }
    let report = stage.sync_on(&mut log, Budget::UNLIMITED);
    assert_eq!(report.stop, Some(Stop::NoCallback));

    stage.set_callback(DEFAULT, bracketed(['(', ')']));
    catch_unwind(AssertUnwindSafe(|| {
        stage.sync_on(&mut log, Budget::UNLIMITED)
    }))
    .unwrap_err();
    stage.sync_on(&mut log, Budget::UNLIMITED);
    assert_eq!(log, "(a(b)");
}

#[test]
fn a_sync_point_s_closure_serves_only_the_contexts_without_a_callback() {
    let mut stage = Stage::new(1, ContextOptions::automatic()).unwrap();
    let kept = stage.add_context(ContextOptions::automatic()).unwrap();
    stage.set_callback(kept, move |(), flush| {
        assert_eq!((flush.context(), flush.pending()), (kept, 1));
        flush.apply(|_, _| Ok(()))
    });
    stage.workers()[0].push(1).unwrap();
    stage.workers()[0].push_to(kept, 2).unwrap();
    let report = stage.sync(Budget::UNLIMITED, |command, _| {
        assert_eq!(command, 1);
        Ok(())
    });
    assert_eq!(report.applied, 2);
}
