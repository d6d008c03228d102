//! A hash map whose entries also have positions, from zero up, with no gaps.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};

use crate::intrinsics::prefetch;
use crate::position_index::PositionIndex;

/// Like an `IndexMap`, but with 32-bit positions, no stored hashes, and one cache miss fewer in a
/// look-up.
pub(crate) struct DenseTable<K, V, S> {
    entries: Vec<(K, V)>,
    positions: PositionIndex,
    hasher: S,
}

impl<K, V, S> DenseTable<K, V, S> {
    pub(crate) fn new(hasher: S) -> Self {
        Self {
            entries: Vec::new(),
            positions: PositionIndex::with_capacity(0),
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

    #[inline]
    pub(crate) fn get_mut(&mut self, position: usize) -> Option<(&K, &mut V)> {
        let (key, value) = self.entries.get_mut(position)?;
        Some((key, value))
    }

    #[inline]
    pub(crate) fn entry_mut(&mut self, position: usize) -> (&K, &mut V) {
        self.get_mut(position).expect("the position is in use")
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> DenseTable<K, V, S> {
    #[inline]
    pub(crate) fn position<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<usize>
    where
        K: Borrow<Q>,
    {
        let matches = |position: usize| self.entries[position].0.borrow() == key;
        self.positions.find(self.hasher.hash_one(key), matches)
    }

    /// The first step of a look-up that never waits for memory. Returns the key's hash.
    #[inline(always)]
    pub(crate) fn prefetch_index(&self, key: &K) -> u64 {
        let hash = self.hasher.hash_one(key);
        self.positions.prefetch(hash);
        hash
    }

    /// The second step. Writes where each key most likely is, if it is present.
    #[inline]
    pub(crate) fn prefetch_entries(
        &self,
        hashes: impl Iterator<Item = u64>,
        guesses: &mut [usize],
    ) {
        for (guess, hash) in guesses.iter_mut().zip(hashes) {
            *guess = self.positions.guess(hash);
            prefetch(self.entries.as_ptr().wrapping_add(*guess));
        }
    }

    fn hash_at(&self, position: usize) -> u64 {
        self.hasher.hash_one(&self.entries[position].0)
    }

    /// Adds a key that is absent, at the end.
    pub(crate) fn push(&mut self, key: K, value: V) -> usize {
        let position = self.entries.len();
        assert!(
            u32::try_from(position).is_ok(),
            "a map holds 2^32 keys at most"
        );
        self.reserve(1);
        self.positions.insert(self.hasher.hash_one(&key), position);
        self.entries.push((key, value));
        position
    }

    pub(crate) fn swap(&mut self, first: usize, second: usize) {
        if first == second {
            return;
        }
        let [first_hash, second_hash] = [first, second].map(|at| self.hash_at(at));
        self.positions.remove(first_hash, first);
        self.positions.remove(second_hash, second);
        self.positions.insert(first_hash, second);
        self.positions.insert(second_hash, first);
        self.entries.swap(first, second);
    }

    /// Removes an entry, and moves the last one into its place.
    pub(crate) fn swap_remove(&mut self, position: usize) {
        let last = self.entries.len() - 1;
        let [removed_hash, last_hash] = [position, last].map(|at| self.hash_at(at));
        self.positions.remove(removed_hash, position);
        if position != last {
            self.positions.remove(last_hash, last);
            self.positions.insert(last_hash, position);
        }
        self.entries.swap_remove(position);
    }

    #[inline]
    pub(crate) fn reserve(&mut self, additional: usize) {
        self.entries.reserve(additional);
        let needed = self.entries.len() + additional;
        if needed > self.positions.capacity() {
            self.grow_index(needed);
        }
    }

    #[cold]
    fn grow_index(&mut self, capacity: usize) {
        let mut grown = PositionIndex::with_capacity(capacity);
        for position in 0..self.entries.len() {
            grown.insert(self.hash_at(position), position);
        }
        self.positions = grown;
    }
}
