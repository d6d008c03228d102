//! What a publisher shares with its subscribers.

use crate::history::History;
use crate::shared_deque::SharedDeque;
use crate::snapshot_log::Page;
use crate::sync::Arc;
use crate::{TimePoint, TimePointError};

/// Immutable once it is shared. Each commit replaces it with a new one.
pub(crate) struct Publication<K, V> {
    /// Counted apart, so that a subscriber can keep it without keeping the pages.
    pub(crate) history: Arc<History<K, V>>,
    /// Replaying these gives the history's newest state.
    pub(crate) pages: SharedDeque<Page<K, V>>,
    /// The number of entries in that state.
    pub(crate) len: usize,
    /// Whether the publisher is gone.
    pub(crate) closed: bool,
}

impl<K, V> Publication<K, V> {
    pub(crate) fn span(&self) -> Span {
        Span {
            closed: self.closed,
            ..Span::of(&self.history)
        }
    }
}

/// The time points that can be read.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub(crate) oldest: TimePoint,
    pub(crate) latest: Option<TimePoint>,
    closed: bool,
}

impl Span {
    pub(crate) fn of<K, V>(history: &History<K, V>) -> Self {
        Self {
            oldest: history.oldest(),
            latest: history.latest(),
            closed: false,
        }
    }

    /// `time`, or the latest point if `time` is past it.
    pub(crate) fn at_most_latest(self, time: TimePoint) -> TimePoint {
        time.min(self.latest.unwrap_or_default())
    }

    pub(crate) fn check(self, requested: TimePoint) -> Result<(), TimePointError> {
        let Self {
            oldest,
            latest,
            closed,
        } = self;
        if Some(requested) > latest && closed {
            Err(TimePointError::Closed { requested, latest })
        } else if Some(requested) > latest {
            Err(TimePointError::NotCommitted { requested, latest })
        } else if requested < oldest {
            Err(TimePointError::Evicted { requested, oldest })
        } else {
            Ok(())
        }
    }
}
