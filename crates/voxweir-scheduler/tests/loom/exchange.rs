//! The exchange, sleep and wake-up, and re-ranking.

use loom::sync::{Arc, Condvar, Mutex};
use voxweir_scheduler::{Cancelled, Context, Kind, Outcome, Request, Scheduler};

use crate::{counting, done, explore, next, options};

#[test]
fn a_result_is_collected_by_one_exchange_or_the_next() {
    let seen = explore(2, || {
        let mut scheduler = counting(1);
        let id = scheduler.submit(Request::new(Kind::MESH), 0).unwrap();
        scheduler.exchange();
        scheduler.exchange();
        let early = scheduler.pop_finished();
        let was_early = early.is_some();
        let finished = early.unwrap_or_else(|| next(&mut scheduler));
        assert_eq!(
            (finished.id, finished.outcome, finished.job),
            (id, Outcome::Done, 1)
        );
        assert!(scheduler.shutdown().is_empty());
        was_early
    });
    assert_eq!(seen, [false, true]);
}

#[test]
fn requests_in_bulk_keep_their_ids_across_exchanges_and_a_cancel() {
    let seen = explore(2, || {
        let mut scheduler = counting(1);
        let requests = |count| vec![(Request::new(Kind::MESH), 0); count];
        let mut ids = Vec::from_iter(scheduler.submit_all(requests(2)).unwrap());
        scheduler.exchange();
        ids.extend(scheduler.submit_all(requests(1)).unwrap());
        scheduler.cancel(ids[1]);
        scheduler.wait_for(3);
        let mut finished = Vec::new();
        scheduler.pop_all_finished(|it| finished.push(it));
        done(&ids, finished)
    });
    assert_eq!(seen, [vec![0, 1, 2], vec![0, 2]]);
}

#[test]
fn threads_that_are_falling_asleep_wake_for_the_next_frame() {
    explore(2, || {
        let mut scheduler = counting(1);
        for _ in 0..2 {
            scheduler.submit(Request::new(Kind::READ), 0).unwrap();
            assert_eq!(next(&mut scheduler).job, 1);
        }
    });
}

#[test]
fn the_main_thread_sleeps_until_both_lanes_have_finished() {
    explore(2, || {
        let mut scheduler = counting(1);
        for kind in [Kind::MESH, Kind::READ] {
            scheduler.submit(Request::new(kind), 0).unwrap();
        }
        scheduler.wait_for(2);
        assert!((0..2).all(|_| scheduler.pop_finished().unwrap().job == 1));
    });
}

#[test]
fn a_worker_that_leaves_work_behind_wakes_another() {
    type Meeting = Arc<(Mutex<u8>, Condvar)>;
    fn meet(meeting: &mut Meeting, _: &Context) -> Result<(), Cancelled> {
        let mut present = meeting.0.lock().unwrap();
        *present += 1;
        meeting.1.notify_one();
        while *present < 2 {
            present = meeting.1.wait(present).unwrap();
        }
        Ok(())
    }
    explore(1, || {
        let mut scheduler = Scheduler::new(options(2), || meet).unwrap();
        let meeting = Meeting::new((Mutex::new(0), Condvar::new()));
        for _ in 0..2 {
            scheduler
                .submit(Request::new(Kind::MESH), meeting.clone())
                .unwrap();
        }
        scheduler.wait_for(2);
        assert!((0..2).all(|_| scheduler.pop_finished().unwrap().outcome == Outcome::Done));
    });
}

#[test]
fn a_reranking_races_a_worker_and_each_job_runs_once() {
    let orders = explore(2, || {
        let mut scheduler = counting(1);
        let ids = [0.0, 1.0, 2.0].map(|x| {
            scheduler
                .submit(Request::new(Kind::MESH).at([x; 3]), 0)
                .unwrap()
        });
        scheduler.exchange();
        scheduler.set_viewers([[9.0; 3]]);
        scheduler.wait_for(3);
        ids.map(|_| {
            let finished = scheduler.pop_finished().unwrap();
            assert_eq!(finished.job, 1);
            ids.iter().position(|&id| id == finished.id).unwrap()
        })
    });
    assert_eq!(orders, [[0, 1, 2], [0, 2, 1], [2, 1, 0]]);
}

#[test]
fn a_returned_buffer_reaches_a_job_at_most_once() {
    fn take(job: &mut Option<u8>, context: &Context<u8>) -> Result<(), Cancelled> {
        *job = context.take_buffer();
        Ok(())
    }
    let seen = explore(2, || {
        let mut scheduler = Scheduler::with_io(options(1), || take, take).unwrap();
        scheduler.submit(Request::new(Kind::MESH), None).unwrap();
        scheduler.exchange();
        scheduler.return_buffer(7);
        scheduler
            .submit(Request::new(Kind::MESH.finish_at_shutdown()), None)
            .unwrap();
        scheduler.wait_for(2);
        [(); 2].map(|()| scheduler.pop_finished().unwrap().job)
    });
    assert_eq!(seen, [[None, Some(7)], [Some(7), None]]);
}
