//! Lanes that the user defines.

use voxweir_scheduler::{
    Context, Kind, Lane, LaneOptions, Outcome, Request, Scheduler, SchedulerOptions, Threads,
};

use crate::support::*;

const NETWORK: Lane = Lane::Custom(7);
const DOWNLOAD: Kind = Kind::new(NETWORK, 30);

fn options(threads: Threads) -> SchedulerOptions {
    let mut options = SchedulerOptions::new(threads);
    options.custom_lanes = [1, 1, 1, 1, 1, 1, 1, 3].map(LaneOptions::new).into();
    options
}

#[test]
fn a_lane_runs_as_many_jobs_as_it_has_threads_and_holds_up_no_other() {
    let mut scheduler = start_with(options(Threads::Workers(1)));
    let releases = [(); 3].map(|()| occupy(&mut scheduler, DOWNLOAD));
    submit(&mut scheduler, Request::new(DOWNLOAD), 1);
    for kind in [Kind::MESH, Kind::READ, Kind::new(Lane::Custom(0), 0)] {
        submit(&mut scheduler, Request::new(kind), 2);
        assert_eq!(summary(next(&mut scheduler)), (2, Outcome::Done, 1));
    }
    let stats = scheduler.lane_stats(NETWORK);
    assert_eq!((stats.running, stats.waiting), (3, 1));

    drop(releases);
    assert!(labels(&drain(&mut scheduler)).contains(&1));
}

#[test]
fn shutting_down_stops_a_lanes_jobs_and_finishes_those_that_must_be() {
    let mut scheduler = start_with(options(Threads::Workers(1)));
    for _ in 0..3 {
        occupy_until_cancelled(&mut scheduler, DOWNLOAD);
    }
    let upload = DOWNLOAD.finish_at_shutdown();
    submit(&mut scheduler, Request::new(DOWNLOAD), 1);
    submit(&mut scheduler, Request::new(upload), 2);
    let mut endings: Vec<_> = scheduler.shutdown().into_iter().map(summary).collect();
    endings.sort_by_key(|ending| ending.0);
    let expected = [(1, Outcome::Cancelled, 0), (2, Outcome::Done, 1)];
    assert_eq!(endings[..2], expected);
    assert_eq!(endings[2..], vec![(OCCUPIER, Outcome::Cancelled, 1); 3]);
}

#[test]
fn a_request_for_a_lane_that_does_not_exist_fails_alone() {
    let cause = "the request's lane is not among the scheduler's `custom_lanes`";
    for (options, number) in [
        (SchedulerOptions::new(Threads::Workers(1)), 0),
        (options(Threads::Stepped), 8),
        (options(Threads::Stepped), 255),
    ] {
        let (mut scheduler, lane) = (start_with(options), Lane::Custom(number));
        let stray = submit(&mut scheduler, Request::new(Kind::new(lane, 0)), 1);
        scheduler.expedite(stray);
        submit(&mut scheduler, Request::new(Kind::MESH), 2);
        let mut endings: Vec<_> = drain(&mut scheduler).into_iter().map(summary).collect();
        endings.sort_by_key(|ending| ending.0);
        let failed = Outcome::Failed(cause.to_owned());
        assert_eq!(endings, [(1, failed, 0), (2, Outcome::Done, 1)]);
        assert!(!scheduler.step_lane(lane));
        assert_eq!(scheduler.lane_stats(lane), Default::default());
    }
}

#[test]
fn a_worker_can_be_made_for_its_lane() {
    let worker = |lane| {
        move |ran_on: &mut Option<Lane>, _: &Context| {
            *ran_on = Some(lane);
            Ok(())
        }
    };
    let options = options(Threads::Workers(2));
    let mut scheduler = Scheduler::with_lane_workers(options, worker, worker(Lane::Io)).unwrap();
    for lane in [Lane::Pool, Lane::Io, Lane::Custom(0), NETWORK] {
        let request = Request::new(Kind::new(lane, 0));
        scheduler.submit(request, None).unwrap();
        assert_eq!(next(&mut scheduler).job, Some(lane));
    }
}
