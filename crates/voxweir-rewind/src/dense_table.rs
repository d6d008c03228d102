//! A hash map whose entries also have positions, from zero up, with no gaps.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;

use crate::prefetch::prefetch;

/// Like an `IndexMap`, but with 32-bit positions and no stored hashes. Updating scattered keys is
/// bound by cache misses, and this has a third less memory to miss in.
pub(crate) struct DenseTable<K, V, S> {
    entries: Vec<(K, V)>,
    positions: HashTable<u32>,
    hasher: S,
}

impl<K, V, S> DenseTable<K, V, S> {
    pub(crate) fn new(hasher: S) -> Self {
        Self {
            entries: Vec::new(),
            positions: HashTable::new(),
            hasher,
        }
    }

    pub(crate) fn hasher(&self) -> &S {
        &self.hasher
    }

    pub(crate) fn entries(&self) -> &[(K, V)] {
        &self.entries
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = (&K, &mut V)> {
        self.entries.iter_mut().map(|(key, value)| (&*key, value))
    }

    pub(crate) fn value_mut(&mut self, position: usize) -> &mut V {
        &mut self.entries[position].1
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> DenseTable<K, V, S> {
    #[inline]
    pub(crate) fn position<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        let matches = |&position: &u32| self.entries[position as usize].0.borrow() == key;
        self.positions
            .find(self.hasher.hash_one(key), matches)
            .map(|&position| position as usize)
    }

    /// Writes where each key most likely is, if it is present, and prefetches those entries.
    #[inline]
    pub(crate) fn guess_positions<T>(&self, keyed: &[(K, T)], guesses: &mut [usize]) {
        for (guess, (key, _)) in guesses.iter_mut().zip(keyed) {
            let hash = self.hasher.hash_one(key);
            *guess = self
                .positions
                .find_bucket_index(hash, |_| true)
                .unwrap_or(0);
            prefetch(self.positions.get_bucket(*guess));
        }
        for guess in &mut guesses[..keyed.len()] {
            *guess = self
                .positions
                .get_bucket(*guess)
                .map_or(0, |&at| at as usize);
            prefetch(self.entries.get(*guess));
        }
    }

    /// Adds a key that is absent, at the end.
    pub(crate) fn push(&mut self, key: K, value: V) -> usize {
        let Self {
            entries,
            positions,
            hasher,
        } = self;
        let position = u32::try_from(entries.len()).expect("a map holds 2^32 keys at most");
        let rehash = |&other: &u32| hasher.hash_one(&entries[other as usize].0);
        positions.insert_unique(hasher.hash_one(&key), position, rehash);
        entries.push((key, value));
        position as usize
    }

    pub(crate) fn swap(&mut self, first: usize, second: usize) {
        if first == second {
            return;
        }
        let buckets = [first, second].map(|position| {
            let hash = self.hasher.hash_one(&self.entries[position].0);
            self.positions
                .find_bucket_index(hash, |&at| at as usize == position)
        });
        for (bucket, position) in buckets.into_iter().zip([second, first]) {
            if let Some(moved) = bucket.and_then(|bucket| self.positions.get_bucket_mut(bucket)) {
                *moved = position as u32;
            }
        }
        self.entries.swap(first, second);
    }

    /// Removes an entry, and moves the last one into its place.
    pub(crate) fn swap_remove(&mut self, position: usize) {
        let last = self.entries.len() - 1;
        let [removed_hash, last_hash] =
            [position, last].map(|at| self.hasher.hash_one(&self.entries[at].0));
        if let Ok(entry) = self
            .positions
            .find_entry(removed_hash, |&at| at as usize == position)
        {
            entry.remove();
        }
        if let Some(moved) = self
            .positions
            .find_mut(last_hash, |&at| at as usize == last)
        {
            *moved = position as u32;
        }
        self.entries.swap_remove(position);
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        let Self {
            entries,
            positions,
            hasher,
        } = self;
        positions.reserve(additional, |&other| {
            hasher.hash_one(&entries[other as usize].0)
        });
        entries.reserve(additional);
    }
}
