//! What drives the process and the runners: threads of their own, or the caller.

use std::sync::PoisonError;

use crossbeam_utils::CachePadded;

use crate::dispatch::Dispatch;
use crate::mailbox::Mailbox;
use crate::process::Process;
use crate::runner::Runner;
use crate::sync::{Arc, Mutex, thread};
use crate::{Lane, SchedulerOptions, StartError};

/// All that the scheduler's threads share.
pub(crate) struct Shared<J, B> {
    pub(crate) mailbox: CachePadded<Mailbox<J, B>>,
    pub(crate) dispatch: Dispatch<J>,
    /// The process thread adds, and running jobs take.
    pub(crate) spare_buffers: CachePadded<Mutex<Vec<B>>>,
}

impl<J, B> Shared<J, B> {
    pub(crate) fn new(options: &SchedulerOptions) -> Self {
        Self {
            mailbox: CachePadded::new(Mailbox::new()),
            dispatch: Dispatch::new(options),
            spare_buffers: CachePadded::new(Mutex::new(Vec::new())),
        }
    }
}

/// The same parts as the threads would own, for the caller to step.
pub(crate) struct Stepper<J, B> {
    pub(crate) process: Box<Process<J, B>>,
    /// One for each lane.
    pub(crate) runners: Vec<Runner<J, B>>,
}

pub(crate) struct Engine<J, B> {
    threads: Vec<thread::JoinHandle<()>>,
    /// The mutex is never locked. It makes the scheduler `Sync` although its workers need not be.
    stepper: Option<Box<Mutex<Stepper<J, B>>>>,
}

impl<J, B> Engine<J, B> {
    pub(crate) fn without_threads(stepper: Option<Stepper<J, B>>) -> Self {
        Self {
            threads: Vec::new(),
            stepper: stepper.map(|stepper| Box::new(Mutex::new(stepper))),
        }
    }

    pub(crate) fn spawn(
        &mut self,
        name: String,
        shared: &Arc<Shared<J, B>>,
        body: impl FnOnce(&Shared<J, B>) + Send + 'static,
    ) -> Result<(), StartError>
    where
        J: Send + 'static,
        B: Send + 'static,
    {
        let shared = Arc::clone(shared);
        let thread = thread::Builder::new()
            .name(name)
            .spawn(move || body(&shared));
        self.threads.push(thread.map_err(StartError::Spawn)?);
        Ok(())
    }

    pub(crate) fn is_stepped(&self) -> bool {
        self.stepper.is_some()
    }

    /// Handles the mail and runs one batch from each lane that is chosen. Returns whether any job ran.
    pub(crate) fn step(&mut self, shared: &Shared<J, B>, is_chosen: impl Fn(Lane) -> bool) -> bool {
        let Some(stepper) = &mut self.stepper else {
            return false;
        };
        let stepper = stepper.get_mut().unwrap_or_else(PoisonError::into_inner);
        stepper.process.step(shared);
        let mut ran = false;
        for (index, runner) in stepper.runners.iter_mut().enumerate() {
            ran |= is_chosen(Lane::at(index)) && runner.step(shared);
        }
        ran
    }

    /// Returns when every request has ended. The closing mail must have been sent.
    pub(crate) fn finish(&mut self, shared: &Shared<J, B>) {
        while self.step(shared, |_| true) {}
        self.stepper = None;
        for thread in self.threads.drain(..) {
            // A thread can only have panicked while dropping its worker, after its last job. The
            // panic hook has reported that, and the results are still to be handed back.
            let _ = thread.join();
        }
    }
}
