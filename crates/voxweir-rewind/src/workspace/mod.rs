//! The publisher's own copy of the map, which remembers what was touched.

mod replay;
mod settle;

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::mem;

use crate::dense_table::DenseTable;
use crate::position_set::PositionSet;

/// A dense table, so that entries have an order, and the snapshot log can go round it by position.
///
/// Positions change only when changes are settled. Until then a removed entry keeps its place, and
/// new entries lie past `settled_len`.
pub(crate) struct Workspace<K, V, S> {
    table: DenseTable<K, V, S>,
    settled_len: usize,
    journal: Journal<V>,
    removed: PositionSet,
    removed_count: usize,
}

/// What has been touched since changes were last settled.
struct Journal<V> {
    touched: PositionSet,
    /// The same positions, by first touch.
    positions: Vec<u32>,
    /// The settled values of those that are not new, in that order.
    old_values: Vec<V>,
}

impl<V> Journal<V> {
    #[inline]
    fn note(&mut self, position: usize, old: V) {
        if self.touched.insert(position) {
            self.positions.push(position as u32);
            self.old_values.push(old);
        }
    }

    /// Keeps a copy of a value that is about to be changed in place.
    #[inline]
    fn note_copy(&mut self, position: usize, value: &V)
    where
        V: Clone,
    {
        if !self.touched.contains(position) {
            self.note(position, value.clone());
        }
    }
}

impl<K, V, S> Workspace<K, V, S> {
    pub(crate) fn new(hasher: S) -> Self {
        Self {
            table: DenseTable::new(hasher),
            settled_len: 0,
            journal: Journal {
                touched: PositionSet::default(),
                positions: Vec::new(),
                old_values: Vec::new(),
            },
            removed: PositionSet::default(),
            removed_count: 0,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.table.entries().len() - self.removed_count
    }

    pub(crate) fn settled_len(&self) -> usize {
        self.settled_len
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
        for (position, old) in not_new.zip(&self.journal.old_values) {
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
        let value = self.table.value_mut(position);
        self.journal.note_copy(position, value);
        Some(value)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        let (journal, removed) = (&mut self.journal, &self.removed);
        let entries = self.table.iter_mut().enumerate();
        entries
            .filter(|(position, _)| !removed.contains(*position))
            .map(|(position, (key, value))| {
                journal.note_copy(position, value);
                (key, value)
            })
    }

    #[inline]
    pub(crate) fn insert(&mut self, key: K, value: V) -> bool {
        let Some(position) = self.table.position(&key) else {
            self.insert_new(key, value);
            return false;
        };
        self.write(position, value)
    }

    /// Takes a batch of keys through each step of a look-up in turn, so that each step's memory is
    /// prefetched by the one before.
    pub(crate) fn extend(&mut self, mut entries: impl Iterator<Item = (K, V)>) {
        const BATCH: usize = 128;
        let (mut batch, mut guesses) = (Vec::new(), [0; BATCH]);
        let mut is_there = [false; BATCH];
        loop {
            batch.extend(entries.by_ref().take(BATCH));
            let is_last = batch.len() < BATCH;
            self.table.guess_positions(&batch, &mut guesses);
            let held = self.table.entries();
            for ((is_there, &guess), (key, _)) in is_there.iter_mut().zip(&guesses).zip(&batch) {
                *is_there = held.get(guess).is_some_and(|it| it.0 == *key);
            }
            for (((key, value), &guess), &is_there) in batch.drain(..).zip(&guesses).zip(&is_there)
            {
                if is_there {
                    self.write(guess, value);
                } else {
                    self.insert(key, value);
                }
            }
            if is_last {
                return;
            }
        }
    }

    /// Sets the value at a position, and says whether its key was present.
    #[inline(always)]
    fn write(&mut self, position: usize, value: V) -> bool {
        let old = mem::replace(self.table.value_mut(position), value);
        self.journal.note(position, old);
        let was_removed = self.removed_count > 0 && self.removed.remove(position);
        if was_removed {
            self.removed_count -= 1;
        }
        !was_removed
    }

    /// Kept out of line: the shorter an update is, the more of their cache misses overlap.
    #[inline(never)]
    fn insert_new(&mut self, key: K, value: V) {
        let position = self.table.push(key, value);
        self.journal.touched.insert(position);
        self.journal.positions.push(position as u32);
    }

    pub(crate) fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        let position = self.position(key);
        position.inspect(|&at| self.remove_at(at)).is_some()
    }

    fn remove_at(&mut self, position: usize) {
        let (_, value) = &self.table.entries()[position];
        self.journal.note_copy(position, value);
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
