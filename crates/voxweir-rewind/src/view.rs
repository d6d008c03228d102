//! A subscriber's copy of the map.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};

use hashbrown::HashTable;

use crate::commit::Commit;
use crate::intrinsics::prefetch;
use crate::prefetch::{BATCH, Buckets};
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
        let positions = &commit.positions[..];
        let mut buckets = [0; BATCH];
        let mut later = positions.chunks(BATCH).skip(1);
        for (positions, deltas) in positions.chunks(BATCH).zip(commit.deltas.chunks(BATCH)) {
            let hint = |position: u32| hints.get(position as usize).map_or(0, |&it| it as usize);
            let table = Buckets::around(&self.entries, hint(positions[0]));
            for (bucket, &position) in buckets.iter_mut().zip(positions) {
                *bucket = hint(position);
                table.prefetch(*bucket);
            }
            for &position in later.next().unwrap_or_default() {
                prefetch(hints.as_ptr().wrapping_add(position as usize));
            }
            for ((&bucket, delta), &position) in buckets.iter().zip(deltas).zip(positions) {
                if let Delta::Updated { key, new, .. } = delta
                    && let Some(held) = self.entries.get_bucket_mut(bucket)
                    && held.0 == *key
                {
                    held.1.clone_from(new);
                } else {
                    self.apply_by_key(position as usize, delta, hints);
                }
            }
        }
    }

    #[inline(never)]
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
