//! Ending a workspace's changes: by discarding them, or by making a commit of them.

use std::hash::{BuildHasher, Hash};
use std::mem;

use super::Workspace;
use super::journal::settled;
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
            } else if let Some(delta) = self.journal.deltas.pop() {
                *self.table.entry_mut(position).1 = settled(delta).1;
            }
        }
        self.journal.is_final = true;
    }

    /// Turns what was touched into net effects, and closes the gaps that removals left.
    pub(crate) fn settle(&mut self) -> Commit<K, V> {
        self.journal.touched.clear(&self.journal.positions);
        if self.removed_count > 0 {
            self.forget_short_lived_entries();
        }
        let positions = self.journal.positions.clone();
        self.journal.positions.clear();

        let (entries, settled_len) = (self.table.entries(), self.settled_len);
        let is_final = mem::replace(&mut self.journal.is_final, true);
        if is_final && entries.len() == settled_len {
            // The next commit is likely to be of the same size.
            let next = Vec::with_capacity(positions.len());
            let mut deltas = mem::replace(&mut self.journal.deltas, next);
            deltas.shrink_to_fit();
            return Commit { deltas, positions };
        }
        let (removed, any_removed) = (&mut self.removed, self.removed_count > 0);
        let mut noted = self.journal.deltas.drain(..);
        let mut gaps = Vec::new();
        let delta_at = |&position: &u32| {
            let position = position as usize;
            if position >= settled_len {
                let (key, new) = entries[position].clone();
                return Delta::Inserted { key, new };
            }
            let delta = noted.next().expect("the journal has each old value");
            if is_final {
                return delta;
            }
            let (key, old) = settled(delta);
            if any_removed && removed.remove(position) {
                gaps.push(position);
                return Delta::Removed { key, old };
            }
            let new = entries[position].1.clone();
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
