//! How a context behaves.

use std::fmt;

use crate::OptionsError;
use crate::order::Sorter;

/// An appender allocates its whole capacity, so an absurd one is refused.
const LARGEST_APPENDER: usize = 1 << 24;

/// When a context is flushed, in what order, and how much it holds.
#[non_exhaustive]
pub struct ContextOptions<C> {
    pub(crate) is_automatic: bool,
    pub(crate) worker_capacity: usize,
    pub(crate) appender_capacity: usize,
    pub(crate) max_follow_up_rounds: usize,
    pub(crate) sorter: Option<Sorter<C>>,
}

impl<C> ContextOptions<C> {
    /// A context that is flushed at every [`Stage::sync`](crate::Stage::sync), and when asked.
    pub fn automatic() -> Self {
        Self {
            is_automatic: true,
            ..Self::manual()
        }
    }

    /// A context that is flushed only when asked, by [`Stage::flush`](crate::Stage::flush).
    pub fn manual() -> Self {
        Self {
            is_automatic: false,
            worker_capacity: 1 << 20,
            appender_capacity: 4096,
            max_follow_up_rounds: 8,
            sorter: None,
        }
    }

    /// Sorts each batch by a key, such as the step and the entity that a command came from.
    ///
    /// Commands with equal keys keep the order in which their thread pushed them. So if each key
    /// comes from one task, the order does not depend on which threads ran the tasks.
    /// [`FlushReport::ambiguous_ties`](crate::FlushReport::ambiguous_ties) counts breaches of that.
    ///
    /// A key that is a primitive integer of up to 64 bits is sorted without comparisons, several
    /// times faster than any other. So pack a key's parts into one integer if they fit. A flush
    /// panics, and loses nothing, if a batch with a key has 2^32 commands or more.
    ///
    /// Which batch an appended command lands in depends on timing. For a repeatable order, let the
    /// outside threads finish a step before flushing, and give their appenders room for all of it.
    #[must_use]
    pub fn with_order_key<K: Ord + Send + 'static>(
        self,
        key: impl Fn(&C) -> K + Send + 'static,
    ) -> Self {
        Self {
            sorter: Some(Sorter::by_key(key)),
            ..self
        }
    }

    /// The most commands in each worker's queue, and in the queue of those pushed during flushes.
    ///
    /// At least 1, and 1,048,576 by default. These queues allocate as they fill.
    #[must_use]
    pub fn with_worker_capacity(self, worker_capacity: usize) -> Self {
        Self {
            worker_capacity,
            ..self
        }
    }

    /// The most commands in each appender: from 1 to 16,777,216, and 4,096 by default.
    #[must_use]
    pub fn with_appender_capacity(self, appender_capacity: usize) -> Self {
        Self {
            appender_capacity,
            ..self
        }
    }

    /// How many generations of commands pushed during a flush run straight after their batch: 8 by
    /// default. Any beyond that wait for the next flush, so a command that renews itself hangs nothing.
    #[must_use]
    pub fn with_max_follow_up_rounds(self, max_follow_up_rounds: usize) -> Self {
        Self {
            max_follow_up_rounds,
            ..self
        }
    }

    pub(crate) fn validate(&self) -> Result<(), OptionsError> {
        OptionsError::check("worker_capacity", self.worker_capacity, 1, usize::MAX)?;
        OptionsError::check(
            "appender_capacity",
            self.appender_capacity,
            1,
            LARGEST_APPENDER,
        )
    }
}

impl<C> Default for ContextOptions<C> {
    fn default() -> Self {
        Self::automatic()
    }
}

impl<C> fmt::Debug for ContextOptions<C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ContextOptions")
            .field("is_automatic", &self.is_automatic)
            .field("is_ordered_by_key", &self.sorter.is_some())
            .field("worker_capacity", &self.worker_capacity)
            .field("appender_capacity", &self.appender_capacity)
            .field("max_follow_up_rounds", &self.max_follow_up_rounds)
            .finish()
    }
}
