//! Jobs that wait for other jobs.

use voxweir_scheduler::{
    Cancelled, Kind, Lane, LaneOptions, Outcome, Request, RequestId, Scheduler, SchedulerOptions,
    Threads,
};

use crate::support::*;

const MESH: Request = Request::new(Kind::MESH);

fn after(
    scheduler: &mut Scheduler<Task>,
    ids: &[RequestId],
    request: Request,
    label: u32,
) -> RequestId {
    let ids = ids.iter().copied();
    (scheduler.submit_after(ids, request, Task::new(label))).unwrap()
}

fn endings(scheduler: &mut Scheduler<Task>) -> Vec<(u32, Outcome, u32)> {
    drain(scheduler).into_iter().map(summary).collect()
}

#[test]
fn four_stages_on_three_lanes_need_one_exchange_to_start_and_one_to_collect() {
    let mut options = SchedulerOptions::new(Threads::Workers(2));
    options.custom_lanes = vec![LaneOptions::new(1)];
    let mut scheduler = start_with(options);
    let (sender, stages) = std::sync::mpsc::channel();
    let mut last = None;
    let kinds = [
        Kind::new(Lane::Custom(0), 0),
        Kind::GENERATE,
        Kind::WRITE,
        Kind::MESH,
    ];
    for (kind, label) in kinds.into_iter().zip(0..) {
        let sender = sender.clone();
        let task = Task::doing(label, move |_| sender.send(label).or(Err(Cancelled)));
        last = scheduler.submit_after(last, Request::new(kind), task).ok();
    }
    scheduler.exchange();
    assert!((0..4).all(|label| stages.recv_timeout(PATIENCE) == Ok(label)));
    eventually(|| scheduler.stats().pool == Default::default());
    scheduler.exchange();
    let finished: Vec<_> = std::iter::from_fn(|| scheduler.pop_finished()).collect();
    assert_eq!(labels(&finished), [0, 1, 2, 3]);
}

#[test]
fn a_job_waits_for_one_that_is_running_and_counts_as_blocked() {
    let mut scheduler = start(Threads::Workers(2));
    let running = occupy_until_cancelled(&mut scheduler, Kind::READ);
    after(&mut scheduler, &[running, running], MESH, 1);
    let_process_catch_up(&mut scheduler);
    let pool = scheduler.stats().pool;
    assert_eq!((pool.waiting, pool.blocked), (0, 1));
    scheduler.cancel(running);
    let expected = [
        (OCCUPIER, Outcome::Cancelled, 1),
        (1, Outcome::Cancelled, 0),
    ];
    assert_eq!(endings(&mut scheduler), expected);
}

#[test]
fn a_failure_passes_down_a_very_long_chain_with_its_cause() {
    let mut scheduler = start(Threads::Stepped);
    let mut last = (scheduler.submit(MESH, Task::doing(0, |_| panic!("no disk")))).unwrap();
    for label in 1..20_000 {
        last = after(&mut scheduler, &[last], MESH, label);
    }
    let endings = endings(&mut scheduler);
    assert_eq!(endings[0], (0, Outcome::Failed("no disk".into()), 1));
    let passed_on = Outcome::Failed("a job that it waited for failed: no disk".into());
    assert!(
        endings[1..]
            .iter()
            .zip(1..)
            .all(|(it, label)| *it == (label, passed_on.clone(), 0))
    );
}

#[test]
fn a_cancel_is_passed_on_until_it_has_been_popped() {
    let mut scheduler = start(Threads::Stepped);
    let cancelled = submit(&mut scheduler, MESH, 0);
    scheduler.cancel(cancelled);
    scheduler.wait();
    after(&mut scheduler, &[cancelled], MESH, 1);
    scheduler.pop_finished().unwrap();
    after(&mut scheduler, &[cancelled], MESH, 2);
    let expected = [(1, Outcome::Cancelled, 0), (2, Outcome::Done, 1)];
    assert_eq!(endings(&mut scheduler), expected);
}

#[test]
fn an_urgent_job_takes_all_that_hold_it_up_ahead_of_a_backlog() {
    for is_urgent_at_first in [true, false] {
        let mut scheduler = start(Threads::Stepped);
        (10..20).for_each(|label| _ = submit(&mut scheduler, MESH, label));
        let first = submit(&mut scheduler, MESH, 0);
        let second = after(&mut scheduler, &[first], MESH, 1);
        after(
            &mut scheduler,
            &[second],
            Request::new(Kind::WRITE).io_key(0),
            2,
        );
        let read = Request::new(Kind::READ).io_key(0);
        if is_urgent_at_first {
            submit(&mut scheduler, read.urgent(), 3);
        } else {
            let id = submit(&mut scheduler, read, 3);
            scheduler.exchange();
            scheduler.step_process();
            scheduler.expedite(id);
        }
        assert_eq!(labels(&drain(&mut scheduler))[..5], [0, 1, 2, 3, 10]);
    }
}

#[test]
fn a_freed_job_has_its_latest_priority_and_distance() {
    let mut scheduler = start(Threads::Stepped);
    let read = submit(&mut scheduler, Request::new(Kind::READ), 0);
    let ids = [1, 2, 3].map(|x| after(&mut scheduler, &[read], MESH.at([x.into(); 3]), x));
    scheduler.exchange();
    scheduler.step_process();
    scheduler.set_viewers([[9.0; 3]]);
    scheduler.set_priority(ids[1], 0);
    assert_eq!(labels(&drain(&mut scheduler)), [0, 2, 3, 1]);
}

#[test]
fn a_shutdown_runs_what_a_write_waits_for_and_nothing_else() {
    let mut scheduler = start(Threads::Workers(1));
    let generate = submit(&mut scheduler, Request::new(Kind::GENERATE), 0);
    let compress = after(&mut scheduler, &[generate], MESH, 1);
    after(&mut scheduler, &[compress], Request::new(Kind::WRITE), 2);
    after(&mut scheduler, &[generate], MESH, 3);
    let endings: Vec<_> = scheduler.shutdown().into_iter().map(summary).collect();
    assert_eq!(endings.len(), 4);
    assert!(endings.contains(&(3, Outcome::Cancelled, 0)));
    let done = endings.iter().filter(|it| it.1 == Outcome::Done);
    assert!(done.map(|it| it.0).eq(0..3));
}
