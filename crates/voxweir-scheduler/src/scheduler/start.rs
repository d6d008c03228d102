//! Starting a scheduler and its threads.

use super::Scheduler;
use crate::batch::IoExecutor;
use crate::engine::{Engine, Shared, Stepper};
use crate::ledger::Ledger;
use crate::mailbox::{Desk, Mail};
use crate::process::Process;
use crate::results::Results;
use crate::runner::{OneByOne, PoolExecutor, Runner};
use crate::seat::Seat;
use crate::sync::Arc;
use crate::{IoWorker, Lane, SchedulerOptions, StartError, Threads, Worker};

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
        let mut process = Process::new(&options);
        let mut io_worker = Some(io_worker);
        let mut runner = |seat: Seat| match io_worker.take_if(|_| seat.lane == Lane::Io) {
            Some(worker) => Runner::new(
                seat,
                IoExecutor::new(worker, seat.largest_batch, options.threads),
            ),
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
        engine.spawn("voxweir-process".into(), shared, move |it| {
            process.run_until_closed(it)
        })?;
        for seat in seats {
            let runner = runner(seat);
            engine.spawn(seat.thread_name(), shared, |it| runner.run_until_closed(it))?;
        }
        Ok(scheduler)
    }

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
}
