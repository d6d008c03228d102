//! Several IO jobs at once, so that they can share a transaction.

use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

use crate::engine::Shared;
use crate::hand::Hand;
use crate::outcome::contain_panic;
use crate::queue::Claim;
use crate::runner::Execute;
use crate::sync::Stopwatch;
use crate::{Cancelled, Context, IoWorker, Lane, Outcome, Threads};

/// A batch stops once its jobs have run for this long.
const SHORTEST_SLICE: Duration = Duration::from_millis(5);
/// Or for this many times what the last batch spent outside its jobs, so that commits stay rare.
const WORK_PER_COMMIT: u32 = 4;

/// The IO jobs that were ready together, in the order in which they must take effect.
///
/// A job that needs no commit, such as a read, can go back to the main thread as soon as it has
/// run: see [`finish_while`](Self::finish_while). The others go back when the [`IoWorker`] returns.
/// Each ends as [`Outcome::Done`] unless it is cancelled, it panics, or the worker panics before
/// the job has gone back.
///
/// # Giving way
///
/// A batch stops between two jobs when an urgent request is waiting and its own are not urgent. It
/// also stops when its jobs have run for 5 ms, or for four times as long as the last commit took if
/// that is more. A stepped scheduler ignores the time.
///
/// The jobs that it has not reached leave the batch, and wait in the queue as if they had never been
/// taken. A job that the worker has been shown is never put back.
pub struct Batch<'a, J, B = ()> {
    hand: &'a mut Hand<J>,
    shared: &'a Shared<J, B>,
    jobs: &'a mut VecDeque<(Claim<J>, Outcome)>,
    /// How many have left the front of `jobs`.
    handed_back: usize,
    /// How many at the front of `jobs` the worker has been shown.
    shown: usize,
    /// The time spent in jobs, less those that panicked, since a backtrace is slow to print.
    worked: Duration,
    slice: Duration,
}

impl<J, B> Batch<'_, J, B> {
    /// Calls `run` on each job in order, and contains its panics. A job that has been cancelled is
    /// skipped, and ends as [`Outcome::Cancelled`], so use one call for all of a job's effects.
    ///
    /// It returns early if the batch [gives way](Self#giving-way). Commit what has run, as usual.
    pub fn run_each(
        &mut self,
        mut run: impl FnMut(&mut J, &Context<'_, B>) -> Result<(), Cancelled>,
    ) {
        let mut index = 0;
        while self.reach(index) {
            self.run_one(index, &mut run);
            index += 1;
        }
    }

    /// Like [`run_each`](Self::run_each), but each job leaves the batch and goes back to the main
    /// thread as soon as it has run. It stops at the first job that `needs_no_commit` refuses, so
    /// that no result overtakes another.
    ///
    /// ```
    /// use voxweir_scheduler::{Batch, IoWorker};
    ///
    /// enum Access {
    ///     Read(Option<u8>),
    ///     Write(u8),
    /// }
    ///
    /// struct Disk(u8);
    ///
    /// impl IoWorker<Access> for Disk {
    ///     fn run_batch(&mut self, batch: &mut Batch<Access>) {
    ///         let mut draft = self.0;
    ///         let mut apply = |access: &mut Access| match access {
    ///             Access::Read(value) => *value = Some(draft),
    ///             Access::Write(value) => draft = *value,
    ///         };
    ///         batch.finish_while(|it| matches!(it, Access::Read(_)), |it, _| Ok(apply(it)));
    ///         batch.run_each(|it, _| Ok(apply(it)));
    ///         self.0 = draft;
    ///     }
    /// }
    /// ```
    pub fn finish_while(
        &mut self,
        mut needs_no_commit: impl FnMut(&J) -> bool,
        mut run: impl FnMut(&mut J, &Context<'_, B>) -> Result<(), Cancelled>,
    ) {
        while self.reach(0) && needs_no_commit(&self.jobs[0].0.pending.job) {
            self.run_one(0, &mut run);
            if let Some((claim, outcome)) = self.jobs.pop_front() {
                self.hand.end(claim.pending, outcome);
            }
            (self.handed_back, self.shown) = (self.handed_back + 1, self.shown - 1);
            self.hand.publish(self.shared);
            let mut dispatch = self.shared.dispatch.lock();
            dispatch.settle(self.hand.seat, self.handed_back);
            dispatch.unlock();
        }
    }

    /// The jobs that are still in the batch, in order, less those that were found cancelled or that
    /// failed. Use it to pass them all to one call, or to record in each that a commit failed.
    pub fn jobs_mut(&mut self) -> impl Iterator<Item = &mut J> {
        self.shown = self.jobs.len();
        (self.jobs.iter_mut())
            .filter(|(_, outcome)| *outcome == Outcome::Done)
            .map(|(claim, _)| &mut claim.pending.job)
    }

    /// Returns whether there is a job at `index` to show, after putting it and the rest back if the
    /// batch must give way. The first job always runs.
    fn reach(&mut self, index: usize) -> bool {
        if index == self.shown && index < self.jobs.len() {
            if self.handed_back + index > 0 && self.must_give_way() {
                let unstarted = self.jobs.drain(index..).map(|(claim, _)| claim);
                self.hand.batch.extend(unstarted);
            } else {
                self.shown += 1;
            }
        }
        index < self.jobs.len()
    }

    fn must_give_way(&self) -> bool {
        self.worked > self.slice
            || (!self.hand.is_urgent && self.shared.dispatch.urgent_is_waiting(Lane::Io))
    }

    fn run_one(
        &mut self,
        index: usize,
        run: &mut impl FnMut(&mut J, &Context<'_, B>) -> Result<(), Cancelled>,
    ) {
        let (claim, outcome @ Outcome::Done) = &mut self.jobs[index] else {
            return;
        };
        let cancel_flags = self.shared.dispatch.cancel_flags(self.hand.seat);
        let context = Context {
            cancel_flag: &cancel_flags[self.handed_back + index],
            spare_buffers: &self.shared.spare_buffers,
        };
        let stopwatch = Stopwatch::start();
        *outcome = Outcome::of(|| {
            context.stop_if_cancelled()?;
            run(&mut claim.pending.job, &context)
        });
        if !matches!(outcome, Outcome::Failed(_)) {
            self.worked += stopwatch.elapsed();
        }
    }
}

impl<J, B> fmt::Debug for Batch<'_, J, B> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcomes: Vec<_> = self.jobs.iter().map(|(_, outcome)| outcome).collect();
        formatter
            .debug_struct("Batch")
            .field("outcomes", &outcomes)
            .finish_non_exhaustive()
    }
}

pub(crate) struct IoExecutor<J, W> {
    worker: W,
    largest_batch: usize,
    jobs: VecDeque<(Claim<J>, Outcome)>,
    /// How long the next batch's jobs may run. `None` in a stepped scheduler, whose order must repeat.
    slice: Option<Duration>,
}

impl<J, W> IoExecutor<J, W> {
    pub(crate) fn new(worker: W, largest_batch: usize, threads: Threads) -> Self {
        Self {
            worker,
            largest_batch,
            jobs: VecDeque::new(),
            slice: (threads != Threads::Stepped).then_some(SHORTEST_SLICE),
        }
    }
}

impl<J: Send, B, W: IoWorker<J, B>> Execute<J, B> for IoExecutor<J, W> {
    fn limit(&self) -> usize {
        self.largest_batch
    }

    fn execute(&mut self, hand: &mut Hand<J>, shared: &Shared<J, B>) {
        let stopwatch = Stopwatch::start();
        (self.jobs).extend(hand.batch.drain(..).map(|claim| (claim, Outcome::Done)));
        let mut batch = Batch {
            hand,
            shared,
            jobs: &mut self.jobs,
            handed_back: 0,
            shown: 0,
            worked: Duration::ZERO,
            slice: self.slice.unwrap_or(Duration::MAX),
        };
        let panic = contain_panic(|| self.worker.run_batch(&mut batch));
        if let Some(slice) = &mut self.slice {
            let commit = stopwatch.elapsed().saturating_sub(batch.worked);
            *slice = SHORTEST_SLICE.max(commit * WORK_PER_COMMIT);
        }
        for (claim, outcome) in self.jobs.drain(..) {
            let outcome = match (outcome, &panic) {
                (Outcome::Done, Some(message)) => Outcome::Failed(message.clone()),
                (outcome, _) => outcome,
            };
            hand.end(claim.pending, outcome);
        }
    }
}
