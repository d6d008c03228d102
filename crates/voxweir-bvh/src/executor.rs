//! How a build borrows threads.

use std::num::NonZeroUsize;
use std::sync::PoisonError;

use crate::sync::{self, Mutex};

/// Lends threads to a build, for the length of one call.
///
/// No executor can change a result. The workers pull jobs from a queue of the tree's own, and the
/// caller does whatever they leave.
pub trait Executor {
    /// How many threads [`run`](Self::run) can use at once, the caller's included.
    fn thread_count(&self) -> usize;

    /// Calls `worker` up to `worker_count` times, at once if it can, and waits for those calls.
    ///
    /// No worker waits for another to start, so they may as well run one after another.
    fn run(&self, worker_count: usize, worker: &(dyn Fn() + Sync));
}

/// Does everything on the calling thread.
#[derive(Clone, Copy, Debug, Default)]
pub struct Serial;

impl Executor for Serial {
    fn thread_count(&self) -> usize {
        1
    }

    fn run(&self, _worker_count: usize, worker: &(dyn Fn() + Sync)) {
        worker();
    }
}

/// Starts threads for each parallel step, and joins them at its end.
#[derive(Clone, Copy, Debug)]
pub struct ScopedThreads {
    thread_count: usize,
}

impl ScopedThreads {
    /// Uses up to `thread_count` threads, the caller's included. Zero is taken as one.
    pub fn new(thread_count: usize) -> Self {
        Self {
            thread_count: thread_count.max(1),
        }
    }

    /// Uses as many threads as the machine runs at once.
    pub fn available() -> Self {
        Self::new(sync::available_parallelism().map_or(1, NonZeroUsize::get))
    }
}

impl Executor for ScopedThreads {
    fn thread_count(&self) -> usize {
        self.thread_count
    }

    fn run(&self, worker_count: usize, worker: &(dyn Fn() + Sync)) {
        sync::scope(|scope| {
            for _ in 1..worker_count.min(self.thread_count) {
                // Fewer threads do the same work.
                if sync::Builder::new().spawn_scoped(scope, worker).is_err() {
                    break;
                }
            }
            worker();
        });
    }
}

/// Runs on the current rayon pool: the global one, or the one whose `install` is in progress.
#[cfg(feature = "rayon")]
#[derive(Clone, Copy, Debug, Default)]
pub struct Rayon;

#[cfg(feature = "rayon")]
impl Executor for Rayon {
    fn thread_count(&self) -> usize {
        rayon_core::current_num_threads()
    }

    fn run(&self, worker_count: usize, worker: &(dyn Fn() + Sync)) {
        rayon_core::in_place_scope(|scope| {
            for _ in 1..worker_count {
                scope.spawn(|_| worker());
            }
            worker();
        });
    }
}

/// Does every job once, and returns the results in the jobs' order.
///
/// The queue is all that threads share. A job owns what it writes, its result's place included.
pub(crate) fn map_jobs<Job: Send, Output: Send>(
    executor: &dyn Executor,
    jobs: impl IntoIterator<Item = Job>,
    work: impl Fn(Job) -> Output + Sync,
) -> Vec<Output> {
    let jobs: Vec<Job> = jobs.into_iter().collect();
    let worker_count = executor.thread_count().min(jobs.len());
    if worker_count <= 1 {
        return jobs.into_iter().map(work).collect();
    }
    let mut outputs: Vec<Option<Output>> = jobs.iter().map(|_| None).collect();
    {
        let queue = Mutex::new(jobs.into_iter().zip(&mut outputs));
        // Harmless if tried: a worker that stops early leaves its jobs to the others, and the last call below runs alone.
        let take = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let worker = || {
            while let Some((job, output)) = take() {
                *output = Some(work(job));
            }
        };
        executor.run(worker_count, &worker);
        worker();
    }
    let finished = |output: Option<Output>| output.expect("the executor hid a worker's panic");
    outputs.into_iter().map(finished).collect()
}
