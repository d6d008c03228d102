//! What users implement to run their jobs, and what a running job can ask.

use std::fmt;

use crate::sync::{AtomicBool, Mutex, Ordering, lock};
use crate::{Batch, Cancelled};

/// Runs jobs of type `J` on one thread of the pool or of a custom lane. Its fields are that thread's scratch state.
///
/// `B` is the type of [recycled buffers](Context::take_buffer). A closure with the signature of
/// [`run`](Self::run) is a worker; write out the types of its parameters.
pub trait Worker<J, B = ()>: Send + 'static {
    /// Runs one job, leaving its output inside it. A panic fails this job alone.
    ///
    /// # Errors
    ///
    /// [`Cancelled`] if the job stopped early. Keep the job's own errors inside it.
    fn run(&mut self, job: &mut J, context: &Context<'_, B>) -> Result<(), Cancelled>;

    /// Called after [`run`](Self::run) has panicked, to repair scratch state before the next job.
    fn reset_after_panic(&mut self) {}
}

impl<J, B, F> Worker<J, B> for F
where
    F: FnMut(&mut J, &Context<'_, B>) -> Result<(), Cancelled> + Send + 'static,
{
    #[inline]
    fn run(&mut self, job: &mut J, context: &Context<'_, B>) -> Result<(), Cancelled> {
        self(job, context)
    }
}

/// Runs the jobs of [`Lane::Io`](crate::Lane::Io). It owns what they share, such as a connection,
/// and need not be `Sync`. It is dropped before a shutdown returns.
///
/// A closure with the signature of [`Worker::run`] is an IO worker that hands each job back as
/// soon as it has run.
pub trait IoWorker<J, B = ()>: Send + 'static {
    /// Runs the jobs that are ready, in order. Only those that pass through [`Batch::finish_while`]
    /// are reported before this returns.
    ///
    /// A panic inside [`Batch::run_each`] fails that job alone. A panic anywhere else, as in a
    /// commit, fails every job of the batch that had not already been reported, cancelled or failed.
    fn run_batch(&mut self, batch: &mut Batch<'_, J, B>);
}

impl<J, B, F> IoWorker<J, B> for F
where
    F: FnMut(&mut J, &Context<'_, B>) -> Result<(), Cancelled> + Send + 'static,
{
    fn run_batch(&mut self, batch: &mut Batch<'_, J, B>) {
        batch.finish_while(|_| true, self);
    }
}

/// A running job's view of the scheduler.
pub struct Context<'a, B = ()> {
    pub(crate) cancel_flag: &'a AtomicBool,
    pub(crate) spare_buffers: &'a Mutex<Vec<B>>,
}

impl<B> Context<'_, B> {
    /// Whether this job has been cancelled, by name or by a shutdown. It costs one plain load.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancel_flag.load(Ordering::Relaxed)
    }

    /// [`is_cancelled`](Self::is_cancelled), for use with `?`.
    ///
    /// # Errors
    ///
    /// [`Cancelled`] if this job has been.
    #[inline]
    pub fn stop_if_cancelled(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() {
            Err(Cancelled)
        } else {
            Ok(())
        }
    }

    /// A buffer that was given to [`Scheduler::return_buffer`](crate::Scheduler::return_buffer), as
    /// it was then, if any is spare.
    pub fn take_buffer(&self) -> Option<B> {
        // Harmless if tried: the job makes a new buffer, as it does when none is spare.
        lock(self.spare_buffers).pop()
    }
}

impl<B> fmt::Debug for Context<'_, B> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Context")
            .field("cancelled", &self.is_cancelled())
            .finish()
    }
}
