//! The main thread's handle.

mod bulk;
mod start;

use std::fmt;
use std::task::Waker;
use std::time::Duration;

use crate::engine::{Engine, Shared};
use crate::ledger::{Amendment, Ledger};
use crate::mailbox::Desk;
use crate::sync::Arc;
use crate::{Finished, FullError, Gaze, Lane, LaneStats, Request, RequestId, SchedulerStats};

/// Orders, runs and cancels jobs of type `J`, and recycles buffers of type `B`.
///
/// Submitting, cancelling and popping are local: they take no lock and no atomic, and the other
/// threads learn of them at the next [`exchange`](Self::exchange).
///
/// Dropping it blocks as [`shutdown`](Self::shutdown) does, and discards the results.
pub struct Scheduler<J, B = ()> {
    ledger: Ledger,
    desk: Desk<J, B>,
    shared: Arc<Shared<J, B>>,
    engine: Engine<J, B>,
    max_spare_buffers: usize,
}

impl<J, B> Scheduler<J, B> {
    /// Queues a job. It comes back exactly once, from [`pop_finished`](Self::pop_finished) or
    /// [`shutdown`](Self::shutdown).
    ///
    /// # Errors
    ///
    /// [`FullError`], with the job, if there is no [room](Self::room).
    #[inline]
    pub fn submit(&mut self, request: Request, job: J) -> Result<RequestId, FullError<J>> {
        let submissions = &mut self.desk.mail.submissions;
        let Some(id) = self.ledger.open(|lease| submissions.push_lease(lease)) else {
            return Err(FullError {
                job,
                wanted: 1,
                capacity: self.ledger.capacity(),
            });
        };
        submissions.push(request, job);
        Ok(id)
    }

    /// Queues a job that starts only when all of `prerequisites`, in any lanes, are done. The thread
    /// that ends the last of them frees it, so a chain of jobs needs no exchange between its stages.
    ///
    /// - If a prerequisite is cancelled or fails, this job ends likewise, without running, and so do
    ///   all that wait for it. A job with an error of its own stops them by returning
    ///   [`Cancelled`](crate::Cancelled).
    /// - A prerequisite that has been popped is not waited for, however it ended.
    /// - If this request is or becomes [urgent](Request::urgent), so do its prerequisites. If it
    ///   [finishes at shutdown](crate::Kind::finish_at_shutdown), so do they. Priorities are not passed on.
    /// - Later requests with its [IO key](Request::io_key) wait behind it, whichever way it ends.
    ///
    /// All that a prerequisite did is visible to this job, so they can share their data:
    ///
    /// ```
    /// use std::sync::{Arc, OnceLock};
    /// use voxweir_scheduler::{Context, Kind, Request, Scheduler, SchedulerOptions};
    ///
    /// enum Stage {
    ///     Read(Arc<OnceLock<Vec<u8>>>),
    ///     Sum(Arc<OnceLock<Vec<u8>>>, u8),
    /// }
    ///
    /// let mut scheduler = Scheduler::new(SchedulerOptions::default(), || {
    ///     |stage: &mut Stage, _: &Context| {
    ///         match stage {
    ///             Stage::Read(bytes) => bytes.set(vec![1, 2, 3]).unwrap(),
    ///             Stage::Sum(bytes, sum) => *sum = bytes.get().unwrap().iter().sum(),
    ///         }
    ///         Ok(())
    ///     }
    /// })?;
    ///
    /// let bytes = Arc::new(OnceLock::new());
    /// let read = scheduler.submit(Request::new(Kind::READ), Stage::Read(bytes.clone()))?;
    /// scheduler.submit_after([read], Request::new(Kind::MESH), Stage::Sum(bytes, 0))?;
    ///
    /// scheduler.wait_for(2);
    /// assert_eq!(scheduler.pop_finished().unwrap().id, read);
    /// assert!(matches!(scheduler.pop_finished().unwrap().job, Stage::Sum(_, 6)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`FullError`], with the job, if there is no [room](Self::room).
    pub fn submit_after(
        &mut self,
        prerequisites: impl IntoIterator<Item = RequestId>,
        request: Request,
        job: J,
    ) -> Result<RequestId, FullError<J>> {
        let id = self.submit(request, job)?;
        for prerequisite in prerequisites {
            // Another scheduler could have given out the same id.
            if prerequisite != id && self.ledger.is_outstanding(prerequisite) {
                self.desk.mail.submissions.push_wait(id, prerequisite);
            }
        }
        Ok(id)
    }

    /// Asks that a request not be run, or stop if it is running. It works on a full scheduler too.
    ///
    /// The job still comes back, as done if the cancel was too late. One that is cancelled before the
    /// exchange that would have handed it over never starts.
    ///
    /// Returns `false`, and does nothing, if it has already been popped or cancelled.
    pub fn cancel(&mut self, id: RequestId) -> bool {
        let is_news = self.ledger.amend(id, Amendment::Cancel);
        self.desk.mail.control.cancels.extend(is_news.then_some(id));
        is_news
    }

    /// Makes a request [urgent](Request::urgent), if it has not started by then.
    ///
    /// Returns `false`, and does nothing, if it has already been popped or expedited.
    pub fn expedite(&mut self, id: RequestId) -> bool {
        let is_news = self.ledger.amend(id, Amendment::Expedite);
        self.desk
            .mail
            .control
            .expedites
            .extend(is_news.then_some(id));
        is_news
    }

    /// Gives a request another priority, if it has not started by then. It keeps its urgency, its
    /// position and its place on its IO key.
    ///
    /// Returns `false`, and does nothing, if it has already been popped.
    pub fn set_priority(&mut self, id: RequestId, priority: u8) -> bool {
        let is_outstanding = self.ledger.is_outstanding(id);
        (self.desk.mail.control.priorities).extend(is_outstanding.then_some((id, priority)));
        is_outstanding
    }

    /// Replaces the positions that requests are ranked by. Any that is not finite is ignored.
    ///
    /// The process thread ranks the pending requests again, and workers follow the old order until
    /// it has. With no viewers, each priority runs in the order of submission.
    pub fn set_viewers(&mut self, viewers: impl IntoIterator<Item = [f64; 3]>) {
        self.set_viewers_with_gazes(viewers.into_iter().map(|at| (at, Gaze::ALL_ROUND)));
    }

    /// Like [`set_viewers`](Self::set_viewers), and what each viewer is looking at goes sooner.
    pub fn set_viewers_with_gazes(&mut self, viewers: impl IntoIterator<Item = ([f64; 3], Gaze)>) {
        self.desk.mail.control.viewers.clear();
        self.desk.mail.control.viewers.extend(viewers);
        self.desk.mail.control.viewers_changed = true;
    }

    /// Offers a spent buffer to later jobs, through [`Context::take_buffer`](crate::Context::take_buffer).
    ///
    /// Those beyond [`max_spare_buffers`](crate::SchedulerOptions::max_spare_buffers) are dropped: by
    /// the process thread, or here if that many are already waiting for an exchange.
    pub fn return_buffer(&mut self, buffer: B) {
        if self.desk.mail.control.buffers.len() < self.max_spare_buffers {
            self.desk.mail.control.buffers.push(buffer);
        }
    }

    /// Hands over everything asked since the last exchange, and collects what has finished.
    ///
    /// Call it once a frame. It takes one lock, which no thread holds for more than a short copy.
    pub fn exchange(&mut self) {
        self.shared.mailbox.exchange(&mut self.desk);
    }

    /// The next job that an exchange has collected. Those left unpopped keep until later.
    ///
    /// Jobs come in the order in which they ended, except that urgent ones without an IO key go first.
    #[inline]
    pub fn pop_finished(&mut self) -> Option<Finished<J>> {
        let finished = self.desk.results.pop()?;
        self.ledger.close(finished.id);
        Some(finished)
    }

    /// Exchanges, and then sleeps until there is a job to pop. It is for tools that have no frames.
    ///
    /// Returns `false`, at once, if nothing is outstanding. A stepped scheduler steps instead of sleeping.
    pub fn wait(&mut self) -> bool {
        self.wait_until_ready(1, None)
    }

    /// Like [`wait`](Self::wait), but also returns `false` if `timeout` passes first.
    pub fn wait_timeout(&mut self, timeout: Duration) -> bool {
        self.wait_until_ready(1, Some(timeout))
    }

    /// Like [`wait`](Self::wait), but sleeps until there are `count` jobs to pop, or until everything
    /// outstanding has ended. When jobs are short, that saves a wake-up for each.
    pub fn wait_for(&mut self, count: usize) -> bool {
        self.wait_until_ready(count, None)
    }

    /// Wakes `waker` once, as soon as there is a job to pop or for an exchange to collect: here and now
    /// if there is one already. It is for an event loop or a task that also waits for other things.
    ///
    /// Only the latest waker is kept. It runs on the thread that ends the job, and must not panic.
    pub fn wake_on_finish(&mut self, waker: &Waker) {
        if self.desk.results.is_empty() {
            self.shared.mailbox.wake_on_result(waker.clone());
        } else {
            waker.wake_by_ref();
        }
    }

    fn wait_until_ready(&mut self, count: usize, timeout: Option<Duration>) -> bool {
        let count = count.min(self.outstanding());
        if self.is_stepped() {
            self.exchange();
            while self.desk.results.len() < count {
                self.step();
                self.exchange();
            }
        } else {
            (self.shared.mailbox).exchange_and_wait(&mut self.desk, count, timeout);
        }
        !self.desk.results.is_empty()
    }

    /// With [`Threads::Stepped`](crate::Threads::Stepped), takes in what has been exchanged, then runs
    /// one IO batch, and one job of each other lane, on this thread. The next exchange collects them.
    ///
    /// Returns whether any job ran. A scheduler with threads does nothing, and returns `false`.
    pub fn step(&mut self) -> bool {
        self.engine.step(&self.shared, |_| true)
    }

    /// Like [`step`](Self::step), but only `lane` runs, so that a test can hold the others back.
    pub fn step_lane(&mut self, lane: Lane) -> bool {
        self.engine.step(&self.shared, |it| it == lane)
    }

    /// Like [`step`](Self::step), but no job runs: requests are only ordered and cancelled.
    pub fn step_process(&mut self) {
        self.engine.step(&self.shared, |_| false);
    }

    /// Whether it was started with [`Threads::Stepped`](crate::Threads::Stepped).
    pub fn is_stepped(&self) -> bool {
        self.engine.is_stepped()
    }

    /// How many requests have been submitted and not yet popped.
    #[inline]
    pub fn outstanding(&self) -> usize {
        self.ledger.outstanding()
    }

    /// How many more requests [`submit`](Self::submit) will accept before one is popped.
    #[inline]
    pub fn room(&self) -> usize {
        self.ledger.capacity() - self.outstanding()
    }

    /// Where the outstanding requests are. It takes no lock.
    pub fn stats(&self) -> SchedulerStats {
        SchedulerStats {
            outstanding: self.outstanding(),
            unsent: self.desk.mail.submissions.len(),
            pool: self.lane_stats(Lane::Pool),
            io: self.lane_stats(Lane::Io),
            finished: self.desk.results.len(),
        }
    }

    /// How much work any one lane has. It takes no lock.
    pub fn lane_stats(&self, lane: Lane) -> LaneStats {
        self.shared.dispatch.depth(lane)
    }

    /// Stops the threads, and returns every outstanding job, including those not yet exchanged.
    ///
    /// Requests whose kind [finishes at shutdown](crate::Kind::finish_at_shutdown) are run first,
    /// with their prerequisites. The others are cancelled, and it waits only for those that are already running.
    #[must_use = "the results say whether the last writes succeeded"]
    pub fn shutdown(mut self) -> Vec<Finished<J>> {
        self.close();
        self.exchange();
        let mut finished = Vec::with_capacity(self.outstanding());
        self.pop_all_finished(|it| finished.push(it));
        finished
    }

    fn close(&mut self) {
        if !std::mem::replace(&mut self.desk.mail.control.closing, true) {
            self.exchange();
            self.engine.finish(&self.shared);
        }
    }
}

impl<J, B> Drop for Scheduler<J, B> {
    fn drop(&mut self) {
        self.close();
    }
}

impl<J, B> fmt::Debug for Scheduler<J, B> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Scheduler")
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
