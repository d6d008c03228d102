//! Commands that wait for a later flush.

use proptest::prelude::*;
use voxweir_defer::{Budget, ContextOptions, HandBack, Stage, Stop};

use crate::{DEFAULT, flushed, push_all, seeded};

/// A key, and how many more flushes the command waits for.
type Command = (u8, u8);

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_waiting_command_is_offered_once_a_sync_point_and_holds_up_nothing(
        frames in prop::collection::vec(prop::collection::vec((0..6_u8, 0..4_u8), 0..6), 0..10),
        is_keyed: bool,
    ) {
        let mut options = ContextOptions::automatic();
        if is_keyed {
            options = options.with_order_key(|command: &Command| command.0);
        }
        let (mut stage, mut waiting) = (Stage::new(1, options).unwrap(), Vec::new());
        for pushed in frames {
            push_all(&mut stage, 0, pushed.clone());
            let mut offered = Vec::new();
            let report = stage.sync(Budget::UNLIMITED, |(key, wait), worker| {
                offered.push((key, wait));
                if wait > 0 {
                    worker.postpone((key, wait - 1)).unwrap();
                }
                Ok(())
            });

            waiting.extend(pushed);
            if is_keyed {
                waiting.sort_by_key(|command| command.0);
            }
            prop_assert_eq!(&offered, &waiting);
            waiting.retain_mut(|(_, wait)| std::mem::replace(wait, wait.saturating_sub(1)) > 0);
            prop_assert_eq!((report.postponed, stage.pending(DEFAULT)), (waiting.len(), waiting.len()));
            prop_assert_eq!((report.stop, report.ambiguous_ties), (None, 0));
        }
    }
}

#[test]
fn a_command_postponed_while_an_old_batch_is_finished_waits_for_the_next_flush() {
    let mut stage = Stage::new(1, ContextOptions::automatic()).unwrap();
    push_all(&mut stage, 0, ['a', 'b', 'c']);
    for (budget, expected, stop) in [
        (1, "a", Some(Stop::Budget)),
        (1, "b", Some(Stop::Budget)),
        (9, "cab", None),
        (0, "", Some(Stop::Budget)),
        (9, "cab", None),
    ] {
        let mut offered = String::new();
        let report = stage.sync(Budget::commands(budget), |command, worker| {
            offered.push(command);
            worker.postpone(command).unwrap();
            Ok(())
        });
        assert_eq!((offered.as_str(), report.stop), (expected, stop));
        assert_eq!(report.postponed, expected.len());
    }
}

#[test]
fn what_a_worker_postpones_sits_out_one_flush() {
    let mut stage = Stage::new(1, ContextOptions::automatic()).unwrap();
    stage.workers()[0].postpone(1).unwrap();
    for (pushed, expected) in [(2, vec![2]), (3, vec![1, 3])] {
        push_all(&mut stage, 0, [pushed]);
        assert_eq!(flushed(&mut stage, DEFAULT, Budget::UNLIMITED), expected);
    }
}

#[test]
fn postponed_commands_are_bounded_and_can_be_taken() {
    let mut stage = Stage::new(2, ContextOptions::automatic().with_worker_capacity(1)).unwrap();
    push_all(&mut stage, 0, [1]);
    push_all(&mut stage, 1, [2]);
    let report = stage.sync(Budget::UNLIMITED, |command, worker| {
        let postponed = worker.postpone(command);
        postponed.map_err(|full| HandBack(full.into_inner()))
    });
    assert_eq!((report.postponed, report.stop), (1, Some(Stop::HandedBack)));
    stage.workers()[0].postpone(3).unwrap();
    assert_eq!(stage.pending(DEFAULT), 3);
    assert_eq!(stage.take_pending(DEFAULT), [2, 1, 3]);
    assert_eq!(stage.pending(DEFAULT), 0);
}
