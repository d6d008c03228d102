//! The main thread's handle.

use std::fmt;
use std::time::Duration;

use crate::engine::{Engine, Shared, Stepper};
use crate::ledger::{Amendment, Ledger};
use crate::mailbox::{Desk, Mail};
use crate::process::Process;
use crate::results::Results;
use crate::runner::{IoExecutor, OneByOne, PoolExecutor, Runner};
use crate::seat::Seat;
use crate::sync::Arc;
use crate::{
    Finished, FullError, IoWorker, Lane, LaneStats, Request, RequestId, SchedulerOptions,
    SchedulerStats, StartError, Threads, Worker,
};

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

impl<J: Send + 'static> Scheduler<J> {
    /// Starts a scheduler with one worker from `make_worker` for each thread, the IO thread included.
    ///
    /// # Errors
    ///
    /// [`StartError`] if an option is out of range or a thread cannot be started.
    pub fn new<W: Worker<J>>(
        options: SchedulerOptions,
        mut make_worker: impl FnMut() -> W,
    ) -> Result<Self, StartError> {
        let io_worker = OneByOne(make_worker());
        Self::with_io(options, make_worker, io_worker)
    }
}

impl<J: Send + 'static, B: Send + 'static> Scheduler<J, B> {
    /// Starts a scheduler whose IO thread has a worker of its own, and which can recycle buffers.
    ///
    /// `make_worker` is called on this thread, once for each thread of the pool and of the custom lanes.
    ///
    /// # Errors
    ///
    /// [`StartError`] if an option is out of range or a thread cannot be started.
    pub fn with_io<W: Worker<J, B>>(
        options: SchedulerOptions,
        mut make_worker: impl FnMut() -> W,
        io_worker: impl IoWorker<J, B>,
    ) -> Result<Self, StartError> {
        Self::with_lane_workers(options, |_| make_worker(), io_worker)
    }

    /// Like [`with_io`](Self::with_io), but `make_worker` is told which lane its worker will serve, so
    /// that a custom lane's can hold a connection, say, in place of the pool's scratch memory.
    ///
    /// # Errors
    ///
    /// [`StartError`] if an option is out of range or a thread cannot be started.
    pub fn with_lane_workers<W: Worker<J, B>>(
        options: SchedulerOptions,
        mut make_worker: impl FnMut(Lane) -> W,
        io_worker: impl IoWorker<J, B>,
    ) -> Result<Self, StartError> {
        options.validate()?;
        let process = Process::new(&options);
        let mut io_worker = Some(io_worker);
        let mut runner = |seat: Seat| match io_worker.take_if(|_| seat.lane == Lane::Io) {
            Some(worker) => Runner::new(seat, IoExecutor::new(worker, seat.largest_batch)),
            None => Runner::new(
                seat,
                PoolExecutor::new(make_worker(seat.lane), seat.largest_batch),
            ),
        };
        let seats = Seat::all(&options);
        if options.threads == Threads::Stepped {
            let runners = seats.into_iter().map(runner).collect();
            return Ok(Self::assemble(&options, Some(Stepper { process, runners })));
        }

        // The process thread starts first: if a later one cannot, the drop stops the others through it.
        let mut scheduler = Self::assemble(&options, None);
        let Self { engine, shared, .. } = &mut scheduler;
        engine.spawn("voxweir-process".into(), shared, |it| {
            process.run_until_closed(it)
        })?;
        for seat in seats {
            let runner = runner(seat);
            engine.spawn(seat.thread_name(), shared, |it| runner.run_until_closed(it))?;
        }
        Ok(scheduler)
    }
}

impl<J, B> Scheduler<J, B> {
    fn assemble(options: &SchedulerOptions, stepper: Option<Stepper<J, B>>) -> Self {
        Self {
            ledger: Ledger::new(options.capacity),
            desk: Desk {
                mail: Mail::default(),
                results: Results::default(),
            },
            shared: Arc::new(Shared::new(options)),
            engine: Engine::without_threads(stepper),
            max_spare_buffers: options.max_spare_buffers,
        }
    }

    /// Queues a job. It comes back exactly once, from [`pop_finished`](Self::pop_finished) or
    /// [`shutdown`](Self::shutdown).
    ///
    /// # Errors
    ///
    /// [`FullError`], with the job, if there is no [room](Self::room).
    #[inline]
    pub fn submit(&mut self, request: Request, job: J) -> Result<RequestId, FullError<J>> {
        let Some(id) = self.ledger.open() else {
            return Err(FullError {
                job,
                capacity: self.ledger.capacity(),
            });
        };
        self.desk.mail.submissions.push(id, request, job);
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

    /// Makes a request [urgent](Request::urgent), if it is still waiting by then.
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

    /// Replaces the positions that requests are ranked by. Any that is not finite is ignored.
    ///
    /// The process thread ranks the pending requests again, and workers follow the old order until
    /// it has. With no viewers, each priority runs in the order of submission.
    pub fn set_viewers(&mut self, viewers: impl IntoIterator<Item = [f64; 3]>) {
        self.desk.mail.control.viewers.clear();
        self.desk.mail.control.viewers.extend(viewers);
        self.desk.mail.control.viewers_changed = true;
    }

    /// Offers a spent buffer to later jobs, through [`Context::take_buffer`](crate::Context::take_buffer).
    ///
    /// Those beyond [`SchedulerOptions::max_spare_buffers`] are dropped: by the process thread, or here if that
    /// many are already waiting for an exchange.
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

    fn wait_until_ready(&mut self, count: usize, timeout: Option<Duration>) -> bool {
        self.exchange();
        let count = count.min(self.outstanding());
        while self.is_stepped() && self.desk.results.len() < count {
            self.step();
            self.exchange();
        }
        let missing = count.saturating_sub(self.desk.results.len());
        if missing > 0 {
            self.shared
                .mailbox
                .wait_for_results(&mut self.desk.results, missing, timeout);
        }
        !self.desk.results.is_empty()
    }

    /// With [`Threads::Stepped`], takes in what has been exchanged, then runs one IO batch, and one job
    /// of each other lane, on this thread. The next exchange collects them.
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

    /// Whether it was started with [`Threads::Stepped`].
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
    /// Requests whose kind [finishes at shutdown](crate::Kind::finish_at_shutdown) are run first.
    /// The others are cancelled, and it waits only for those that are already running.
    #[must_use = "the results say whether the last writes succeeded"]
    pub fn shutdown(mut self) -> Vec<Finished<J>> {
        self.close();
        self.exchange();
        let mut finished = Vec::with_capacity(self.outstanding());
        finished.extend(std::iter::from_fn(|| self.pop_finished()));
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
