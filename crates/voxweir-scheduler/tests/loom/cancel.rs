//! A cancel, against the start and the finish of its job.

use voxweir_scheduler::{Cancelled, Context, Kind, Outcome, Request, Scheduler};

use crate::{counting, explore, next, options};

/// Returns whether the job was done, and how many of its two halves ran.
fn cancel_in_the_next_frame(kind: Kind) -> (bool, u8) {
    fn halves(progress: &mut u8, context: &Context) -> Result<(), Cancelled> {
        *progress += 1;
        context.stop_if_cancelled()?;
        *progress += 1;
        Ok(())
    }
    let mut scheduler = Scheduler::new(options(1), || halves).unwrap();
    let id = scheduler.submit(Request::new(kind), 0).unwrap();
    scheduler.exchange();
    scheduler.cancel(id);
    let finished = next(&mut scheduler);
    assert!(matches!(
        finished.outcome,
        Outcome::Done | Outcome::Cancelled
    ));
    assert!(scheduler.shutdown().is_empty());
    (finished.outcome == Outcome::Done, finished.job)
}

const BEFORE_DURING_AND_AFTER: [(bool, u8); 3] = [(false, 0), (false, 1), (true, 2)];

#[test]
fn a_cancel_lands_before_during_or_after_a_pool_job() {
    assert_eq!(
        explore(2, || cancel_in_the_next_frame(Kind::MESH)),
        BEFORE_DURING_AND_AFTER
    );
}

#[test]
fn a_cancel_lands_before_during_or_after_an_io_job() {
    assert_eq!(
        explore(2, || cancel_in_the_next_frame(Kind::READ)),
        BEFORE_DURING_AND_AFTER
    );
}

#[test]
fn a_late_cancel_never_hits_the_next_job() {
    explore(2, || {
        let mut scheduler = counting(1);
        let first = scheduler.submit(Request::new(Kind::MESH), 0).unwrap();
        let second = scheduler.submit(Request::new(Kind::MESH), 0).unwrap();
        scheduler.exchange();
        scheduler.cancel(first);
        scheduler.wait_for(2);
        let finished = std::iter::from_fn(|| scheduler.pop_finished())
            .find(|it| it.id == second)
            .unwrap();
        assert_eq!((finished.outcome, finished.job), (Outcome::Done, 1));
    });
}

#[test]
fn an_urgent_request_and_a_cancel_race_a_batch() {
    let seen = explore(2, || {
        let mut scheduler = counting(1);
        // After one job, the worker takes the next two together.
        let ids = [(); 3].map(|()| scheduler.submit(Request::new(Kind::MESH), 0).unwrap());
        scheduler.exchange();
        scheduler.cancel(ids[2]);
        scheduler
            .submit(Request::new(Kind::MESH).urgent(), 0)
            .unwrap();
        scheduler.wait_for(4);
        let mut runs = 0;
        while let Some(finished) = scheduler.pop_finished() {
            match (finished.outcome, finished.job) {
                (Outcome::Done, 1) => runs += 1,
                ending => assert_eq!((finished.id, ending), (ids[2], (Outcome::Cancelled, 0))),
            }
        }
        runs
    });
    assert_eq!(seen, [3, 4]);
}
