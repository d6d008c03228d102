//! What can go wrong. Whatever is refused comes back inside the error.

use std::fmt;

use crate::{ContextId, Worker};

/// A stage or a context cannot be made as asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionsError {
    /// A number is outside its limits.
    #[error("{option} is {value}, but must be {}", allowed(*min, *max))]
    #[non_exhaustive]
    OutOfRange {
        /// The option's name.
        option: &'static str,
        /// What it was set to.
        value: usize,
        /// The least allowed.
        min: usize,
        /// The most allowed.
        max: usize,
    },
}

fn allowed(min: usize, max: usize) -> String {
    match max {
        usize::MAX => format!("at least {min}"),
        _ => format!("from {min} to {max}"),
    }
}

impl OptionsError {
    pub(crate) fn check(
        option: &'static str,
        value: usize,
        min: usize,
        max: usize,
    ) -> Result<(), Self> {
        let is_allowed = (min..=max).contains(&value);
        if is_allowed {
            Ok(())
        } else {
            Err(Self::OutOfRange {
                option,
                value,
                min,
                max,
            })
        }
    }
}

/// A worker's queue is at its capacity, and stays so until its context is next merged.
#[derive(Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("this worker's queue for {context} is full, at its capacity of {capacity} commands")]
pub struct PushError<C> {
    pub(crate) command: C,
    pub(crate) context: ContextId,
    pub(crate) capacity: usize,
}

impl<C> PushError<C> {
    /// Takes back the command.
    pub fn into_inner(self) -> C {
        self.command
    }
}

impl<C> fmt::Debug for PushError<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("PushError")
            .field("context", &self.context)
            .field("capacity", &self.capacity)
            .finish_non_exhaustive()
    }
}

/// An appender did not take a command.
#[derive(Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AppendError<C> {
    /// There is no room until the context is next merged.
    #[error("the appender is full until its context is next flushed")]
    Full(C),
    /// The context takes no more commands from outside.
    #[error("the context is closed, or its stage has been dropped")]
    Closed(C),
}

impl<C> AppendError<C> {
    /// Takes back the command.
    pub fn into_inner(self) -> C {
        let (Self::Full(command) | Self::Closed(command)) = self;
        command
    }
}

impl<C> fmt::Debug for AppendError<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Full(_) => "Full(..)",
            Self::Closed(_) => "Closed(..)",
        })
    }
}

/// A worker was returned to a stage that did not lend it.
#[derive(thiserror::Error)]
#[error("the worker was not lent by this stage")]
pub struct ForeignWorkerError<C>(pub(crate) Box<Worker<C>>);

impl<C> ForeignWorkerError<C> {
    /// Takes back the worker, with its commands.
    pub fn into_inner(self) -> Worker<C> {
        *self.0
    }
}

impl<C> fmt::Debug for ForeignWorkerError<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_tuple("ForeignWorkerError")
            .field(&self.0)
            .finish()
    }
}
