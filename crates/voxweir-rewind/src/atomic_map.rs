//! A bounded map for data that belongs to no frame.

use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;

use indexmap::IndexMap;
use indexmap::map::Entry;

use crate::sync::{Mutex, lock};
use crate::{DefaultHashBuilder, FullError};

/// A bounded map that any threads share, for state of which only the newest matters: which keys
/// are down, or how far the mouse has moved.
///
/// Each call is atomic: it holds one lock throughout, so keep values small and closures short.
///
/// ```
/// let motion = voxweir_rewind::AtomicMap::<&str, i32>::new(8);
/// std::thread::scope(|scope| {
///     scope.spawn(|| motion.update("mouse x", |total| *total += 3).unwrap());
///     scope.spawn(|| motion.update("mouse x", |total| *total += 4).unwrap());
/// });
/// assert_eq!(motion.remove("mouse x"), Some(7));
/// ```
pub struct AtomicMap<K, V> {
    entries: Mutex<IndexMap<K, V, DefaultHashBuilder>>,
    capacity: usize,
}

impl<K, V> AtomicMap<K, V> {
    /// An empty map that holds `capacity` keys at most. It allocates as it fills.
    pub fn new(capacity: usize) -> Self {
        Self {
            entries: Mutex::new(IndexMap::default()),
            capacity,
        }
    }

    /// Moves every entry to the end of `out`, in an order that depends only on the calls made.
    pub fn drain_into(&self, out: &mut Vec<(K, V)>) {
        out.extend(lock(&self.entries).drain(..));
    }

    /// Copies every entry, as of one instant, to the end of `out`.
    pub fn copy_into(&self, out: &mut Vec<(K, V)>)
    where
        K: Clone,
        V: Clone,
    {
        out.extend(
            lock(&self.entries)
                .iter()
                .map(|(key, value)| (key.clone(), value.clone())),
        );
    }

    /// The number of keys just now.
    pub fn len(&self) -> usize {
        lock(&self.entries).len()
    }

    /// Whether there are no keys just now.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The most keys that it holds.
    pub fn capacity(&self) -> usize {
        self.capacity
    }
}

impl<K: Hash + Eq, V> AtomicMap<K, V> {
    /// Sets a key's value, and returns the one that it replaces.
    ///
    /// # Errors
    ///
    /// Gives both back if the key is new and the map is full.
    pub fn insert(&self, key: K, value: V) -> Result<Option<V>, FullError<(K, V)>> {
        let mut entries = lock(&self.entries);
        if entries.len() >= self.capacity && !entries.contains_key(&key) {
            return Err(FullError {
                refused: (key, value),
                capacity: self.capacity,
            });
        }
        Ok(entries.insert(key, value))
    }

    /// Changes a key's value in place, starting from the default if it is absent.
    ///
    /// `change` runs under the lock, and must not use this map. If it panics, the map stays usable.
    ///
    /// # Errors
    ///
    /// Gives the key back if it is new and the map is full.
    pub fn update<R>(&self, key: K, change: impl FnOnce(&mut V) -> R) -> Result<R, FullError<K>>
    where
        V: Default,
    {
        let mut entries = lock(&self.entries);
        let is_full = entries.len() >= self.capacity;
        match entries.entry(key) {
            Entry::Vacant(entry) if is_full => Err(FullError {
                refused: entry.into_key(),
                capacity: self.capacity,
            }),
            entry => Ok(change(entry.or_default())),
        }
    }

    /// A copy of a key's value.
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        lock(&self.entries).get(key).cloned()
    }

    /// Takes a key's value out.
    pub fn remove<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        lock(&self.entries).swap_remove(key)
    }
}

impl<K, V> fmt::Debug for AtomicMap<K, V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "AtomicMap({} of {})", self.len(), self.capacity)
    }
}
