//! Going back to an earlier time point.

use std::hash::{BuildHasher, Hash};

use super::Publisher;
use crate::publication::{Replaced, Span};
use crate::snapshot_log::Changes;
use crate::sync::Arc;
use crate::{Resimulation, TimePoint, TimePointError};

impl<K: Hash + Eq + Clone, V: Clone, S: BuildHasher> Publisher<K, V, S> {
    /// Sets the workspace to the map as of `time`, order included, discarding uncommitted changes.
    ///
    /// The history stays as it is until the next commit, so a later point can be checked out again,
    /// and subscribers notice nothing until then.
    ///
    /// # Errors
    ///
    /// If `time` is outside the history. The workspace then keeps its changes.
    ///
    /// # Panics
    ///
    /// As [`commit`](Self::commit) does.
    pub fn checkout(&mut self, time: TimePoint) -> Result<(), TimePointError> {
        Span::of(&self.history).check(time)?;
        self.guarded(|publisher| {
            let (history, options) = (&publisher.history, &publisher.options);
            let (from, to) = (publisher.depth, history.depth_at(time));
            let workspace = &mut publisher.workspace;
            let written = workspace.replay(|entries| history.play(from, to, entries));
            let mut changes = Changes {
                removed: Vec::new(),
                written: &written,
                updates: None,
                stale_heap_bytes: 0,
            };
            history.walk(from, to, |(key, before, after)| {
                let stale = before.map_or(0, |value| options.heap_size_of(key, value));
                changes.stale_heap_bytes = changes.stale_heap_bytes.saturating_add(stale);
                if after.is_none() {
                    changes.removed.push(key.clone());
                }
            });
            let entries = workspace.entries();
            publisher.snapshot_log.record(entries, changes, options);
            (publisher.depth, publisher.time) = (to, Some(time));
        });
        Ok(())
    }

    /// Checks out `time` and drops everything after it at once, so that subscribers go back too.
    /// This also ends a [resimulation](Self::resimulate_from).
    ///
    /// # Errors
    ///
    /// As [`checkout`](Self::checkout).
    ///
    /// # Panics
    ///
    /// As [`commit`](Self::commit) does.
    pub fn rewind_to(&mut self, time: TimePoint) -> Result<(), TimePointError> {
        self.checkout(time)?;
        self.guarded(|publisher| {
            publisher.history.end_at(publisher.depth, time);
            publisher.withheld_until = None;
            publisher.publish();
        });
        Ok(())
    }

    /// Checks out `time`, and keeps the commits that follow from subscribers until one is at least
    /// as late as the last that they could see. That commit publishes them all at once.
    ///
    /// So a subscriber never goes back in time, and never sees half of a resimulation, even one
    /// that is spread over several frames or that is begun again from an earlier point.
    ///
    /// ```
    /// use voxweir_rewind::{Publisher, TimePoint};
    ///
    /// let mut height = Publisher::new();
    /// let mut seen = height.subscribe();
    /// for (frame, metres) in [(1, 9), (2, 8), (3, 7)] {
    ///     height.insert("ball", metres);
    ///     height.commit(TimePoint::new(frame))?;
    /// }
    ///
    /// height.resimulate_from(TimePoint::new(1))?;
    /// for (frame, metres) in [(2, 10), (3, 11)] {
    ///     assert_eq!(seen.pull_latest()?.view().get("ball"), Some(&7));
    ///     height.insert("ball", metres);
    ///     height.commit(TimePoint::new(frame))?;
    /// }
    /// assert_eq!(seen.pull_latest()?.view().get("ball"), Some(&11));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`checkout`](Self::checkout).
    ///
    /// # Panics
    ///
    /// As [`commit`](Self::commit) does.
    pub fn resimulate_from(&mut self, time: TimePoint) -> Result<(), TimePointError> {
        self.checkout(time)?;
        self.withheld_until = self.withheld_until.max(self.latest());
        Ok(())
    }

    /// [`resimulate_from`](Self::resimulate_from), for a map that is read by a clock together with
    /// others. See [`FrameClock::resimulate_from`](crate::FrameClock::resimulate_from).
    ///
    /// # Errors
    ///
    /// As [`checkout`](Self::checkout).
    ///
    /// # Panics
    ///
    /// As [`commit`](Self::commit) does.
    pub fn join_resimulation(&mut self, resimulation: Resimulation) -> Result<(), TimePointError> {
        self.resimulate_from(resimulation.from)?;
        let joined = self.replaces.as_ref().map(|old| old.by.timeline);
        if joined != Some(resimulation.timeline) {
            self.replaces = Some(Replaced {
                by: resimulation,
                publication: Arc::new(self.published.reader().load().alone()),
            });
        }
        Ok(())
    }
}
