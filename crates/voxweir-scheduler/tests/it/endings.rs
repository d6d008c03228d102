//! Every request ends exactly once, and its job comes back.

use std::collections::HashMap;

use voxweir_scheduler::{
    Cancelled, Context, Kind, Outcome, Request, Scheduler, SchedulerOptions, Threads, Worker,
};

use crate::support::*;

const MESH: Request = Request::new(Kind::MESH);

#[test]
fn a_full_scheduler_hands_the_job_back_and_still_takes_cancels() {
    let mut options = SchedulerOptions::new(Threads::Workers(1));
    options.capacity = 2;
    let mut scheduler = start_with(options);
    let _gate = occupy(&mut scheduler, Kind::MESH);
    let waiting = submit(&mut scheduler, MESH, 1);
    let full = scheduler.submit(MESH, Task::new(2)).unwrap_err();
    insta::assert_snapshot!(full, @"the scheduler is full, with 2 requests outstanding; collect finished ones first");
    assert_eq!(full.into_inner().label, 2);

    assert!(scheduler.cancel(waiting));
    assert!(!scheduler.cancel(waiting));
    scheduler.wait();
    assert_eq!(scheduler.room(), 0, "a job takes room until it is popped");
    assert_eq!(summary(next(&mut scheduler)), (1, Outcome::Cancelled, 0));
    assert_eq!(scheduler.room(), 1);
}

#[test]
fn a_running_job_sees_its_cancel_and_the_next_job_does_not() {
    for kind in [Kind::MESH, Kind::READ] {
        let mut scheduler = start(Threads::Workers(1));
        let id = occupy_until_cancelled(&mut scheduler, kind);
        submit(&mut scheduler, Request::new(kind), 1);
        scheduler.cancel(id);
        assert_eq!(
            summary(next(&mut scheduler)),
            (OCCUPIER, Outcome::Cancelled, 1)
        );
        assert_eq!(summary(next(&mut scheduler)), (1, Outcome::Done, 1));
    }
}

#[test]
fn a_cancel_that_comes_too_late_does_not_hit_a_later_request() {
    let mut scheduler = start(Threads::Stepped);
    for label in 0..200 {
        let id = submit(&mut scheduler, MESH, label);
        scheduler.wait();
        assert!(scheduler.cancel(id));
        assert_eq!(
            scheduler.pop_finished().map(summary),
            Some((label, Outcome::Done, 1))
        );
        assert!(!scheduler.cancel(id) && !scheduler.expedite(id));
    }
}

#[test]
fn a_panic_fails_one_job_with_its_message() {
    struct Spiteful;
    impl Drop for Spiteful {
        fn drop(&mut self) {
            panic!("a panic in the payload's drop");
        }
    }
    for (threads, kind) in [
        (Threads::Workers(1), Kind::MESH),
        (Threads::Workers(1), Kind::READ),
        (Threads::Stepped, Kind::MESH),
    ] {
        let mut scheduler = start(threads);
        let tasks = [
            Task::doing(0, |_| panic!("plain")),
            Task::doing(1, |context| panic!("formatted {}", context.is_cancelled())),
            Task::doing(2, |_| std::panic::panic_any(Spiteful)),
            Task::new(3),
        ];
        for task in tasks {
            scheduler.submit(Request::new(kind), task).unwrap();
        }
        let outcomes: Vec<_> = drain(&mut scheduler)
            .into_iter()
            .map(|it| it.outcome)
            .collect();
        let messages = [
            "plain",
            "formatted false",
            "the job panicked with a value that is not a string",
        ];
        assert_eq!(
            outcomes[..3],
            messages.map(|message| Outcome::Failed(message.into()))
        );
        assert_eq!(outcomes[3], Outcome::Done);
    }
}

#[test]
fn scratch_state_lasts_from_job_to_job_and_is_reset_after_a_panic() {
    struct Adder(u32);
    impl Worker<u32> for Adder {
        fn run(&mut self, job: &mut u32, _: &Context) -> Result<(), Cancelled> {
            self.0 += *job;
            assert_ne!(*job, 13);
            *job = self.0;
            Ok(())
        }

        fn reset_after_panic(&mut self) {
            self.0 = 0;
        }
    }
    for kind in [Kind::MESH, Kind::READ] {
        let mut scheduler =
            Scheduler::new(SchedulerOptions::new(Threads::Workers(1)), || Adder(0)).unwrap();
        for job in [1, 2, 13, 4] {
            scheduler.submit(Request::new(kind), job).unwrap();
        }
        let jobs: Vec<u32> = drain(&mut scheduler).iter().map(|it| it.job).collect();
        assert_eq!(jobs, [1, 3, 13, 4]);
    }
}

#[test]
fn under_churn_on_many_threads_each_request_ends_once_and_runs_at_most_once() {
    let mut options = SchedulerOptions::new(Threads::Workers(3));
    options.capacity = 3000;
    let mut scheduler = start_with(options);
    let kinds = [
        Kind::GENERATE_REGION,
        Kind::GENERATE,
        Kind::MESH,
        Kind::MESH,
        Kind::READ,
        Kind::WRITE,
    ];
    let (mut ids, mut outstanding) = (Vec::new(), HashMap::new());
    for label in 0..150_000_u32 {
        let random = label.wrapping_mul(0x9E37_79B9) as usize >> 8;
        while scheduler.room() == 0 {
            let finished = next(&mut scheduler);
            let (expected, was_cancelled) = outstanding.remove(&finished.id).expect("it ends once");
            match summary(finished) {
                (label, Outcome::Done, 1) => assert_eq!(label, expected),
                ending => assert_eq!(
                    (ending, was_cancelled),
                    ((expected, Outcome::Cancelled, 0), true)
                ),
            }
        }
        let request = Request::new(kinds[random % 6])
            .at([(random % 999) as f64; 3])
            .io_key(random % 50);
        ids.push(submit(&mut scheduler, request, label));
        outstanding.insert(ids[label as usize], (label, false));
        let victim = ids[(label as usize).saturating_sub(random % 4000)];
        match label % 100 {
            0 => scheduler.set_viewers([[(random % 999) as f64; 3]]),
            1 => _ = scheduler.expedite(victim),
            2..10 if scheduler.cancel(victim) => outstanding.get_mut(&victim).unwrap().1 = true,
            _ => {}
        }
    }
    for finished in scheduler.shutdown() {
        assert_eq!(
            outstanding.remove(&finished.id).unwrap().0,
            finished.job.label
        );
        assert_eq!(
            finished.job.runs,
            u32::from(finished.outcome == Outcome::Done)
        );
    }
    assert!(outstanding.is_empty());
}
