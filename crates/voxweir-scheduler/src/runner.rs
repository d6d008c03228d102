//! The threads that run jobs: claim a batch, run it, publish it.

use std::time::Duration;

use crate::engine::Shared;
use crate::outcome::contain_panic;
use crate::queue::Claim;
use crate::results::Results;
use crate::seat::Seat;
use crate::sync::{MODELLED, Stopwatch};
use crate::{Batch, Context, IoWorker, Outcome, Worker};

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

    /// Runs requests from the front of `hand.batch`, at least one, and moves them to `hand.ended`.
    fn execute(&mut self, hand: &mut Hand<J>, shared: &Shared<J, B>);
}

/// The requests that one runner holds.
pub(crate) struct Hand<J> {
    seat: Seat,
    batch: Vec<Claim<J>>,
    ended: Results<J>,
}

pub(crate) struct Runner<J, B> {
    hand: Hand<J>,
    executor: Box<dyn Execute<J, B>>,
}

impl<J, B> Runner<J, B> {
    pub(crate) fn new(seat: Seat, executor: impl Execute<J, B> + 'static) -> Self {
        let hand = Hand {
            seat,
            batch: Vec::new(),
            ended: Results::default(),
        };
        Self {
            hand,
            executor: Box::new(executor),
        }
    }

    pub(crate) fn run_until_closed(mut self, shared: &Shared<J, B>) {
        loop {
            let Hand { seat, batch, ended } = &mut self.hand;
            let mut dispatch = shared.dispatch.lock();
            dispatch.release(*seat, batch, ended);
            // Cancels found in a batch that was put back must not wait out a sleep or another job.
            if !ended.is_empty() {
                dispatch.unlock();
                shared.mailbox.publish(ended);
                continue;
            }
            dispatch = dispatch.wait_for_work(seat.lane);
            dispatch.claim(*seat, self.executor.limit(), batch);
            dispatch.unlock();
            if !self.run_batch(shared) {
                return;
            }
        }
    }

    /// Runs one batch without sleeping, and returns whether there was one.
    pub(crate) fn step(&mut self, shared: &Shared<J, B>) -> bool {
        let mut dispatch = shared.dispatch.lock();
        dispatch.claim(self.hand.seat, self.executor.limit(), &mut self.hand.batch);
        dispatch.unlock();
        let ran = self.run_batch(shared);
        let mut dispatch = shared.dispatch.lock();
        dispatch.release(self.hand.seat, &mut self.hand.batch, &mut self.hand.ended);
        dispatch.unlock();
        ran
    }

    fn run_batch(&mut self, shared: &Shared<J, B>) -> bool {
        if self.hand.batch.is_empty() {
            return false;
        }
        self.executor.execute(&mut self.hand, shared);
        shared.mailbox.publish(&mut self.hand.ended);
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
        let mut claims = hand.batch.drain(..);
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
            let was_urgent = pending.class.is_urgent();
            hand.ended.push(pending, outcome);
            count += 1;
            if (!was_urgent && shared.dispatch.urgent_is_waiting())
                || (count % JOBS_PER_CLOCK_READING == 0 && stopwatch.elapsed() > LONGEST_BATCH)
            {
                break;
            }
        }
        let unstarted: Vec<_> = claims.collect();
        hand.batch.extend(unstarted);
        let were_quick = stopwatch.elapsed() < QUICK_JOB * count as u32;
        self.quick_streak = if were_quick {
            self.quick_streak.saturating_add(count)
        } else {
            0
        };
    }
}

pub(crate) struct IoExecutor<W> {
    worker: W,
    largest_batch: usize,
    outcomes: Vec<Outcome>,
}

impl<W> IoExecutor<W> {
    pub(crate) fn new(worker: W, largest_batch: usize) -> Self {
        Self {
            worker,
            largest_batch,
            outcomes: Vec::new(),
        }
    }
}

impl<J, B, W: IoWorker<J, B>> Execute<J, B> for IoExecutor<W> {
    fn limit(&self) -> usize {
        self.largest_batch
    }

    fn execute(&mut self, hand: &mut Hand<J>, shared: &Shared<J, B>) {
        self.outcomes.resize(hand.batch.len(), Outcome::Done);
        let mut batch = Batch {
            claims: &mut hand.batch,
            outcomes: &mut self.outcomes,
            cancel_flags: shared.dispatch.cancel_flags(hand.seat),
            spare_buffers: &shared.spare_buffers,
        };
        let panic = contain_panic(|| self.worker.run_batch(&mut batch));
        for (claim, outcome) in hand.batch.drain(..).zip(self.outcomes.drain(..)) {
            let outcome = match (outcome, &panic) {
                (Outcome::Done, Some(message)) => Outcome::Failed(message.clone()),
                (outcome, _) => outcome,
            };
            hand.ended.push(claim.pending, outcome);
        }
    }
}

/// Lets an ordinary worker serve the IO lane.
pub(crate) struct OneByOne<W>(pub(crate) W);

impl<J, B, W: Worker<J, B>> IoWorker<J, B> for OneByOne<W> {
    fn run_batch(&mut self, batch: &mut Batch<'_, J, B>) {
        batch.run_each(|job, context| {
            let run = std::panic::AssertUnwindSafe(|| self.0.run(job, context));
            std::panic::catch_unwind(run).unwrap_or_else(|payload| {
                contain_panic(|| self.0.reset_after_panic());
                std::panic::resume_unwind(payload)
            })
        });
    }
}
