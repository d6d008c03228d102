//! A hash table made for lookups that succeed.
//!
//! Entries lie side by side, and a sparse array of small buckets, probed linearly, points into them.
//! Most keys are in the first bucket tried, so a lookup is two loads and one comparison. A Swiss table
//! must match a group of tags first, and spreads the same entries over more of the cache.

use std::hash::{BuildHasher, Hash};

use foldhash::fast::RandomState;

use crate::recency::Recency;

/// It is past the end of any `entries`, so one bounds check also finds a vacant bucket.
const VACANT: u32 = u32::MAX;
const MAX_KEYS: usize = 1 << 30;
const FEWEST_BUCKETS_PER_KEY: usize = 3;

pub(crate) struct Table<K, V> {
    /// Indices of entries. There is a power of two of them, and always a vacant one.
    buckets: Box<[u32]>,
    entries: Vec<(K, V)>,
    /// By entry. With these, growing and removing run no user code, which could panic half way.
    hashes: Vec<u32>,
    hasher: RandomState,
    recency: Recency,
}

impl<K, V> Table<K, V> {
    pub(crate) fn new() -> Self {
        Self {
            buckets: Box::new([VACANT]),
            entries: Vec::new(),
            hashes: Vec::new(),
            hasher: RandomState::default(),
            recency: Recency::new(),
        }
    }

    #[inline]
    pub(crate) fn entries(&self) -> &[(K, V)] {
        &self.entries
    }

    pub(crate) fn recency(&self) -> &Recency {
        &self.recency
    }

    /// The value at `index`, which becomes the most recently used.
    #[inline]
    pub(crate) fn value_mut(&mut self, index: usize) -> &mut V {
        self.recency.touch(index);
        &mut self.entries[index].1
    }

    /// Brings a hash, or a step from a bucket, round to a bucket.
    #[inline]
    fn wrap(&self, position: usize) -> usize {
        position & (self.buckets.len() - 1)
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        let keys = self.entries.len().saturating_add(additional);
        assert!(keys <= MAX_KEYS, "a chunk store holds 2^30 keys at most");
        self.entries.reserve(additional);
        self.hashes.reserve(additional);
        self.recency.reserve(additional);
        let buckets = keys * FEWEST_BUCKETS_PER_KEY;
        if buckets > self.buckets.len() {
            self.buckets = vec![VACANT; buckets.next_power_of_two()].into();
            (0..self.hashes.len()).for_each(|index| self.place(index));
        }
    }

    /// The first bucket that holds `content`, among those tried for the entry at `index`.
    fn probe(&self, index: usize, content: u32) -> usize {
        let mut bucket = self.wrap(self.hashes[index] as usize);
        while self.buckets[bucket] != content {
            bucket = self.wrap(bucket + 1);
        }
        bucket
    }

    fn place(&mut self, index: usize) {
        self.buckets[self.probe(index, VACANT)] = index as u32;
    }

    /// Removes an entry. The last one takes its index.
    pub(crate) fn remove(&mut self, index: usize) -> (K, V) {
        let mut bucket = self.probe(index, index as u32);
        self.buckets[bucket] = VACANT;
        // The entries after the gap may have been pushed past it, and would not be found there.
        loop {
            bucket = self.wrap(bucket + 1);
            match std::mem::replace(&mut self.buckets[bucket], VACANT) {
                VACANT => break,
                follower => self.place(follower as usize),
            }
        }
        let last = self.entries.len() - 1;
        if index != last {
            self.buckets[self.probe(last, last as u32)] = index as u32;
        }
        self.hashes.swap_remove(index);
        self.recency.swap_remove(index);
        self.entries.swap_remove(index)
    }
}

impl<K: Eq + Hash, V> Table<K, V> {
    #[inline]
    fn hash(&self, key: &K) -> u32 {
        self.hasher.hash_one(key) as u32
    }

    /// The index and the value of `key`.
    #[inline]
    pub(crate) fn find(&self, key: &K) -> Option<(usize, &V)> {
        let mut position = self.hash(key) as usize;
        loop {
            let index = self.buckets[self.wrap(position)] as usize;
            let (candidate, value) = self.entries.get(index)?;
            if candidate == key {
                return Some((index, value));
            }
            position = position.wrapping_add(1);
        }
    }

    #[inline]
    pub(crate) fn get(&self, key: &K) -> Option<&V> {
        Some(self.find(key)?.1)
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        Some(self.value_mut(self.find(key)?.0))
    }

    /// The value of `key`, which is `vacant` if the key is new.
    pub(crate) fn get_or_insert(&mut self, key: K, vacant: V) -> &mut V {
        if let Some((index, _)) = self.find(&key) {
            return self.value_mut(index);
        }
        let (index, hash) = (self.entries.len(), self.hash(&key));
        self.reserve(1);
        self.entries.push((key, vacant));
        self.hashes.push(hash);
        self.recency.push();
        self.place(index);
        self.value_mut(index)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::hash::Hasher;

    use super::*;

    /// Each hash is shared by eight keys, so that probes are long.
    #[derive(PartialEq, Eq)]
    struct Colliding(u32);

    impl Hash for Colliding {
        fn hash<H: Hasher>(&self, state: &mut H) {
            state.write_u32(self.0 / 8);
        }
    }

    #[test]
    fn it_agrees_with_a_tree_while_it_grows_and_empties() {
        let (mut table, mut model) = (Table::new(), BTreeMap::new());
        let mut random = 1_u64;
        for step in 0..40_000 {
            random = random.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1);
            let key = (random >> 32) as u32 % 600;
            let found = table.find(&Colliding(key)).map(|(index, &it)| (index, it));
            assert_eq!(found.map(|it| it.1), model.get(&key).copied());
            let inserts_in_eight = [7, 4, 0, 5][step / 10_000];
            if random >> 61 < inserts_in_eight {
                *table.get_or_insert(Colliding(key), 0) = step;
                model.insert(key, step);
            } else {
                let removed = found.map(|(index, _)| table.remove(index).1);
                assert_eq!(removed, model.remove(&key));
            }
            assert_eq!(table.entries().len(), model.len());
        }
    }

    #[test]
    #[should_panic = "a chunk store holds 2^30 keys at most"]
    fn room_for_too_many_keys_is_refused() {
        Table::<u8, u8>::new().reserve(usize::MAX);
    }
}
