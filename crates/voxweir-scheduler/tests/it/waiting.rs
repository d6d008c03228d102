//! Sleeping, queue depths, and recycled buffers.

use std::time::Duration;

use voxweir_scheduler::{Cancelled, Context, Kind, Request, Scheduler, SchedulerOptions, Threads};

use crate::support::*;

#[test]
fn waiting_ends_when_there_is_nothing_to_wait_for_or_no_time_left() {
    let mut scheduler = start(Threads::Workers(1));
    assert!(!scheduler.wait() && !scheduler.step());
    let gate = occupy(&mut scheduler, Kind::MESH);
    assert!(!scheduler.wait_timeout(Duration::ZERO));
    assert!(!scheduler.wait_timeout(Duration::from_millis(5)));
    drop(gate);
    assert!(scheduler.wait_timeout(Duration::MAX));
    for label in 0..100 {
        submit(&mut scheduler, Request::new(Kind::READ), label);
    }
    assert!(scheduler.wait_for(usize::MAX));
    assert_eq!(scheduler.stats().finished, 101);
}

#[test]
fn depths_follow_the_requests() {
    let mut scheduler = start(Threads::Workers(1));
    let gates = [Kind::MESH, Kind::READ].map(|kind| occupy(&mut scheduler, kind));
    for request in [
        Request::new(Kind::MESH),
        Request::new(Kind::MESH).urgent(),
        Request::new(Kind::WRITE),
    ] {
        submit(&mut scheduler, request, 0);
    }
    assert_eq!(
        (scheduler.stats().outstanding, scheduler.stats().unsent),
        (5, 3)
    );
    let lanes = |scheduler: &Scheduler<Task>| {
        [scheduler.stats().pool, scheduler.stats().io]
            .map(|lane| [lane.waiting, lane.urgent, lane.running])
    };
    let_process_catch_up(&mut scheduler);
    assert_eq!(lanes(&scheduler), [[2, 1, 1], [1, 0, 1]]);
    drop(gates);
    eventually(|| lanes(&scheduler) == [[0; 3]; 2]);
}

#[test]
fn returned_buffers_reach_later_jobs_up_to_the_limit() {
    fn take_all(job: &mut Vec<u8>, context: &Context<u8>) -> Result<(), Cancelled> {
        job.extend(std::iter::from_fn(|| context.take_buffer()));
        Ok(())
    }
    let mut options = SchedulerOptions::new(Threads::Stepped);
    options.max_spare_buffers = 3;
    let mut scheduler = Scheduler::with_io(options, || take_all, take_all).unwrap();
    for buffers in [&[1, 2][..], &[3, 4, 5, 6]] {
        buffers
            .iter()
            .for_each(|&buffer| scheduler.return_buffer(buffer));
        scheduler.exchange();
        scheduler.step_process();
    }
    for expected in [&[5, 2, 1][..], &[]] {
        scheduler
            .submit(Request::new(Kind::MESH), Vec::new())
            .unwrap();
        assert_eq!(next(&mut scheduler).job, expected);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn idle_threads_are_never_scheduled() {
    use std::path::{Path, PathBuf};
    use std::sync::mpsc::{Sender, channel};

    /// Reports which thread drops it.
    struct Tracer(Sender<PathBuf>);
    impl Drop for Tracer {
        fn drop(&mut self) {
            _ = self
                .0
                .send(Path::new("/proc/thread-self").canonicalize().unwrap());
        }
    }
    fn run(job: &mut Option<Tracer>, _: &Context<Tracer>) -> Result<(), Cancelled> {
        *job = None;
        Ok(())
    }
    let mut options = SchedulerOptions::new(Threads::Workers(1));
    options.max_spare_buffers = 1;
    let mut scheduler = Scheduler::with_io(options, || run, run).unwrap();
    let (sender, threads) = channel();
    // The second buffer is surplus, so the process thread drops it.
    for kind in [Kind::MESH, Kind::READ] {
        scheduler.return_buffer(Tracer(sender.clone()));
        scheduler
            .submit(Request::new(kind), Some(Tracer(sender.clone())))
            .unwrap();
        next(&mut scheduler);
    }
    let threads: Vec<PathBuf> = threads.try_iter().collect();
    let statuses = |fields: &[&str]| {
        let text: String = threads
            .iter()
            .map(|it| std::fs::read_to_string(it.join("status")).unwrap())
            .collect();
        let lines = text
            .lines()
            .filter(|line| fields.iter().any(|field| line.starts_with(field)));
        lines
            .map(|line| line.split('\t').nth(1).unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        statuses(&["Name"]),
        ["voxweir-pool-0", "voxweir-process", "voxweir-io"]
    );
    eventually(|| {
        let before = statuses(&["State", "voluntary"]);
        for _ in 0..20 {
            scheduler.exchange();
            std::thread::sleep(Duration::from_millis(5));
        }
        before == statuses(&["State", "voluntary"]) && statuses(&["State"]) == ["S (sleeping)"; 3]
    });
}
