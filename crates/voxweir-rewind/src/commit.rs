//! One commit's changes, and how to play them in either direction with the order of entries intact.
//!
//! A commit takes a map's entries from one order to the next in two steps. Inserted entries go on
//! the end, in the order of their deltas. Then, from the back, each removed entry is replaced by
//! the last. Undoing it takes the same steps in reverse.

use crate::Delta;

/// The net effects between two states.
pub(crate) struct Commit<K, V> {
    pub(crate) deltas: Vec<Delta<K, V>>,
    /// Where each delta's entry is between the two steps. Every position whose entry differs after
    /// the commit is among these.
    pub(crate) positions: Vec<u32>,
}

/// Entries in order, on which commits that live for `'a` can be played.
pub(crate) trait Sequence<'a, K, V> {
    fn set(&mut self, position: usize, value: &'a V);
    /// Adds an entry at `position`, and moves the one that was there, if any, to the end.
    fn swap_insert(&mut self, position: usize, key: &'a K, value: &'a V);
    /// Removes the entry at `position`, and moves the last one there.
    fn swap_remove(&mut self, position: usize);
}

impl<K, V> Commit<K, V> {
    pub(crate) fn redo<'a>(&'a self, entries: &mut impl Sequence<'a, K, V>) {
        for (position, delta) in self.placed() {
            match delta {
                Delta::Inserted { key, new } => entries.swap_insert(position, key, new),
                Delta::Updated { new, .. } => entries.set(position, new),
                Delta::Removed { .. } => {}
            }
        }
        for (position, ..) in self.removals().into_iter().rev() {
            entries.swap_remove(position);
        }
    }

    pub(crate) fn undo<'a>(&'a self, entries: &mut impl Sequence<'a, K, V>) {
        for (position, key, old) in self.removals() {
            entries.swap_insert(position, key, old);
        }
        for (position, delta) in self.placed().rev() {
            match delta {
                Delta::Inserted { .. } => entries.swap_remove(position),
                Delta::Updated { old, .. } => entries.set(position, old),
                Delta::Removed { .. } => {}
            }
        }
    }

    pub(crate) fn placed(&self) -> impl DoubleEndedIterator<Item = (usize, &Delta<K, V>)> {
        let positions = self.positions.iter().map(|&position| position as usize);
        positions.zip(&self.deltas)
    }

    /// The removed entries, by position.
    fn removals(&self) -> Vec<(usize, &K, &V)> {
        let removals = self.placed().filter_map(|(position, delta)| match delta {
            Delta::Removed { key, old } => Some((position, key, old)),
            Delta::Inserted { .. } | Delta::Updated { .. } => None,
        });
        let mut removals: Vec<_> = removals.collect();
        removals.sort_unstable_by_key(|removal| removal.0);
        removals
    }

    /// The bytes of its own two lists.
    pub(crate) fn list_bytes(&self) -> usize {
        size_of_val(&*self.deltas) + size_of_val(&*self.positions)
    }
}

impl<'a, K, V> Sequence<'a, K, V> for Vec<(&'a K, &'a V)> {
    fn set(&mut self, position: usize, value: &'a V) {
        self[position].1 = value;
    }

    fn swap_insert(&mut self, position: usize, key: &'a K, value: &'a V) {
        let end = self.len();
        self.push((key, value));
        self.swap(position, end);
    }

    fn swap_remove(&mut self, position: usize) {
        Vec::swap_remove(self, position);
    }
}
