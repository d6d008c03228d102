//! Ending a workspace's changes: by discarding them, or by making a commit of them.

use std::hash::{BuildHasher, Hash};

use super::Workspace;
use crate::Delta;
use crate::commit::Commit;

impl<K: Hash + Eq + Clone, V: Clone, S: BuildHasher> Workspace<K, V, S> {
    /// Puts back what was there when changes were last settled.
    pub(crate) fn discard_changes(&mut self) {
        // New entries are at the end, in the order of their first touch.
        while let Some(position) = self.journal.positions.pop() {
            let position = position as usize;
            self.journal.touched.remove(position);
            self.removed_count -= usize::from(self.removed.remove(position));
            if position >= self.settled_len {
                self.table.swap_remove(position);
            } else if let Some(old) = self.journal.old_values.pop() {
                *self.table.value_mut(position) = old;
            }
        }
    }

    /// Turns what was touched into net effects, and closes the gaps that removals left.
    pub(crate) fn settle(&mut self) -> Commit<K, V> {
        for &position in &self.journal.positions {
            self.journal.touched.remove(position as usize);
        }
        if self.removed_count > 0 {
            self.forget_short_lived_entries();
        }
        let positions = self.journal.positions.clone();
        self.journal.positions.clear();

        let (entries, settled_len) = (self.table.entries(), self.settled_len);
        // Most commits only update, and this loop is short enough to overlap its reads.
        if self.removed_count == 0 && entries.len() == settled_len {
            let update = |(&position, old): (&u32, V)| {
                let (key, new) = entries[position as usize].clone();
                Delta::Updated { key, old, new }
            };
            let olds = self.journal.old_values.drain(..);
            let deltas = positions.iter().zip(olds).map(update).collect();
            return Commit { deltas, positions };
        }
        let (removed, any_removed) = (&mut self.removed, self.removed_count > 0);
        let mut old_values = self.journal.old_values.drain(..);
        let mut gaps = Vec::new();
        let delta_at = |&position: &u32| {
            let position = position as usize;
            let (key, value) = &entries[position];
            let key = key.clone();
            if position >= settled_len {
                let new = value.clone();
                return Delta::Inserted { key, new };
            }
            let old = old_values.next().expect("the journal has each old value");
            if any_removed && removed.remove(position) {
                gaps.push(position);
                return Delta::Removed { key, old };
            }
            let new = value.clone();
            Delta::Updated { key, old, new }
        };
        let deltas = positions.iter().map(delta_at).collect();

        // From the back, so that what fills a gap is never itself a gap.
        gaps.sort_unstable();
        for &position in gaps.iter().rev() {
            self.table.swap_remove(position);
        }
        (self.settled_len, self.removed_count) = (self.table.entries().len(), 0);
        Commit { deltas, positions }
    }

    /// Drops the new entries that were removed again, and keeps the others in order. They make no
    /// delta, so they must leave no trace in the order either.
    fn forget_short_lived_entries(&mut self) {
        let mut end = self.settled_len;
        self.journal.positions.retain_mut(|position| {
            if (*position as usize) < self.settled_len {
                return true;
            }
            if self.removed.remove(*position as usize) {
                return false;
            }
            self.table.swap(end, *position as usize);
            *position = end as u32;
            end += 1;
            true
        });
        for position in (end..self.table.entries().len()).rev() {
            self.table.swap_remove(position);
        }
    }
}
