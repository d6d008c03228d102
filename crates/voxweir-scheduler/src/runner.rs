//! The threads that run jobs: claim a batch, run it, publish it.

use std::time::Duration;

use crate::engine::Shared;
use crate::hand::Hand;
use crate::outcome::contain_panic;
use crate::queue::Claim;
use crate::seat::Seat;
use crate::sync::{MODELLED, Stopwatch};
use crate::{Batch, Context, IoWorker, Lane, Outcome, Worker};

/// Jobs quicker than this are worth batching: the locks around one would cost as much as the job.
const QUICK_JOB: Duration = Duration::from_micros(1);
/// A pool batch that has run for this long is cut short.
const LONGEST_BATCH: Duration = Duration::from_micros(100);
/// Reading the clock costs more than a quick job, so it is read once for this many.
const JOBS_PER_CLOCK_READING: usize = 8;
/// Batches start after this many quick jobs in a row. A model has only a few jobs in all.
const QUICK_JOBS_BEFORE_BATCHING: usize = if MODELLED { 0 } else { 128 };

/// The part of a runner that differs between the lanes.
pub(crate) trait Execute<J, B>: Send {
    /// The most requests to claim next.
    fn limit(&self) -> usize;

    /// Runs requests from the front of `hand.batch`, at least one, and ends them.
    fn execute(&mut self, hand: &mut Hand<J>, shared: &Shared<J, B>);
}

pub(crate) struct Runner<J, B> {
    hand: Hand<J>,
    executor: Box<dyn Execute<J, B>>,
}

impl<J, B> Runner<J, B> {
    pub(crate) fn new(seat: Seat, executor: impl Execute<J, B> + 'static) -> Self {
        Self {
            hand: Hand::new(seat),
            executor: Box::new(executor),
        }
    }

    pub(crate) fn run_until_closed(mut self, shared: &Shared<J, B>) {
        let lane = self.hand.seat.lane;
        loop {
            let mut dispatch = shared.dispatch.lock();
            let were_awaited = dispatch.release(&mut self.hand);
            // Cancels found in a batch that was put back must not wait out a sleep or another job,
            // and nor must the wake-up of a lane whose requests have just been freed.
            // Harmless if cut: unlocking wakes those lanes too.
            if !self.hand.ended.is_empty() || (were_awaited && !dispatch.queue().has_work(lane)) {
                dispatch.unlock();
                self.hand.publish(shared);
                continue;
            }
            // Harmless if cut: it looks for work again before it sleeps.
            (dispatch.wait_for_work(lane)).claim(&mut self.hand, self.executor.limit());
            // The wait ends with no work only once the scheduler has closed.
            if !self.run_batch(shared) {
                return;
            }
        }
    }

    /// Runs one batch without sleeping, and returns whether there was one.
    pub(crate) fn step(&mut self, shared: &Shared<J, B>) -> bool {
        (shared.dispatch.lock()).claim(&mut self.hand, self.executor.limit());
        let ran = self.run_batch(shared);
        let mut dispatch = shared.dispatch.lock();
        dispatch.release(&mut self.hand);
        dispatch.unlock();
        ran
    }

    fn run_batch(&mut self, shared: &Shared<J, B>) -> bool {
        if self.hand.batch.is_empty() {
            return false;
        }
        self.executor.execute(&mut self.hand, shared);
        self.hand.publish(shared);
        true
    }
}

pub(crate) struct PoolExecutor<W> {
    worker: W,
    largest_batch: usize,
    quick_streak: usize,
}

impl<W> PoolExecutor<W> {
    pub(crate) fn new(worker: W, largest_batch: usize) -> Self {
        Self {
            worker,
            largest_batch,
            quick_streak: 0,
        }
    }
}

impl<J, B, W: Worker<J, B>> Execute<J, B> for PoolExecutor<W> {
    fn limit(&self) -> usize {
        (1 + self.quick_streak.saturating_sub(QUICK_JOBS_BEFORE_BATCHING)).min(self.largest_batch)
    }

    fn execute(&mut self, hand: &mut Hand<J>, shared: &Shared<J, B>) {
        let stopwatch = Stopwatch::start();
        let mut count = 0;
        let mut batch = std::mem::take(&mut hand.batch);
        let mut claims = batch.drain(..);
        let flags = shared.dispatch.cancel_flags(hand.seat);
        for (cancel_flag, Claim { mut pending, .. }) in flags.iter().zip(&mut claims) {
            let context = Context {
                cancel_flag,
                spare_buffers: &shared.spare_buffers,
            };
            let outcome = Outcome::of(|| {
                context.stop_if_cancelled()?;
                self.worker.run(&mut pending.job, &context)
            });
            if let Outcome::Failed(_) = outcome {
                // The job has already failed, and the thread must go on.
                contain_panic(|| self.worker.reset_after_panic());
            }
            hand.end(pending, outcome);
            count += 1;
            if (!hand.is_urgent && shared.dispatch.urgent_is_waiting(Lane::Pool))
                || (count % JOBS_PER_CLOCK_READING == 0 && stopwatch.elapsed() > LONGEST_BATCH)
            {
                break;
            }
        }
        let unstarted: Vec<_> = claims.collect();
        batch.extend(unstarted);
        hand.batch = batch;
        let were_quick = stopwatch.elapsed() < QUICK_JOB * count as u32;
        self.quick_streak = if were_quick {
            self.quick_streak.saturating_add(count)
        } else {
            0
        };
    }
}

/// Lets an ordinary worker serve the IO lane.
pub(crate) struct OneByOne<W>(pub(crate) W);

impl<J, B, W: Worker<J, B>> IoWorker<J, B> for OneByOne<W> {
    fn run_batch(&mut self, batch: &mut Batch<'_, J, B>) {
        batch.finish_while(
            |_| true,
            |job, context| {
                let run = std::panic::AssertUnwindSafe(|| self.0.run(job, context));
                std::panic::catch_unwind(run).unwrap_or_else(|payload| {
                    contain_panic(|| self.0.reset_after_panic());
                    std::panic::resume_unwind(payload)
                })
            },
        );
    }
}
