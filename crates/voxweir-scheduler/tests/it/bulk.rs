//! Submitting and collecting many requests in one call.

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use voxweir_scheduler::{Kind, Lane, Outcome, Request, Scheduler, SchedulerOptions, Threads};

use crate::support::{Task, drain, labels, start, start_with, submit};

fn scramble(number: u32) -> u32 {
    let mixed = number.wrapping_add(1).wrapping_mul(0x9E37_79B9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) >> 8
}

/// Points, boxes, keys and urgency, mixed.
fn labelled(label: u32) -> (Request, Task) {
    let random = scramble(label);
    let lane = [Lane::Pool, Lane::Io][random as usize % 2];
    let (request, x) = (
        Request::new(Kind::new(lane, (random >> 1) as u8 % 3)),
        f64::from(random >> 12),
    );
    let request = match random >> 3 & 15 {
        0 => request.urgent(),
        1..4 => request.within([-x; 3], [-x / 2.0; 3]),
        4..6 => request.at([x; 3]).io_key(random % 7),
        _ => request.at([x; 3]),
    };
    (request, Task::new(label))
}

/// Plays frames with a backlog, some cancels and some lone requests. Checks every id against a plain
/// map of what is outstanding, and returns how the jobs ended, in order.
fn play(in_bulk: bool) -> Vec<(u32, Outcome)> {
    let mut options = SchedulerOptions::new(Threads::Stepped);
    options.capacity = 4000;
    let mut scheduler = start_with(options);
    scheduler.set_viewers([[0.0; 3]]);
    let (mut ids, mut outstanding, mut cancelled) = (Vec::new(), HashMap::new(), HashSet::new());
    let mut endings = Vec::new();
    for frame in 0..60 {
        for wanted in [[0, 1, 63, 64, 65, 700, 1024, 2500][frame % 8], 1, 400] {
            let first = ids.len() as u32;
            let requests = (first..first + wanted.min(scheduler.room() as u32)).map(labelled);
            if in_bulk && wanted != 1 {
                ids.extend(scheduler.submit_all(requests).unwrap());
            } else {
                ids.extend(requests.map(|(it, task)| scheduler.submit(it, task).unwrap()));
            }
            for label in first..ids.len() as u32 {
                assert_eq!(outstanding.insert(ids[label as usize], label), None);
            }
        }
        for pick in 0..frame as u32 % 3 * 100 {
            let id = ids[scramble(pick + ids.len() as u32) as usize % ids.len()];
            let is_news = outstanding.contains_key(&id) && cancelled.insert(id);
            assert_eq!(scheduler.cancel(id), is_news);
        }
        scheduler.exchange();
        (0..300).for_each(|_| _ = scheduler.step());
        scheduler.exchange();
        let mut finished = Vec::from_iter(scheduler.pop_finished());
        if in_bulk {
            scheduler.pop_all_finished(|it| finished.push(it));
        } else {
            finished.extend(std::iter::from_fn(|| scheduler.pop_finished()));
        }
        for it in finished {
            assert_eq!(outstanding.remove(&it.id), Some(it.job.label));
            assert!(!scheduler.set_priority(it.id, 0));
            endings.push((it.job.label, it.outcome));
        }
        assert_eq!(scheduler.outstanding(), outstanding.len());
    }
    assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len());
    endings
}

#[test]
fn requests_in_bulk_end_as_they_do_one_by_one() {
    let endings = play(true);
    assert!(endings.len() > 20_000 && endings.iter().any(|it| it.1 == Outcome::Cancelled));
    assert_eq!(endings, play(false));
}

fn plain(label: u32) -> (Request, Task) {
    (Request::new(Kind::MESH), Task::new(label))
}

#[test]
fn more_than_there_is_room_for_are_all_handed_back() {
    let mut options = SchedulerOptions::new(Threads::Stepped);
    options.capacity = 3;
    let mut scheduler = start_with(options);
    submit(&mut scheduler, Request::new(Kind::MESH), 0);
    let error = scheduler.submit_all((1..4).map(plain)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "3 more requests would take the scheduler past its capacity of 3; submit fewer, or collect finished ones first"
    );
    let ids = scheduler.submit_all(error.into_inner().take(2)).unwrap();
    assert_eq!(ids.len(), 2);
    assert_eq!(labels(&drain(&mut scheduler)), [0, 1, 2]);
}

#[test]
fn a_panic_in_either_call_leaves_the_scheduler_whole() {
    let panics = |scheduler: &mut Scheduler<Task>, call: fn(&mut Scheduler<Task>)| {
        catch_unwind(AssertUnwindSafe(|| call(scheduler))).unwrap_err();
    };
    let mut scheduler = start(Threads::Stepped);
    panics(&mut scheduler, |scheduler| {
        let up_to_100 = |label| if label < 100 { plain(label) } else { panic!() };
        _ = scheduler.submit_all((0..200).map(up_to_100));
    });
    let id = submit(&mut scheduler, Request::new(Kind::MESH), 100);
    let finished = drain(&mut scheduler);
    assert_eq!(labels(&finished), Vec::from_iter(0..=100));
    assert_eq!(finished[100].id, id);

    scheduler.submit_all((0..50).map(plain)).unwrap();
    scheduler.wait_for(50);
    panics(&mut scheduler, |it| it.pop_all_finished(|_| panic!()));
    let left = scheduler.outstanding();
    assert_eq!(scheduler.shutdown().len(), left);
}
