//! What a pull gives.

use std::fmt;

use crate::{DefaultHashBuilder, Delta, TimePoint, View};

/// The result of a pull: the map as of a time point, and how it differs from the last pull's.
pub struct Pull<'a, K, V, S = DefaultHashBuilder> {
    pub(crate) time: TimePoint,
    pub(crate) view: &'a View<K, V, S>,
    pub(crate) update: Update<'a, K, V>,
}

impl<'a, K, V, S> Pull<'a, K, V, S> {
    /// The time point that was pulled.
    pub fn time(&self) -> TimePoint {
        self.time
    }

    /// The whole map as of that point, whichever kind of update this is.
    pub fn view(&self) -> &'a View<K, V, S> {
        self.view
    }

    /// What to do to anything that was derived from the last pull.
    pub fn update(&self) -> Update<'a, K, V> {
        self.update
    }
}

/// How a view differs from the one before it.
///
/// A list of deltas has one for each key that changed, and leads from the old view to the new. Its
/// order depends on the publisher's calls and on the points pulled, never on the hasher.
#[derive(Debug, PartialEq, Eq)]
pub enum Update<'a, K, V> {
    /// The subscriber moved along the history that it knew, forwards or backwards.
    Deltas(&'a [Delta<K, V>]),
    /// The publisher has replaced or withdrawn time points up to and including the last one pulled.
    ///
    /// A rewrite of later points alone is not reported, as the subscriber has seen nothing of them.
    Rewritten {
        /// The earliest time point that is no longer as it was.
        from: TimePoint,
        /// These undo what was replaced, as well as apply what replaced it.
        deltas: &'a [Delta<K, V>],
    },
    /// No deltas lead here. Rebuild from [`Pull::view`].
    Snapshot(SnapshotReason),
}

/// Why a pull gave a snapshot rather than deltas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SnapshotReason {
    /// This is the first pull of a subscriber that was made after the first commit.
    JoinedLate,
    /// Commits that the subscriber had not pulled have left the history.
    FellBehind,
    /// A key or a value panicked during the last pull, which left the view half changed.
    Interrupted,
}

impl<K, V> Clone for Update<'_, K, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<K, V> Copy for Update<'_, K, V> {}

impl<K: fmt::Debug, V: fmt::Debug, S> fmt::Debug for Pull<'_, K, V, S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Pull")
            .field("time", &self.time)
            .field("update", &self.update)
            .finish_non_exhaustive()
    }
}
