//! Playing commits on a workspace, to check out another state.

use std::hash::{BuildHasher, Hash};
use std::mem;

use super::Workspace;
use crate::commit::Sequence;

impl<K: Hash + Eq + Clone, V: Clone, S: BuildHasher> Workspace<K, V, S> {
    /// Discards the changes, and lets `play` play commits on the entries. Returns each position
    /// that was written, once; some may be past the end by now.
    pub(crate) fn replay(&mut self, play: impl FnOnce(&mut Replay<'_, K, V, S>)) -> Vec<u32> {
        self.discard_changes();
        play(&mut Replay(self));
        self.settled_len = self.table.entries().len();
        let written = mem::take(&mut self.journal.positions);
        self.journal.touched.clear(&written);
        written
    }
}

/// A workspace on which commits are being played. Its journal holds positions, but no old values.
pub(crate) struct Replay<'w, K, V, S>(&'w mut Workspace<K, V, S>);

impl<'a, K: Hash + Eq + Clone, V: Clone, S: BuildHasher> Sequence<'a, K, V>
    for Replay<'_, K, V, S>
{
    fn set(&mut self, position: usize, value: &'a V) {
        self.0.table.entry_mut(position).1.clone_from(value);
        self.0.journal.touch(position);
    }

    fn swap_insert(&mut self, position: usize, key: &'a K, value: &'a V) {
        let end = self.0.table.push(key.clone(), value.clone());
        self.0.table.swap(position, end);
        self.0.journal.touch(position);
        self.0.journal.touch(end);
    }

    fn swap_remove(&mut self, position: usize) {
        self.0.table.swap_remove(position);
        self.0.journal.touch(position);
    }
}
