//! Reading a committed time point without going back to it.

use std::hash::Hash;

use super::Publisher;
use crate::checksum::checksum;
use crate::publication::Span;
use crate::{TimePoint, TimePointError};

impl<K, V, S> Publisher<K, V, S> {
    /// The entries as of `time`, in the order that [`iter`](Self::iter) gave them once that point
    /// was committed. The workspace stays as it is.
    ///
    /// A new map that is [extended](Extend) with these has the same order, so this is what to send
    /// to a peer that joins late or has lost sync. It costs the size of the map, and the changes
    /// between `time` and the workspace.
    ///
    /// # Errors
    ///
    /// If `time` is outside the history.
    ///
    /// # Panics
    ///
    /// As [`commit`](Self::commit) does.
    pub fn entries_at(
        &self,
        time: TimePoint,
    ) -> Result<impl ExactSizeIterator<Item = (&K, &V)>, TimePointError> {
        self.assert_not_interrupted();
        Span::of(&self.history).check(time)?;
        let mut entries = self.workspace.settled_entries();
        let target = self.history.depth_at(time);
        self.history.play(self.depth, target, &mut entries);
        Ok(entries.into_iter())
    }

    /// A hash of the [entries as of `time`](Self::entries_at) and of their order. Peers exchange it
    /// to find the first time point at which they differ. It resists no attacker.
    ///
    /// It depends on neither the map's hasher, the run nor the machine, as far as the types' own
    /// [`Hash`] does not. The standard library hashes an array or a slice of integers as its bytes,
    /// which differ with the byte order, and with the width of `usize`.
    ///
    /// # Errors
    ///
    /// If `time` is outside the history.
    ///
    /// # Panics
    ///
    /// As [`commit`](Self::commit) does.
    pub fn checksum(&self, time: TimePoint) -> Result<u64, TimePointError>
    where
        K: Hash,
        V: Hash,
    {
        self.checksum_by(time, |value| value)
    }

    /// A [`checksum`](Self::checksum) of the keys and of what `part` makes of each value: the bits
    /// of its floats, say, or only the fields that must agree.
    ///
    /// ```
    /// use voxweir_rewind::{Publisher, TimePoint};
    ///
    /// let [here, there] = [0.1 + 0.2, 0.3].map(|speed: f64| {
    ///     let mut speeds = Publisher::new();
    ///     speeds.insert("ball", speed);
    ///     speeds.commit(TimePoint::ZERO).unwrap();
    ///     speeds.checksum_by(TimePoint::ZERO, |speed| speed.to_bits()).unwrap()
    /// });
    /// assert_ne!(here, there);
    /// ```
    ///
    /// # Errors
    ///
    /// If `time` is outside the history.
    ///
    /// # Panics
    ///
    /// As [`commit`](Self::commit) does.
    pub fn checksum_by<'a, H: Hash>(
        &'a self,
        time: TimePoint,
        mut part: impl FnMut(&'a V) -> H,
    ) -> Result<u64, TimePointError>
    where
        K: Hash,
    {
        let entries = self.entries_at(time)?;
        Ok(checksum(entries.map(|(key, value)| (key, part(value)))))
    }
}
