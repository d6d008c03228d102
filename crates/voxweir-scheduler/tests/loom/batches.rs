//! Cancels and urgent requests, against each stage of an IO batch.

use voxweir_scheduler::{Batch, IoWorker, Kind, Outcome, Request, Scheduler};

use crate::{count, counting, done, drain, explore, options};

const WRITE: Request = Request::new(Kind::WRITE);

/// Adds one to a job when it runs, and ten when it is committed.
struct Committing;

impl IoWorker<u8> for Committing {
    fn run_batch(&mut self, batch: &mut Batch<u8>) {
        batch.run_each(|job, context| {
            *job += 1;
            context.stop_if_cancelled()
        });
        batch.jobs_mut().for_each(|job| *job += 10);
    }
}

#[test]
fn a_cancel_lands_at_each_stage_of_a_batch_and_only_jobs_that_are_done_are_committed() {
    let seen = explore(2, || {
        let mut scheduler = Scheduler::with_io(options(1), || count, Committing).unwrap();
        let ids = [(); 2].map(|()| scheduler.submit(WRITE, 0).unwrap());
        scheduler.exchange();
        scheduler.cancel(ids[1]);
        let mut finished = drain(&mut scheduler);
        finished.sort_by_key(|it| it.id == ids[1]);
        assert_eq!(
            (&finished[0].outcome, finished[0].job),
            (&Outcome::Done, 11)
        );
        (finished[1].outcome == Outcome::Done, finished[1].job)
    });
    assert_eq!(seen, [(false, 0), (false, 1), (true, 11)]);
}

#[test]
fn a_cancel_finds_its_job_behind_one_that_has_been_handed_back() {
    let seen = explore(1, || {
        let mut scheduler = counting(1);
        let ids = [(); 2].map(|()| scheduler.submit(WRITE, 0).unwrap());
        scheduler.wait();
        scheduler.cancel(ids[1]);
        done(&ids, drain(&mut scheduler))
    });
    assert_eq!(seen, [&[0][..], &[0, 1]]);
}

#[test]
fn a_batch_gives_way_and_keeps_the_order_of_a_key_while_the_job_that_it_puts_back_is_cancelled() {
    let seen = explore(2, || {
        let mut scheduler = counting(1);
        let [first, second] = [(); 2].map(|()| scheduler.submit(WRITE.io_key(0), 0).unwrap());
        scheduler.exchange();
        let urgent = scheduler.submit(WRITE.io_key(0).urgent(), 0).unwrap();
        scheduler.exchange();
        scheduler.cancel(second);
        done(&[first, second, urgent], drain(&mut scheduler))
    });
    assert_eq!(seen, [&[0, 1, 2][..], &[0, 2]]);
}
