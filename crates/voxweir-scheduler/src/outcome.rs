//! How jobs come back.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::RequestId;

/// How a request ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The job ran to its end, even if a cancel arrived meanwhile.
    Done,
    /// The job never started, or it returned [`Cancelled`]. Or one that it waited for ended so.
    Cancelled,
    /// The job panicked with this message, and is as the panic left it. Or it never started,
    /// because its lane does not exist or one that it waited for failed.
    Failed(String),
}

/// Goes before the message of a failure that is passed on.
const PASSED_ON: &str = "a job that it waited for failed: ";

impl Outcome {
    /// How a request ends when one that it waits for has ended so.
    pub(crate) fn passed_on(&self) -> Self {
        match self {
            Self::Failed(message) if !message.starts_with(PASSED_ON) => {
                Self::Failed(format!("{PASSED_ON}{message}"))
            }
            _ => self.clone(),
        }
    }

    /// Runs user code, and contains any panic.
    #[inline]
    pub(crate) fn of(run: impl FnOnce() -> Result<(), Cancelled>) -> Self {
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok(Ok(())) => Self::Done,
            Ok(Err(Cancelled)) => Self::Cancelled,
            Err(payload) => Self::Failed(panic_message(payload)),
        }
    }
}

/// Runs user code that belongs to no single job, and returns the message if it panics.
pub(crate) fn contain_panic(run: impl FnOnce()) -> Option<String> {
    catch_unwind(AssertUnwindSafe(run)).err().map(panic_message)
}

#[cold]
fn panic_message(payload: Box<dyn std::any::Any + Send>) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or_else(|| payload.downcast_ref::<&str>().copied());
    let message = text
        .unwrap_or("the job panicked with a value that is not a string")
        .to_owned();
    // The payload's own `Drop` may panic, which must not end the thread.
    if let Err(second) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        std::mem::forget(second);
    }
    message
}

/// A request that has ended, with its job.
#[derive(Debug)]
#[non_exhaustive]
pub struct Finished<J> {
    /// What [`Scheduler::submit`](crate::Scheduler::submit) returned.
    pub id: RequestId,
    /// How it ended.
    pub outcome: Outcome,
    /// The job, with whatever it was lent and whatever it made.
    pub job: J,
}

/// What a job returns when it stops early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the job was cancelled")]
pub struct Cancelled;

/// The scheduler would pass its [capacity](crate::SchedulerOptions::capacity), and hands back the job,
/// or all the requests of a [`submit_all`](crate::Scheduler::submit_all).
#[derive(thiserror::Error)]
pub struct FullError<J> {
    pub(crate) job: J,
    pub(crate) wanted: usize,
    pub(crate) capacity: usize,
}

impl<J> FullError<J> {
    /// What was refused.
    pub fn into_inner(self) -> J {
        self.job
    }
}

impl<J> fmt::Display for FullError<J> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (wanted, capacity) = (self.wanted, self.capacity);
        match wanted {
            1 => write!(
                formatter,
                "the scheduler is full, with {capacity} requests outstanding; collect finished ones first"
            ),
            _ => write!(
                formatter,
                "{wanted} more requests would take the scheduler past its capacity of {capacity}; submit fewer, or collect finished ones first"
            ),
        }
    }
}

impl<J> fmt::Debug for FullError<J> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("FullError")
            .field("capacity", &self.capacity)
            .finish_non_exhaustive()
    }
}
