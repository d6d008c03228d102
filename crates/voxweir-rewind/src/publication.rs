//! What a publisher shares with its subscribers.

use crate::history::History;
use crate::shared_deque::SharedDeque;
use crate::snapshot_log::Page;
use crate::sync::Arc;
use crate::{Resimulation, TimePoint, TimePointError};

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
    /// Set while this is part of a resimulation that a clock may not have finished.
    pub(crate) replaces: Option<Replaced<K, V>>,
}

/// What a clock's readers see of a map until the clock has finished a resimulation.
pub(crate) struct Replaced<K, V> {
    pub(crate) by: Resimulation,
    /// It replaces nothing itself, so that no chain grows.
    pub(crate) publication: Arc<Publication<K, V>>,
}

impl<K, V> Clone for Replaced<K, V> {
    fn clone(&self) -> Self {
        Self {
            by: self.by,
            publication: self.publication.clone(),
        }
    }
}

impl<K, V> Publication<K, V> {
    /// The same contents, replacing nothing.
    pub(crate) fn alone(&self) -> Self {
        Self {
            history: self.history.clone(),
            pages: self.pages.clone(),
            replaces: None,
            ..*self
        }
    }

    /// What a clock's reader may see, given the timeline that it found the clock on.
    pub(crate) fn on_timeline(this: Arc<Self>, timeline: u64) -> Arc<Self> {
        match &this.replaces {
            Some(replaced) if replaced.by.timeline > timeline => replaced.publication.clone(),
            _ => this,
        }
    }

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
