//! Random graphs of jobs, with every amendment, checked against the log of what ran.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use voxweir_scheduler::{
    Cancelled, Finished, Kind, Lane, Outcome, Request, RequestId, SchedulerOptions, Threads,
};

use crate::support::{Task, drain, start_with};

#[derive(Clone, Debug)]
struct Wish {
    /// The custom lane does not exist, which fails a job without the noise of a panic.
    lane: Lane,
    key: Option<u8>,
    /// Counted back from the latest job.
    after: Vec<usize>,
    gives_up: bool,
    urgent: bool,
    finishes: bool,
}

#[derive(Clone, Debug)]
enum Action {
    Submit(Wish),
    Cancel(usize),
    Expedite(usize),
    SetPriority(usize, u8),
    Move(i8),
    Exchange,
    Step(Lane),
    Pop,
}

struct Record {
    id: RequestId,
    wish: Wish,
    /// The labels of those that had not been popped.
    prerequisites: Vec<usize>,
    is_cancelled: bool,
    outcome: Option<Outcome>,
}

fn request(wish: &Wish, label: usize) -> Request {
    let kind = Kind::new(wish.lane, label as u8 % 3);
    let kind = if wish.finishes {
        kind.finish_at_shutdown()
    } else {
        kind
    };
    let request = Request::new(kind).at([(label * 7 % 10) as f64; 3]);
    let request = wish.key.map_or(request, |key| request.io_key(key));
    if wish.urgent {
        request.urgent()
    } else {
        request
    }
}

fn note(records: &mut [Record], finished: impl IntoIterator<Item = Finished<Task>>) {
    for Finished { job, outcome, .. } in finished {
        assert!(job.runs <= 1);
        assert_eq!(records[job.label as usize].outcome.replace(outcome), None);
    }
}

/// Returns each job's record, and the labels in the order of running.
fn play(actions: Vec<Action>, threads: Threads, shuts_down: bool) -> (Vec<Record>, Vec<usize>) {
    let mut options = SchedulerOptions::new(threads);
    options.max_io_batch = 3;
    let (mut scheduler, log) = (start_with(options), Arc::new(Mutex::new(Vec::new())));
    let mut records: Vec<Record> = Vec::new();
    for action in actions {
        let label = records.len();
        let pick = |back: usize| label.checked_sub(back + 1);
        match action {
            Action::Submit(wish) => {
                let mut prerequisites: Vec<_> =
                    wish.after.iter().copied().filter_map(pick).collect();
                let (log, gives_up) = (Arc::clone(&log), wish.gives_up);
                let task = Task::doing(label as u32, move |_| {
                    log.lock().unwrap().push(label);
                    if gives_up { Err(Cancelled) } else { Ok(()) }
                });
                let ids = prerequisites.iter().map(|&it| records[it].id);
                let id = (scheduler.submit_after(ids, request(&wish, label), task)).unwrap();
                prerequisites.retain(|&it| records[it].outcome.is_none());
                records.push(Record {
                    id,
                    wish,
                    prerequisites,
                    is_cancelled: false,
                    outcome: None,
                });
            }
            Action::Cancel(back) => {
                if let Some(it) = pick(back) {
                    records[it].is_cancelled |= scheduler.cancel(records[it].id);
                }
            }
            Action::Expedite(back) => _ = pick(back).map(|it| scheduler.expedite(records[it].id)),
            Action::SetPriority(back, priority) => {
                pick(back).map(|it| scheduler.set_priority(records[it].id, priority));
            }
            Action::Move(x) => scheduler.set_viewers([[x.into(); 3]]),
            Action::Exchange => scheduler.exchange(),
            Action::Step(lane) => _ = scheduler.step_lane(lane),
            Action::Pop => note(&mut records, scheduler.pop_finished()),
        }
    }
    if !shuts_down {
        note(&mut records, drain(&mut scheduler));
    }
    note(&mut records, scheduler.shutdown());
    (records, std::mem::take(&mut log.lock().unwrap()))
}

fn check(actions: Vec<Action>, threads: Threads, shuts_down: bool) {
    let (records, log) = play(actions, threads, shuts_down);
    let turns: HashMap<usize, usize> = log.iter().copied().zip(0..).collect();
    // Whether it is, or could have been, stopped by something other than the shutdown.
    let mut is_troubled = Vec::new();
    for (label, record) in records.iter().enumerate() {
        let Record {
            wish,
            prerequisites,
            ..
        } = record;
        let is_stray = matches!(wish.lane, Lane::Custom(_));
        let has_trouble = is_stray || wish.gives_up || record.is_cancelled;
        is_troubled.push(has_trouble || prerequisites.iter().any(|&it| is_troubled[it]));
        let before = || {
            prerequisites
                .iter()
                .map(|&it| records[it].outcome.as_ref().unwrap())
        };
        let outcome = record.outcome.as_ref().expect("every job comes back");
        if let Some(turn) = turns.get(&label) {
            assert!(before().all(|it| *it == Outcome::Done));
            assert!(prerequisites.iter().all(|it| turns[it] < *turn));
            assert_eq!(*outcome == Outcome::Done, !wish.gives_up);
            continue;
        }
        assert!(
            is_troubled[label] || (shuts_down && !wish.finishes),
            "{label} never ran"
        );
        assert!(match outcome {
            Outcome::Done => false,
            Outcome::Failed(_) => is_stray || before().any(|it| matches!(it, Outcome::Failed(_))),
            Outcome::Cancelled => {
                record.is_cancelled || shuts_down || before().any(|it| *it == Outcome::Cancelled)
            }
        });
    }
    for key in 0..2 {
        let has_key =
            |&&it: &&usize| (records[it].wish.lane, records[it].wish.key) == (Lane::Io, Some(key));
        assert!(log.iter().filter(has_key).is_sorted());
    }
}

fn action() -> impl Strategy<Value = Action> {
    let lane =
        || prop_oneof![12 => Just(Lane::Pool), 12 => Just(Lane::Io), 1 => Just(Lane::Custom(0))];
    let (back, rarely) = (|| 0..8_usize, prop::bool::weighted);
    let wish = (
        lane(),
        prop::option::of(0..2_u8),
        prop::collection::vec(back(), 0..3),
        [rarely(0.03), rarely(0.1), rarely(0.3)],
    );
    let wish = wish.prop_map(|(lane, key, after, [gives_up, urgent, finishes])| Wish {
        lane,
        key,
        after,
        gives_up,
        urgent,
        finishes,
    });
    prop_oneof![
        16 => wish.prop_map(Action::Submit),
        1 => back().prop_map(Action::Cancel),
        1 => back().prop_map(Action::Expedite),
        2 => (back(), 0..3_u8).prop_map(|(back, priority)| Action::SetPriority(back, priority)),
        1 => (0..10_i8).prop_map(Action::Move),
        8 => Just(Action::Exchange),
        14 => lane().prop_map(Action::Step),
        16 => Just(Action::Pop),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn stepped_jobs_run_after_their_prerequisites_or_end_as_they_did(
        actions in prop::collection::vec(action(), 0..400),
        shuts_down: bool,
    ) {
        check(actions, Threads::Stepped, shuts_down);
    }

    #[test]
    fn so_do_jobs_on_threads(actions in prop::collection::vec(action(), 0..200), shuts_down: bool) {
        check(actions, Threads::Workers(2), shuts_down);
    }
}
