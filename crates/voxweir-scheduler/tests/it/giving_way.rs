//! An IO batch hands back results early, and puts back the jobs that it does not reach.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use voxweir_scheduler::{
    Batch, Cancelled, Context, IoWorker, Kind, Outcome, Request, RequestId, Scheduler,
    SchedulerOptions, Threads,
};

use crate::support::*;

const READ: Request = Request::new(Kind::READ);
/// A job that sleeps for this long uses up a batch's time.
const SLOW: Duration = Duration::from_millis(6);

fn slow(label: u32) -> Task {
    Task::doing(label, |_| {
        std::thread::sleep(SLOW);
        Ok(())
    })
}

/// Runs `run_batch` on the IO thread.
fn start_io(
    threads: Threads,
    run_batch: impl FnMut(&mut Batch<Task>) + Send + 'static,
) -> Scheduler<Task> {
    struct Io<F>(F);
    impl<F: FnMut(&mut Batch<Task>) + Send + 'static> IoWorker<Task> for Io<F> {
        fn run_batch(&mut self, batch: &mut Batch<Task>) {
            self.0(batch);
        }
    }
    Scheduler::with_io(SchedulerOptions::new(threads), || run, Io(run_batch)).unwrap()
}

/// A scheduler with a worker that commits, and the labels in each of its commits.
fn committing() -> (Scheduler<Task>, Receiver<Vec<u32>>) {
    let (sender, commits) = channel();
    let scheduler = start_io(Threads::Workers(1), move |batch| {
        batch.run_each(run);
        _ = sender.send(batch.jobs_mut().map(|it| it.label).collect());
    });
    (scheduler, commits)
}

/// Returns once job 0 is running, with jobs 1 to 4 behind it in its batch.
fn block_a_batch(
    scheduler: &mut Scheduler<Task>,
    request: Request,
) -> ([RequestId; 4], Sender<()>) {
    let (task, has_started, release) = gate(0);
    scheduler.submit(request, task).unwrap();
    let ids = [1, 2, 3, 4].map(|label| submit(scheduler, request, label));
    scheduler.exchange();
    has_started.recv_timeout(PATIENCE).unwrap();
    assert_eq!(scheduler.stats().io.running, 5);
    (ids, release)
}

#[test]
fn a_result_comes_back_and_frees_its_dependents_while_the_next_job_blocks() {
    let mut scheduler = start(Threads::Workers(1));
    let (task, _has_started, release) = gate(2);
    let read = submit(&mut scheduler, READ, 0);
    (scheduler.submit_after([read], Request::new(Kind::MESH), Task::new(1))).unwrap();
    scheduler.submit(READ, task).unwrap();
    assert_eq!([(); 2].map(|()| next(&mut scheduler).job.label), [0, 1]);
    drop(release);
}

#[test]
fn an_urgent_request_runs_next_and_only_what_ran_is_committed() {
    let (mut scheduler, commits) = committing();
    let (_, release) = block_a_batch(&mut scheduler, READ);
    submit(&mut scheduler, READ.urgent(), 9);
    let_process_catch_up(&mut scheduler);
    drop(release);
    assert!(drain(&mut scheduler).iter().all(|it| it.job.runs == 1));
    let commits: Vec<_> = commits.try_iter().collect();
    assert_eq!(commits[..2], [[0], [9]]);
    assert_eq!(commits[2..].concat(), [1, 2, 3, 4]);
}

#[test]
fn jobs_that_are_put_back_stay_ahead_of_later_ones_on_their_key() {
    let (mut scheduler, commits) = committing();
    let (_, release) = block_a_batch(&mut scheduler, Request::new(Kind::WRITE).io_key(0));
    submit(&mut scheduler, READ.io_key(0).urgent(), 5);
    let_process_catch_up(&mut scheduler);
    drop(release);
    assert_eq!(labels(&drain(&mut scheduler)), [0, 1, 2, 3, 4, 5]);
    assert!(commits.try_iter().flatten().eq(0..6));
}

#[test]
fn a_job_that_its_batch_has_not_reached_can_still_be_amended() {
    let (mut scheduler, commits) = committing();
    let (ids, release) = block_a_batch(&mut scheduler, READ);
    scheduler.cancel(ids[1]);
    scheduler.set_priority(ids[2], 0);
    scheduler.expedite(ids[3]);
    let_process_catch_up(&mut scheduler);
    drop(release);
    let endings: Vec<_> = drain(&mut scheduler).into_iter().map(summary).collect();
    assert!(endings.contains(&(2, Outcome::Cancelled, 0)));
    assert!(commits.try_iter().flatten().eq([0, 4, 3, 1]));
}

#[test]
fn a_batch_of_slow_jobs_commits_before_it_has_run_them_all() {
    let (mut scheduler, commits) = committing();
    (0..3).for_each(|label| _ = scheduler.submit(READ, slow(label)));
    assert_eq!(labels(&drain(&mut scheduler)), [0, 1, 2]);
    assert_eq!(commits.recv().unwrap(), [0]);
}

#[test]
fn a_write_gets_its_turn_among_slow_reads_as_it_would_in_whole_batches() {
    let order = |threads| {
        let mut scheduler = start(threads);
        let write = Kind::WRITE.with_priority(Kind::READ.priority() + 1);
        submit(&mut scheduler, Request::new(write), 99);
        (0..8).for_each(|label| _ = scheduler.submit(READ, slow(label)));
        labels(&drain(&mut scheduler))
    };
    for threads in [Threads::Stepped, Threads::Workers(1)] {
        assert_eq!(order(threads), [0, 1, 2, 3, 4, 99, 5, 6, 7]);
    }
}

#[test]
fn a_job_that_the_worker_has_seen_is_never_put_back() {
    let mut scheduler = start_io(Threads::Workers(1), |batch| {
        batch.jobs_mut().for_each(|task| task.runs += 10);
        batch.run_each(run);
    });
    (0..3).for_each(|label| _ = scheduler.submit(READ, slow(label)));
    assert!(drain(&mut scheduler).iter().all(|it| it.job.runs == 11));
}

#[test]
fn a_failed_commit_spares_the_jobs_that_went_back_before_it() {
    let mut scheduler = start_io(Threads::Stepped, |batch| {
        batch.finish_while(|task| task.label != 2, run);
        batch.run_each(run);
        panic!("no commit");
    });
    let gives_up = Task::doing(1, |_: &Context| Err(Cancelled));
    submit(&mut scheduler, READ, 0);
    scheduler.submit(READ, gives_up).unwrap();
    (2..4).for_each(|label| _ = submit(&mut scheduler, READ, label));
    let failed = Outcome::Failed("no commit".into());
    let outcomes = [Outcome::Done, Outcome::Cancelled, failed.clone(), failed];
    let endings = drain(&mut scheduler).into_iter().map(summary);
    assert!(endings.eq((0..).zip(outcomes).map(|(label, it)| (label, it, 1))));
}
