//! Wake-ups that find nothing to do, and a scheduler that changes threads.

use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

use voxweir_scheduler::{Kind, Outcome, Request};

use crate::{counting, explore, next};

const MESH: Request = Request::new(Kind::MESH);

#[test]
fn a_worker_whose_job_is_cancelled_as_it_wakes_stays_for_the_next() {
    explore(1, || {
        let mut scheduler = counting(1);
        // After this job the worker falls asleep.
        scheduler.submit(MESH, 0).unwrap();
        next(&mut scheduler);
        let id = scheduler.submit(MESH, 0).unwrap();
        scheduler.exchange();
        scheduler.cancel(id);
        next(&mut scheduler);
        // The worker gets to look at the empty queue, without costing a preemption.
        loom::thread::yield_now();
        scheduler.submit(MESH, 0).unwrap();
        assert_eq!(next(&mut scheduler).outcome, Outcome::Done);
    });
}

#[test]
fn the_main_thread_sleeps_again_when_it_wakes_for_no_reason() {
    explore(1, || {
        let mut scheduler = counting(1);
        scheduler.submit(MESH, 0).unwrap();
        assert!(scheduler.wait_timeout(Duration::MAX));
        assert_eq!(scheduler.pop_finished().unwrap().job, 1);
    });
}

#[test]
fn a_scheduler_is_waited_for_and_shut_down_on_another_thread() {
    explore(1, || {
        let mut scheduler = counting(1);
        scheduler.submit(MESH, 0).unwrap();
        scheduler.exchange();
        let heir = loom::thread::spawn(move || {
            assert_eq!(next(&mut scheduler).job, 1);
            assert!(scheduler.shutdown().is_empty());
        });
        heir.join().unwrap();
    });
}

#[test]
fn the_stats_are_read_while_a_job_moves_through_its_lane() {
    let seen = explore(2, || {
        let mut scheduler = counting(1);
        scheduler.submit(MESH, 0).unwrap();
        scheduler.exchange();
        scheduler.exchange();
        let pool = scheduler.stats().pool;
        assert!(pool.waiting <= 1 && pool.running <= 1 && pool.urgent + pool.blocked == 0);
        pool.waiting + pool.running > 0
    });
    assert_eq!(seen, [false, true]);
}

struct Bell(loom::sync::Notify);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.0.notify();
    }
}

#[test]
fn a_waker_is_woken_whether_its_job_ends_before_it_is_left_or_after() {
    explore(2, || {
        let (mut scheduler, bell) = (counting(1), Arc::new(Bell(Default::default())));
        scheduler.submit(MESH, 0).unwrap();
        scheduler.exchange();
        while scheduler.pop_finished().is_none() {
            scheduler.wake_on_finish(&Waker::from(Arc::clone(&bell)));
            bell.0.wait();
            scheduler.exchange();
        }
    });
}

#[test]
fn a_waker_is_left_while_another_thread_holds_the_mailbox() {
    explore(1, || {
        let (mut scheduler, bell) = (counting(1), Arc::new(Bell(Default::default())));
        scheduler.submit(MESH, 0).unwrap();
        let heir = loom::thread::spawn(move || {
            scheduler.exchange();
            loom::thread::yield_now();
            scheduler.wake_on_finish(&Waker::from(Arc::clone(&bell)));
            bell.0.wait();
        });
        heir.join().unwrap();
    });
}
