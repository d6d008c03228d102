//! A pool worker takes quick jobs in batches, which must not show in what it runs when.

use std::time::Duration;

use voxweir_scheduler::{Kind, Request, SchedulerOptions, Threads};

use crate::support::*;

const QUICK_JOBS: u32 = 5000;

#[test]
fn jobs_put_back_from_a_batch_that_turned_slow_keep_their_order() {
    let mut scheduler = start(Threads::Workers(1));
    for label in 0..4 * QUICK_JOBS {
        let slow = Task::doing(label, |_| {
            std::thread::sleep(Duration::from_millis(1));
            Ok(())
        });
        let task = if label % 1000 == 999 {
            slow
        } else {
            Task::new(label)
        };
        scheduler.submit(Request::new(Kind::MESH), task).unwrap();
    }
    assert!(
        labels(&drain(&mut scheduler))
            .into_iter()
            .eq(0..4 * QUICK_JOBS)
    );
}

#[test]
fn with_batches_of_one_a_job_that_blocks_holds_up_no_other() {
    let mut options = SchedulerOptions::new(Threads::Workers(2));
    options.max_pool_batch = 1;
    let mut scheduler = start_with(options);
    let (release, released) = std::sync::mpsc::channel::<()>();
    let mut blocker = Some(Task::doing(OCCUPIER, move |_| {
        _ = released.recv_timeout(PATIENCE);
        Ok(())
    }));
    for label in 0..=QUICK_JOBS {
        let task = blocker
            .take_if(|_| label == QUICK_JOBS / 2)
            .unwrap_or(Task::new(label));
        scheduler.submit(Request::new(Kind::MESH), task).unwrap();
    }
    assert!((0..QUICK_JOBS).all(|_| next(&mut scheduler).job.label != OCCUPIER));
    drop(release);
}
