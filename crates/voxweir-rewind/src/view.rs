//! A subscriber's copy of the map.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{BuildHasher, Hash};

use hashbrown::HashMap;

use crate::{DefaultHashBuilder, TimePoint};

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
    pub(crate) entries: HashMap<K, V, S>,
    pub(crate) time: Option<TimePoint>,
}

impl<K, V, S> View<K, V, S> {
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

    /// The entries, in an order that differs between subscribers and between runs.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &V)> + Clone {
        self.entries.iter()
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> View<K, V, S> {
    /// A key's value.
    #[inline]
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.entries.get(key)
    }

    /// Whether a key is present.
    #[inline]
    pub fn contains_key<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.entries.contains_key(key)
    }

    #[inline]
    pub(crate) fn set(&mut self, key: &K, value: Option<&V>)
    where
        K: Clone,
        V: Clone,
    {
        let Some(value) = value else {
            self.entries.remove(key);
            return;
        };
        match self.entries.get_mut(key) {
            Some(present) => present.clone_from(value),
            None => drop(self.entries.insert(key.clone(), value.clone())),
        }
    }
}

impl<K: fmt::Debug, V: fmt::Debug, S> fmt::Debug for View<K, V, S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("View")
            .field("time", &self.time)
            .field("entries", &self.entries)
            .finish()
    }
}

#[cfg(feature = "serde")]
impl<K: serde::Serialize, V: serde::Serialize, S> serde::Serialize for View<K, V, S> {
    fn serialize<T: serde::Serializer>(&self, serializer: T) -> Result<T::Ok, T::Error> {
        serializer.collect_seq(self.iter())
    }
}
