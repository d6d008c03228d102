//! Shutting down, against threads that are starting, working or asleep.

use voxweir_scheduler::{Cancelled, Context, Kind, Lane, LaneOptions, Outcome, Request, Scheduler};

use crate::{counting, explore, next, options};

#[test]
fn idle_threads_all_stop() {
    explore(2, || assert!(counting(2).shutdown().is_empty()));
}

#[test]
fn a_job_that_was_never_exchanged_never_starts() {
    explore(1, || {
        let mut scheduler = counting(1);
        scheduler.submit(Request::new(Kind::MESH), 0).unwrap();
        assert_eq!(scheduler.shutdown()[0].job, 0);
    });
}

#[test]
fn writes_are_finished_in_order_and_other_jobs_end_either_way() {
    let seen = explore(2, || {
        let mut scheduler = counting(1);
        let write = Request::new(Kind::WRITE).io_key(0);
        let mesh = scheduler.submit(Request::new(Kind::MESH), 0).unwrap();
        let older = scheduler.submit(write, 0).unwrap();
        scheduler.exchange();
        let newer = scheduler.submit(write.urgent(), 0).unwrap();
        let endings = scheduler
            .shutdown()
            .into_iter()
            .map(|it| (it.id, it.outcome, it.job));
        let (meshes, writes): (Vec<_>, Vec<_>) = endings.partition(|ending| ending.0 == mesh);
        assert_eq!(writes, [older, newer].map(|id| (id, Outcome::Done, 1)));
        assert!(matches!(
            meshes[..],
            [(_, Outcome::Done, 1) | (_, Outcome::Cancelled, 0)]
        ));
        meshes[0].2
    });
    assert_eq!(seen, [0, 1]);
}

#[test]
fn a_job_that_would_never_end_is_told_to_stop() {
    fn spin(started: &mut bool, context: &Context) -> Result<(), Cancelled> {
        *started = true;
        loop {
            context.stop_if_cancelled()?;
            loom::thread::yield_now();
        }
    }
    let seen = explore(2, || {
        let mut scheduler = Scheduler::new(options(1), || spin).unwrap();
        scheduler.submit(Request::new(Kind::MESH), false).unwrap();
        scheduler.exchange();
        let finished = scheduler.shutdown().pop().unwrap();
        assert_eq!(finished.outcome, Outcome::Cancelled);
        finished.job
    });
    assert_eq!(seen, [false, true]);
}

#[test]
fn a_custom_lane_wakes_for_its_job_and_stops() {
    explore(1, || {
        let mut options = options(1);
        options.custom_lanes = vec![LaneOptions::new(1)];
        let mut scheduler = Scheduler::new(options, || |(): &mut (), _: &Context| Ok(())).unwrap();
        let download = Request::new(Kind::new(Lane::Custom(0), 0));
        scheduler.submit(download, ()).unwrap();
        assert_eq!(next(&mut scheduler).outcome, Outcome::Done);
        assert!(scheduler.shutdown().is_empty());
    });
}
