//! A job that is any closure, and ways to hold a thread still.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use voxweir_scheduler::{
    Cancelled, Context, Finished, Kind, Outcome, Request, RequestId, Scheduler, SchedulerOptions,
    Threads,
};

/// Only a broken scheduler makes a test wait for this long.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

type Action = Box<dyn FnMut(&Context) -> Result<(), Cancelled> + Send>;

pub(crate) struct Task {
    pub(crate) label: u32,
    pub(crate) runs: u32,
    action: Option<Action>,
}

impl Task {
    pub(crate) fn new(label: u32) -> Self {
        Self {
            label,
            runs: 0,
            action: None,
        }
    }

    pub(crate) fn doing(
        label: u32,
        action: impl FnMut(&Context) -> Result<(), Cancelled> + Send + 'static,
    ) -> Self {
        Self {
            action: Some(Box::new(action)),
            ..Self::new(label)
        }
    }
}

pub(crate) fn run(task: &mut Task, context: &Context) -> Result<(), Cancelled> {
    task.runs += 1;
    task.action
        .as_mut()
        .map_or(Ok(()), |action| action(context))
}

pub(crate) fn start_with(options: SchedulerOptions) -> Scheduler<Task> {
    Scheduler::new(options, || run).unwrap()
}

pub(crate) fn start(threads: Threads) -> Scheduler<Task> {
    start_with(SchedulerOptions::new(threads))
}

pub(crate) fn submit(scheduler: &mut Scheduler<Task>, request: Request, label: u32) -> RequestId {
    scheduler.submit(request, Task::new(label)).unwrap()
}

/// Waits for the next finished job.
pub(crate) fn next<J, B>(scheduler: &mut Scheduler<J, B>) -> Finished<J> {
    assert!(scheduler.wait_timeout(PATIENCE), "nothing finished");
    scheduler.pop_finished().unwrap()
}

/// Waits for everything outstanding.
pub(crate) fn drain<J, B>(scheduler: &mut Scheduler<J, B>) -> Vec<Finished<J>> {
    (0..scheduler.outstanding())
        .map(|_| next(scheduler))
        .collect()
}

pub(crate) fn labels(finished: &[Finished<Task>]) -> Vec<u32> {
    finished.iter().map(|finished| finished.job.label).collect()
}

/// A job's label, how it ended, and how many times it started.
pub(crate) fn summary(finished: Finished<Task>) -> (u32, Outcome, u32) {
    (finished.job.label, finished.outcome, finished.job.runs)
}

pub(crate) fn eventually(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "the condition never came true");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// The label of the job that [`occupy`] submits.
pub(crate) const OCCUPIER: u32 = u32::MAX;

/// A job that tells the receiver when it starts, and ends when the sender is dropped.
pub(crate) fn gate(label: u32) -> (Task, Receiver<()>, Sender<()>) {
    let ((started, has_started), (release, released)) = (channel(), channel());
    let task = Task::doing(label, move |_| {
        started.send(()).unwrap();
        _ = released.recv();
        Ok(())
    });
    (task, has_started, release)
}

/// Returns once a thread is inside a job, which ends when the sender is dropped.
pub(crate) fn occupy(scheduler: &mut Scheduler<Task>, kind: Kind) -> Sender<()> {
    let (task, has_started, release) = gate(OCCUPIER);
    scheduler.submit(Request::new(kind), task).unwrap();
    scheduler.exchange();
    has_started.recv_timeout(PATIENCE).unwrap();
    release
}

/// Returns once a thread is inside a job that runs until it is cancelled.
pub(crate) fn occupy_until_cancelled(scheduler: &mut Scheduler<Task>, kind: Kind) -> RequestId {
    let (started, has_started) = channel();
    let task = Task::doing(OCCUPIER, move |context| {
        started.send(()).unwrap();
        eventually(|| context.is_cancelled());
        Err(Cancelled)
    });
    let id = scheduler.submit(Request::new(kind), task).unwrap();
    scheduler.exchange();
    has_started.recv_timeout(PATIENCE).unwrap();
    id
}

/// Returns once the process thread has finished with everything that was asked before the call.
pub(crate) fn let_process_catch_up(scheduler: &mut Scheduler<Task>) {
    // It publishes a cancel before it ranks, so only a second one shows that the ranking is over.
    for _ in 0..2 {
        let probe = submit(scheduler, Request::new(Kind::MESH), 0);
        scheduler.cancel(probe);
        assert_eq!(next(scheduler).id, probe);
    }
}
