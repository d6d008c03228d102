//! A job that waits for another, against each stage of that one's life.

use loom::cell::Cell;
use loom::sync::Arc;
use voxweir_scheduler::{Cancelled, Context, Kind, Outcome, Request, Scheduler};

use crate::{count, counting, done, drain, explore, next, options};

const MESH: Request = Request::new(Kind::MESH);
const WRITE: Request = Request::new(Kind::WRITE);

/// Loom reports any two accesses to this that race.
struct Watched(Cell<u8>);

// SAFETY: a model runs on one real thread, and loom fails it if two accesses to the cell race.
unsafe impl Sync for Watched {}

#[test]
fn a_job_sees_all_that_its_prerequisite_did_on_another_lane() {
    explore(2, || {
        let stage = |it: &mut Arc<Watched>, _: &Context| {
            it.0.set(it.0.get() + 1);
            Ok(())
        };
        let mut scheduler = Scheduler::new(options(1), || stage).unwrap();
        let stages = Arc::new(Watched(Cell::new(0)));
        let first = scheduler.submit(MESH, stages.clone()).unwrap();
        scheduler.exchange();
        let second = (scheduler.submit_after([first], WRITE, stages.clone())).unwrap();
        assert!(
            drain(&mut scheduler)
                .iter()
                .map(|it| it.id)
                .eq([first, second])
        );
        assert_eq!(stages.0.get(), 2);
    });
}

#[test]
fn a_job_runs_only_if_the_cancel_of_its_prerequisite_is_too_late() {
    let seen = explore(2, || {
        let mut scheduler = counting(1);
        let first = scheduler.submit(MESH, 0).unwrap();
        let second = scheduler.submit_after([first], MESH, 0).unwrap();
        scheduler.exchange();
        scheduler.cancel(first);
        done(&[first, second], drain(&mut scheduler))
    });
    assert_eq!(seen, [&[][..], &[0, 1]]);
}

#[test]
fn a_job_that_gives_up_stops_its_dependent_although_its_slot_is_used_again() {
    fn give_up(job: &mut u8, context: &Context) -> Result<(), Cancelled> {
        count(job, context).and(Err(Cancelled))
    }
    explore(2, || {
        let mut scheduler = Scheduler::new(options(1), || give_up).unwrap();
        let first = scheduler.submit(MESH, 0).unwrap();
        scheduler.wait();
        scheduler.submit_after([first], MESH, 0).unwrap();
        assert_eq!(next(&mut scheduler).id, first);
        let usurper = scheduler.submit(MESH, 0).unwrap();
        scheduler.cancel(usurper);
        for finished in drain(&mut scheduler) {
            assert_eq!((finished.outcome, finished.job), (Outcome::Cancelled, 0));
        }
    });
}

#[test]
fn a_lane_stays_through_a_shutdown_for_a_write_that_waits() {
    explore(2, || {
        let mut scheduler = counting(1);
        let first = scheduler.submit(MESH, 0).unwrap();
        let write = scheduler.submit_after([first], WRITE, 0).unwrap();
        scheduler.exchange();
        assert_eq!(done(&[first, write], scheduler.shutdown()), [0, 1]);
    });
}

#[test]
fn a_job_is_not_left_waiting_for_one_whose_worker_is_letting_it_go() {
    explore(2, || {
        let mut scheduler = counting(1);
        let first = scheduler.submit(MESH, 0).unwrap();
        scheduler.wait();
        let second = scheduler.submit_after([first], MESH, 0).unwrap();
        assert_eq!(done(&[first, second], drain(&mut scheduler)), [0, 1]);
    });
}
