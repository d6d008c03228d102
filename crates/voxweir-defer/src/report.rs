//! What a flush did.

/// What a flush did. For a sync point, the sums over its contexts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FlushReport {
    /// Commands applied. One that was handed back, or dropped in review, does not count.
    pub applied: usize,
    /// Commands that were [postponed](crate::Worker::postpone) to the next flush. A command that
    /// postpones itself counts as applied too, and takes its share of the budget.
    pub postponed: usize,
    /// Why it ended early, if it did. For a sync point, the first such context's reason.
    pub stop: Option<Stop>,
    /// Places where neighbours in a sorted batch had equal keys and came from different queues.
    ///
    /// Their order is that of the queues, and so depends on how the work was spread.
    pub ambiguous_ties: usize,
}

/// Why a flush ended with commands still to apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stop {
    /// The budget ran out.
    Budget,
    /// A command was handed back. It is first in line for the next flush.
    HandedBack,
    /// Commands were still pushing others after the last round allowed. Those join the next batch.
    FollowUpLimit,
    /// The context has commands, and neither it nor the call has a callback to apply them.
    NoCallback,
}

impl FlushReport {
    /// The report of a sync point that flushes one more context.
    pub(crate) fn followed_by(self, next: Self) -> Self {
        Self {
            applied: self.applied + next.applied,
            postponed: self.postponed + next.postponed,
            stop: self.stop.or(next.stop),
            ambiguous_ties: self.ambiguous_ties + next.ambiguous_ties,
        }
    }
}
