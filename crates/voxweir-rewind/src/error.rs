//! What can go wrong.

use std::fmt;

use crate::TimePoint;

/// A map has no state to show for a time point. Whatever asked for it is left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TimePointError {
    /// The publisher has not got that far. Ask again later.
    #[error("time point {requested} is not committed yet: {}", Newest(*latest))]
    #[non_exhaustive]
    NotCommitted {
        /// The time point asked for.
        requested: TimePoint,
        /// The newest one that is committed.
        latest: Option<TimePoint>,
    },
    /// The publisher was dropped before it got that far.
    #[error("time point {requested} will never be committed, as the publisher is gone: {}", Newest(*latest))]
    #[non_exhaustive]
    Closed {
        /// The time point asked for.
        requested: TimePoint,
        /// The last one that was committed.
        latest: Option<TimePoint>,
    },
    /// The history no longer reaches back that far. Ask for `oldest` or a later point.
    #[error("time point {requested} has left the history, which now starts at {oldest}")]
    #[non_exhaustive]
    Evicted {
        /// The time point asked for.
        requested: TimePoint,
        /// The oldest one that can still be read.
        oldest: TimePoint,
    },
}

struct Newest(Option<TimePoint>);

impl fmt::Display for Newest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(latest) => write!(formatter, "the latest is {latest}"),
            None => formatter.write_str("there are no commits"),
        }
    }
}

/// A commit was refused. The workspace keeps its changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CommitError {
    /// The time point is not after the workspace's own.
    #[error(
        "cannot commit at time point {requested}, as the workspace is already at {current}; \
         check out an earlier point to rewrite it"
    )]
    #[non_exhaustive]
    NotLater {
        /// The time point asked for.
        requested: TimePoint,
        /// The one last committed or checked out.
        current: TimePoint,
    },
}

/// An atomic container is at its capacity. This holds what it refused.
#[derive(Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("the container is full, at its capacity of {capacity}")]
pub struct FullError<T> {
    pub(crate) refused: T,
    pub(crate) capacity: usize,
}

impl<T> FullError<T> {
    /// Takes back what was refused.
    pub fn into_inner(self) -> T {
        self.refused
    }
}

impl<T> fmt::Debug for FullError<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "FullError {{ capacity: {}, .. }}", self.capacity)
    }
}
