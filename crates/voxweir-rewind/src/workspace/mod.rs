//! The publisher's own copy of the map, which remembers what was touched.

mod journal;
mod replay;
mod settle;

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

use self::journal::Journal;
use crate::Delta;
use crate::dense_table::DenseTable;
use crate::position_set::PositionSet;
use crate::prefetch::BATCH;

/// A dense table, so that entries have an order, and the snapshot log can go round it by position.
///
/// Positions change only when changes are settled. Until then a removed entry keeps its place, and
/// new entries lie past `settled_len`.
pub(crate) struct Workspace<K, V, S> {
    table: DenseTable<K, V, S>,
    settled_len: usize,
    journal: Journal<K, V>,
    removed: PositionSet,
    removed_count: usize,
}

impl<K, V, S> Workspace<K, V, S> {
    pub(crate) fn new(hasher: S) -> Self {
        Self {
            table: DenseTable::new(hasher),
            settled_len: 0,
            journal: Journal::new(),
            removed: PositionSet::default(),
            removed_count: 0,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.table.entries().len() - self.removed_count
    }

    /// Whether the same keys are present as when changes were last settled, and no other has been.
    pub(crate) fn has_only_updates(&self) -> bool {
        self.removed_count == 0 && self.table.entries().len() == self.settled_len
    }

    pub(crate) fn hasher(&self) -> &S {
        self.table.hasher()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        let entries = self.table.entries().iter().enumerate();
        entries
            .filter(|(position, _)| !self.removed.contains(*position))
            .map(|(_, (key, value))| (key, value))
    }

    /// The entries of a workspace that has just been settled.
    pub(crate) fn entries(&self) -> &[(K, V)] {
        debug_assert!(self.journal.positions.is_empty());
        self.table.entries()
    }

    /// The entries as they were when changes were last settled.
    pub(crate) fn settled_entries(&self) -> Vec<(&K, &V)> {
        let entries = self.table.entries()[..self.settled_len].iter();
        let mut entries: Vec<_> = entries.map(|(key, value)| (key, value)).collect();
        let positions = self.journal.positions.iter().map(|&at| at as usize);
        let not_new = positions.filter(|&position| position < self.settled_len);
        let old_values = self.journal.deltas.iter().filter_map(Delta::old_value);
        for (position, old) in not_new.zip(old_values) {
            entries[position].1 = old;
        }
        entries
    }
}

impl<K: Hash + Eq + Clone, V: Clone, S: BuildHasher> Workspace<K, V, S> {
    pub(crate) fn reserve(&mut self, additional: usize) {
        self.table.reserve(additional);
    }

    #[inline]
    fn position<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        let position = self.table.position(key)?;
        (self.removed_count == 0 || !self.removed.contains(position)).then_some(position)
    }

    pub(crate) fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        Some(&self.table.entries()[self.position(key)?].1)
    }

    pub(crate) fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        let position = self.position(key)?;
        let (key, value) = self.table.entry_mut(position);
        self.journal.keep(position, key, value);
        Some(value)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        let (journal, removed) = (&mut self.journal, &self.removed);
        let entries = self.table.iter_mut().enumerate();
        entries
            .filter(|(position, _)| !removed.contains(*position))
            .map(|(position, (key, value))| {
                journal.keep(position, key, value);
                (key, value)
            })
    }

    #[inline]
    pub(crate) fn insert(&mut self, key: K, value: V) -> bool {
        let Some(position) = self.table.position(&key) else {
            self.insert_new(key, value);
            return false;
        };
        let (key, held) = self.table.entry_mut(position);
        self.journal.write(position, key, held, value);
        let was_removed = self.removed_count > 0 && self.removed.remove(position);
        if was_removed {
            self.removed_count -= 1;
        }
        !was_removed
    }

    /// Takes a batch of keys through each step of a look-up in turn, so that each step's memory is
    /// prefetched by the one before.
    pub(crate) fn extend(&mut self, mut entries: impl Iterator<Item = (K, V)>) {
        let mut batch = Vec::new();
        loop {
            let table = &self.table;
            let hashed = |(key, value)| (table.prefetch_index(&key), key, value);
            batch.extend(entries.by_ref().take(BATCH).map(hashed));
            let is_last = batch.len() < BATCH;
            let mut guesses = [0; BATCH];
            table.prefetch_entries(batch.iter().map(|it| it.0), &mut guesses);
            for ((_, key, value), &guess) in batch.drain(..).zip(&guesses) {
                match self.table.get_mut(guess) {
                    Some((held_key, held))
                        if *held_key == key
                            && (self.removed_count == 0 || !self.removed.contains(guess)) =>
                    {
                        self.journal.write(guess, held_key, held, value);
                    }
                    _ => self.insert_unguessed(key, value),
                }
            }
            if is_last {
                return;
            }
        }
    }

    #[inline(never)]
    fn insert_unguessed(&mut self, key: K, value: V) {
        self.insert(key, value);
    }

    /// Kept out of line: the shorter an update is, the more of their cache misses overlap.
    #[inline(never)]
    fn insert_new(&mut self, key: K, value: V) {
        let position = self.table.push(key, value);
        self.journal.touch(position);
    }

    pub(crate) fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        let position = self.position(key);
        position.inspect(|&at| self.remove_at(at)).is_some()
    }

    fn remove_at(&mut self, position: usize) {
        let (key, value) = &self.table.entries()[position];
        self.journal.keep(position, key, value);
        self.removed.insert(position);
        self.removed_count += 1;
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&K, &V) -> bool) {
        for position in 0..self.table.entries().len() {
            let (key, value) = &self.table.entries()[position];
            if !self.removed.contains(position) && !keep(key, value) {
                self.remove_at(position);
            }
        }
    }
}
