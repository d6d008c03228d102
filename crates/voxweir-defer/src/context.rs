//! One context: merging its queues into batches, and applying those.

use std::{fmt, mem};

use crate::appender::Lane;
use crate::batch::Batch;
use crate::gather::Gather;
use crate::inlet::Lanes;
use crate::{Budget, ContextOptions, FlushReport, Flusher, Stop, Worker};

/// Names a context within the stage that made it. In another stage it means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ContextId(pub(crate) usize);

impl ContextId {
    /// The context that a stage starts with, and that is current until a worker pushes another.
    pub const DEFAULT: Self = Self(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0
    }
}

impl fmt::Display for ContextId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "context {}", self.0)
    }
}

/// Every command is in exactly one queue or batch whenever the user's code runs, and the fields say
/// how far each batch has got. That is all that resuming needs, after a budget or a panic alike.
pub(crate) struct Context<C> {
    id: ContextId,
    pub(crate) options: ContextOptions<C>,
    pub(crate) lanes: Lanes<C>,
    /// A batch that is merged, and not yet reviewed.
    merged: Vec<C>,
    /// Where each queue's commands end in `merged`. Emptied once that is sorted. The first run is
    /// what flushes postponed or pushed, whose place never depends on how work was spread.
    run_ends: Vec<usize>,
    /// For the sorter. It is kept here so that the options hold no commands, and are always `Send`.
    gather: Gather<C>,
    /// What is left of the batch being applied. This and `merged` never both hold commands.
    ready: Batch<C>,
    /// How many more batches of follow-ups may run before the next merge.
    rounds_left: usize,
}

impl<C> Context<C> {
    pub(crate) fn new(id: ContextId, options: ContextOptions<C>) -> Self {
        Self {
            id,
            lanes: Lanes::new(options.appender_capacity),
            options,
            merged: Vec::new(),
            run_ends: Vec::new(),
            gather: Gather::new(),
            ready: Batch::new(),
            rounds_left: 0,
        }
    }

    pub(crate) fn id(&self) -> ContextId {
        self.id
    }

    pub(crate) fn pending(&self, workers: &[Worker<C>], follow_ups: &Worker<C>) -> usize {
        let workers_too = workers.iter().chain([follow_ups]);
        let postponed: usize = workers_too.map(|worker| worker.postponed(self.id)).sum();
        self.pending_unless_postponed(workers, follow_ups) + postponed
    }

    fn pending_unless_postponed(&self, workers: &[Worker<C>], follow_ups: &Worker<C>) -> usize {
        let queued: usize = workers
            .iter()
            .chain([follow_ups])
            .map(|worker| worker.queued(self.id))
            .sum();
        self.ready.len() + self.merged.len() + queued + self.lanes.total(Lane::len)
    }

    pub(crate) fn take_pending(
        &mut self,
        workers: &mut [Worker<C>],
        follow_ups: &mut Worker<C>,
    ) -> Vec<C> {
        self.merged.extend(self.ready.drain());
        if self.rounds_left > 0 {
            follow_ups.drain_into(self.id, &mut self.merged);
        }
        self.merge(workers, follow_ups, follow_ups.postponed(self.id));
        for worker in workers {
            worker.drain_into(self.id, &mut self.merged);
        }
        self.run_ends.clear();
        self.rounds_left = 0;
        mem::take(&mut self.merged)
    }

    pub(crate) fn flush(
        &mut self,
        workers: &mut [Worker<C>],
        follow_ups: &mut Worker<C>,
        budget: Budget,
        flusher: &mut (impl Flusher<C> + ?Sized),
    ) -> FlushReport {
        let mut report = FlushReport::default();
        // One merge a flush, or a busy appender could keep it going for ever.
        let mut has_merged = false;
        // What this flush postpones before it merges must wait for the next.
        let due = follow_ups.postponed(self.id);
        report.stop = loop {
            if self.ready.is_empty() && self.merged.is_empty() {
                let has_follow_ups = follow_ups.queued(self.id) > 0;
                if !has_follow_ups {
                    // From here on, what other contexts' flushes push must wait its turn.
                    self.rounds_left = 0;
                }
                if self.rounds_left > 0 {
                    self.rounds_left -= 1;
                    follow_ups.drain_into(self.id, &mut self.merged);
                    self.run_ends.push(self.merged.len());
                } else if has_merged {
                    break has_follow_ups.then_some(Stop::FollowUpLimit);
                } else if budget.allowance(report.applied) == 0 {
                    let pending = self.pending_unless_postponed(workers, follow_ups);
                    break (pending + due > 0).then_some(Stop::Budget);
                } else {
                    has_merged = true;
                    self.rounds_left = self.options.max_follow_up_rounds;
                    self.merge(workers, follow_ups, due);
                }
            }
            self.prepare(flusher, &mut report);
            if let Err(stop) = self.apply_ready(follow_ups, budget, flusher, &mut report) {
                break Some(stop);
            }
        };
        report.postponed = follow_ups.postponed(self.id) - if has_merged { 0 } else { due };
        report
    }

    /// `due` is how many of the commands that flushes have postponed go in.
    fn merge(&mut self, workers: &mut [Worker<C>], follow_ups: &mut Worker<C>, due: usize) {
        follow_ups.drain_postponed(self.id, due, &mut self.merged);
        self.run_ends.push(self.merged.len());
        for worker in workers {
            worker.drain_into(self.id, &mut self.merged);
            worker.requeue_postponed(self.id);
            self.run_ends.push(self.merged.len());
        }
        self.lanes.drain_into(&mut self.merged, &mut self.run_ends);
        follow_ups.drain_into(self.id, &mut self.merged);
        self.run_ends.push(self.merged.len());
    }

    /// Sorts and reviews the merged batch, if there is one, and makes it the ready one.
    fn prepare(&mut self, flusher: &mut (impl Flusher<C> + ?Sized), report: &mut FlushReport) {
        if let Some(sorter) = self
            .options
            .sorter
            .as_mut()
            .filter(|_| !self.run_ends.is_empty())
        {
            report.ambiguous_ties +=
                sorter.sort(&mut self.merged, &self.run_ends, &mut self.gather);
        }
        self.run_ends.clear();
        if !self.merged.is_empty() {
            flusher.review(self.id, &mut self.merged);
            self.ready.refill_from(&mut self.merged);
        }
    }

    fn apply_ready(
        &mut self,
        follow_ups: &mut Worker<C>,
        budget: Budget,
        flusher: &mut (impl Flusher<C> + ?Sized),
        report: &mut FlushReport,
    ) -> Result<(), Stop> {
        while !self.ready.is_empty() {
            let allowance = budget.allowance(report.applied);
            if allowance == 0 {
                return Err(Stop::Budget);
            }
            let id = self.id;
            self.ready
                .apply(allowance, &mut report.applied, |command| {
                    follow_ups.reset_to(id);
                    flusher.apply(command, follow_ups)
                })?;
        }
        Ok(())
    }
}
