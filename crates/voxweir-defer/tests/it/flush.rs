//! Budgets, hand-backs, follow-ups, reviews and panics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use voxweir_defer::{Budget, ContextId, ContextOptions, Flusher, HandBack, Stage, Stop, Worker};

use crate::{DEFAULT, flushed, push_all};

fn ordered() -> Stage<u32> {
    Stage::new(
        2,
        ContextOptions::automatic().with_order_key(|&command| command),
    )
    .unwrap()
}

#[test]
fn a_command_handed_back_stays_ahead_of_later_ones_with_lower_keys() {
    let mut stage = ordered();
    push_all(&mut stage, 0, [30, 10, 20]);
    for (newcomer, expected) in [(2, 1), (1, 0)] {
        let refuse = |command, _: &mut _| {
            if command == 20 {
                Err(HandBack(command))
            } else {
                Ok(())
            }
        };
        let report = stage.sync(Budget::UNLIMITED, refuse);
        assert_eq!(
            (report.applied, report.stop),
            (expected, Some(Stop::HandedBack))
        );
        push_all(&mut stage, 1, [newcomer]);
    }
    assert_eq!(stage.pending(DEFAULT), 4);
    assert_eq!(
        flushed(&mut stage, DEFAULT, Budget::UNLIMITED),
        [20, 30, 1, 2]
    );
}

#[test]
fn a_budget_stops_each_context_and_a_missed_deadline_still_makes_progress() {
    let mut stage = ordered();
    let second = stage.add_context(ContextOptions::automatic()).unwrap();
    for command in 0..6 {
        stage.workers()[0].push(command).unwrap();
        stage.workers()[0].push_to(second, command).unwrap();
    }
    let far_off = Budget::from_now(Duration::from_secs(3600));
    for (budget, applied, stop) in [
        (Budget::commands(0), 0, Some(Stop::Budget)),
        (Budget::until(Instant::now()), 2, Some(Stop::Budget)),
        (far_off.with_commands(2), 4, Some(Stop::Budget)),
        (Budget::commands(3), 6, None),
        (Budget::from_now(Duration::MAX), 0, None),
    ] {
        let report = stage.sync(budget, |_, _| Ok(()));
        assert_eq!((report.applied, report.stop), (applied, stop), "{budget:?}");
    }
}

#[test]
fn a_command_that_renews_itself_is_capped_and_starves_nothing() {
    let mut stage =
        Stage::new(1, ContextOptions::automatic().with_max_follow_up_rounds(2)).unwrap();
    push_all(&mut stage, 0, ['r']);
    for expected in ["rxrr", "xrrr"] {
        push_all(&mut stage, 0, ['x']);
        let mut seen = String::new();
        let report = stage.sync(Budget::UNLIMITED, |command, follow_ups| {
            seen.push(command);
            if command == 'r' {
                follow_ups.push('r').unwrap();
            }
            Ok(())
        });
        assert_eq!(
            (seen.as_str(), report.stop),
            (expected, Some(Stop::FollowUpLimit))
        );
    }
}

#[test]
fn a_follow_up_to_another_context_overtakes_nothing_there() {
    let mut stage = Stage::new(1, ContextOptions::automatic()).unwrap();
    let other = stage.add_context(ContextOptions::manual()).unwrap();
    assert_eq!(flushed(&mut stage, other, Budget::UNLIMITED), []);
    stage.workers()[0].push_to(other, 1).unwrap();
    push_all(&mut stage, 0, [2, 3]);
    stage.sync(Budget::UNLIMITED, |command, follow_ups| {
        // The context left pushed by one command does not leak into the next.
        assert_eq!(
            (follow_ups.current_context(), follow_ups.pop_context()),
            (DEFAULT, None)
        );
        follow_ups.push_context(other);
        follow_ups.push(command).unwrap();
        Ok(())
    });
    assert_eq!(flushed(&mut stage, other, Budget::UNLIMITED), [1, 2, 3]);
}

#[test]
fn only_equal_keys_from_different_queues_are_ambiguous() {
    let mut stage = ordered();
    push_all(&mut stage, 0, [5, 1, 1, 7]);
    push_all(&mut stage, 1, [2, 2, 5]);
    stage.appender(DEFAULT).append(7).unwrap();
    assert_eq!(
        stage.sync(Budget::UNLIMITED, |_, _| Ok(())).ambiguous_ties,
        2
    );
}

/// Drops zeroes, coalesces repeats and reverses the rest.
#[derive(Default)]
struct Editor {
    reviews: usize,
    panics: bool,
    applied: Vec<u32>,
}

impl Flusher<u32> for Editor {
    fn review(&mut self, _: ContextId, batch: &mut Vec<u32>) {
        self.reviews += 1;
        batch.retain(|&command| command != 0);
        assert!(!std::mem::take(&mut self.panics), "the review failed");
        batch.dedup();
        batch.reverse();
    }

    fn apply(&mut self, command: u32, _: &mut Worker<u32>) -> Result<(), HandBack<u32>> {
        self.applied.push(command);
        Ok(())
    }
}

#[test]
fn a_batch_is_reviewed_once_however_many_flushes_apply_it() {
    let (mut stage, mut editor) = (ordered(), Editor::default());
    push_all(&mut stage, 0, [2, 0, 1]);
    push_all(&mut stage, 1, [3, 2]);
    while stage
        .sync_with(Budget::commands(1), &mut editor as &mut dyn Flusher<_>)
        .stop
        .is_some()
    {}
    assert_eq!((editor.reviews, editor.applied), (1, vec![3, 2, 1]));
}

#[test]
fn a_panic_in_the_key_or_the_review_loses_nothing() {
    let panics = AtomicBool::new(true);
    let key = move |&command: &u32| {
        assert!(
            command != 1 || !panics.swap(false, Ordering::Relaxed),
            "the key failed"
        );
        command
    };
    let mut stage = Stage::new(1, ContextOptions::automatic().with_order_key(key)).unwrap();
    let mut editor = Editor {
        panics: true,
        ..Editor::default()
    };
    push_all(&mut stage, 0, [2, 0, 1, 3, 2]);
    for pending in [5, 4] {
        catch_unwind(AssertUnwindSafe(|| {
            stage.sync_with(Budget::UNLIMITED, &mut editor)
        }))
        .unwrap_err();
        assert_eq!(stage.pending(DEFAULT), pending);
    }
    stage.sync_with(Budget::UNLIMITED, &mut editor);
    assert_eq!(editor.applied, [3, 2, 1]);
}

#[test]
fn pending_commands_can_be_taken_from_every_place_at_once() {
    let mut stage = ordered();
    push_all(&mut stage, 0, [1, 2]);
    stage.sync(Budget::commands(1), |_, follow_ups| {
        follow_ups.push(3).unwrap();
        Ok(())
    });
    push_all(&mut stage, 1, [4]);
    stage.appender(DEFAULT).append(5).unwrap();
    assert_eq!(stage.pending(DEFAULT), 4);
    assert_eq!(stage.take_pending(DEFAULT), [2, 3, 4, 5]);
    assert_eq!(stage.pending(DEFAULT), 0);
}
