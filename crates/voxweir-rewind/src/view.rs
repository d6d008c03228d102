//! A subscriber's copy of the map.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;

use crate::commit::Commit;
use crate::prefetch::prefetch;
use crate::{DefaultHashBuilder, Delta, TimePoint};

/// The map as of one time point. It changes only when its subscriber pulls, and the borrow checker
/// keeps a pull from happening while it is in use:
///
/// ```compile_fail,E0499
/// # let mut publisher = voxweir_rewind::Publisher::<u8, u8>::new();
/// # publisher.commit(0.into()).unwrap();
/// # let mut subscriber = publisher.subscribe();
/// let view = subscriber.pull_latest().unwrap().view();
/// subscriber.pull_latest().unwrap();
/// view.get(&1);
/// ```
///
/// ```
/// # let mut publisher = voxweir_rewind::Publisher::<u8, u8>::new();
/// # publisher.commit(0.into()).unwrap();
/// # let mut subscriber = publisher.subscribe();
/// let view = subscriber.pull_latest().unwrap().view();
/// view.get(&1);
/// subscriber.pull_latest().unwrap();
/// ```
///
/// With the `serde` feature, it serialises as a sequence of `(key, value)` pairs.
#[derive(Clone)]
pub struct View<K, V, S = DefaultHashBuilder> {
    entries: HashTable<(K, V)>,
    pub(crate) hasher: S,
    pub(crate) time: Option<TimePoint>,
}

impl<K, V, S> View<K, V, S> {
    pub(crate) fn new(hasher: S) -> Self {
        Self {
            entries: HashTable::new(),
            hasher,
            time: None,
        }
    }

    /// The time point that this shows, or `None` before the first pull.
    pub fn time(&self) -> Option<TimePoint> {
        self.time
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entries, in an order that differs between subscribers and between runs. Code that
    /// must repeat exactly sorts them, or iterates over the [`Publisher`](crate::Publisher).
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &V)> + Clone {
        self.entries.iter().map(|(key, value)| (key, value))
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> View<K, V, S> {
    /// A key's value.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        let matches = |entry: &(K, V)| entry.0.borrow() == key;
        Some(&self.entries.find(self.hasher.hash_one(key), matches)?.1)
    }

    /// Whether a key is present.
    #[inline]
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.get(key).is_some()
    }
}

impl<K: Hash + Eq + Clone, V: Clone, S: BuildHasher> View<K, V, S> {
    /// Removes every entry, and makes room for `capacity`.
    pub(crate) fn reset(&mut self, capacity: usize) {
        self.entries.clear();
        let rehash = |entry: &(K, V)| self.hasher.hash_one(&entry.0);
        self.entries.reserve(capacity, rehash);
    }

    /// Sets or removes a key's value, and returns the bucket that it is in now.
    #[inline]
    pub(crate) fn set(&mut self, key: &K, value: Option<&V>) -> Option<usize> {
        let hash = self.hasher.hash_one(key);
        match (self.entries.find_entry(hash, |held| held.0 == *key), value) {
            (Ok(mut held), Some(value)) => {
                held.get_mut().1.clone_from(value);
                Some(held.bucket_index())
            }
            (Ok(held), None) => {
                held.remove();
                None
            }
            (Err(_), Some(value)) => {
                let entry = (key.clone(), value.clone());
                let rehash = |entry: &(K, V)| self.hasher.hash_one(&entry.0);
                let inserted = self.entries.insert_unique(hash, entry, rehash);
                Some(inserted.bucket_index())
            }
            (Err(_), None) => None,
        }
    }

    /// Plays one commit forwards. `hints` has, for each of the publisher's positions, the bucket
    /// where its entry was last seen. A right hint saves a look-up, and a wrong one is mended.
    pub(crate) fn apply(&mut self, commit: &Commit<K, V>, hints: &mut Vec<u32>) {
        const BATCH: usize = 128;
        let (mut buckets, mut is_there) = ([0; BATCH], [false; BATCH]);
        for (positions, deltas) in commit
            .positions
            .chunks(BATCH)
            .zip(commit.deltas.chunks(BATCH))
        {
            // Each read has a short loop of its own, and the loop before prefetches for it.
            for &position in positions {
                prefetch(hints.get(position as usize));
            }
            for (bucket, &position) in buckets.iter_mut().zip(positions) {
                *bucket = hints.get(position as usize).copied().unwrap_or(0);
                prefetch(self.entries.get_bucket(*bucket as usize));
            }
            for ((is_there, &bucket), delta) in is_there.iter_mut().zip(&buckets).zip(deltas) {
                let held = self.entries.get_bucket(bucket as usize);
                *is_there = held.is_some_and(|held| held.0 == *delta.key());
            }
            // Inserting or removing may move other entries, so those come once the hints are used.
            let mut is_done = true;
            for ((is_there, &bucket), delta) in is_there.iter_mut().zip(&buckets).zip(deltas) {
                if let Delta::Updated { new, .. } = delta
                    && *is_there
                    && let Some(held) = self.entries.get_bucket_mut(bucket as usize)
                {
                    held.1.clone_from(new);
                } else {
                    (*is_there, is_done) = (false, false);
                }
            }
            if !is_done {
                for at in (0..deltas.len()).filter(|&at| !is_there[at]) {
                    self.apply_by_key(positions[at] as usize, &deltas[at], hints);
                }
            }
        }
    }

    fn apply_by_key(&mut self, position: usize, delta: &Delta<K, V>, hints: &mut Vec<u32>) {
        if let Some(bucket) = self.set(delta.key(), delta.new_value()) {
            if position >= hints.len() {
                hints.resize(position + 1, 0);
            }
            hints[position] = bucket as u32;
        }
    }
}

impl<K: fmt::Debug, V: fmt::Debug, S> fmt::Debug for View<K, V, S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("View")
            .field("time", &self.time)
            .field(
                "entries",
                &fmt::from_fn(|f| f.debug_map().entries(self.iter()).finish()),
            )
            .finish()
    }
}

#[cfg(feature = "serde")]
impl<K: serde::Serialize, V: serde::Serialize, S> serde::Serialize for View<K, V, S> {
    fn serialize<T: serde::Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        serializer.collect_seq(self.iter())
    }
}
