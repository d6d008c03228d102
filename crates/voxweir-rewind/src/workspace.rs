//! The publisher's own copy of the map, which remembers what was touched.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::mem;

use crate::Delta;
use crate::dense_table::DenseTable;

/// A dense table, so that the snapshot log can go round it by position.
///
/// Positions change only when changes are settled. Until then a removed key keeps its place.
pub(crate) struct Workspace<K, V, S> {
    slots: DenseTable<K, Slot<V>, S>,
    /// The position and settled value of each slot that is not `Settled`, by first touch.
    touched: Vec<(usize, Option<V>)>,
    len: usize,
}

enum Slot<V> {
    Settled(V),
    Written(V),
    Removed,
}

/// The outcome of settling a workspace.
pub(crate) struct Changes<K, V> {
    pub(crate) deltas: Vec<Delta<K, V>>,
    /// The positions into which an entry moved, to fill the gap left by a removal.
    pub(crate) refilled: Vec<usize>,
}

impl<V> Slot<V> {
    fn value(&self) -> Option<&V> {
        match self {
            Self::Settled(value) | Self::Written(value) => Some(value),
            Self::Removed => None,
        }
    }

    fn take(&mut self) -> Option<V> {
        match mem::replace(self, Self::Removed) {
            Self::Settled(value) | Self::Written(value) => Some(value),
            Self::Removed => None,
        }
    }
}

impl<K, V, S> Workspace<K, V, S> {
    pub(crate) fn new(hasher: S) -> Self {
        Self {
            slots: DenseTable::new(hasher),
            touched: Vec::new(),
            len: 0,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn hasher(&self) -> &S {
        self.slots.hasher()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.slots
            .entries()
            .iter()
            .filter_map(|(key, slot)| Some((key, slot.value()?)))
    }

    pub(crate) fn entry_at(&self, position: usize) -> Option<(&K, &V)> {
        let (key, slot) = self.slots.entries().get(position)?;
        Some((key, slot.value()?))
    }

    /// Replaces a slot's contents, and says whether its key was present.
    #[inline]
    fn replace(&mut self, position: usize, slot: Slot<V>) -> bool {
        let is_present = slot.value().is_some();
        let was_present = match mem::replace(self.slots.value_mut(position), slot) {
            Slot::Settled(value) => {
                self.touched.push((position, Some(value)));
                true
            }
            Slot::Written(_) => true,
            Slot::Removed => false,
        };
        if is_present != was_present {
            self.len = self.len + usize::from(is_present) - usize::from(was_present);
        }
        was_present
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&K, &V) -> bool) {
        for position in 0..self.slots.entries().len() {
            if self
                .entry_at(position)
                .is_some_and(|(key, value)| !keep(key, value))
            {
                self.replace(position, Slot::Removed);
            }
        }
    }
}

impl<K: Hash + Eq, V, S: BuildHasher> Workspace<K, V, S> {
    pub(crate) fn reserve(&mut self, additional: usize) {
        self.slots.reserve(additional);
    }

    /// Puts back what was there when changes were last settled.
    pub(crate) fn discard_changes(&mut self) {
        // New keys are at the end, in the order of their first touch.
        while let Some((position, settled)) = self.touched.pop() {
            match settled {
                Some(value) => *self.slots.value_mut(position) = Slot::Settled(value),
                None => self.slots.swap_remove(position),
            }
        }
        self.len = self.slots.entries().len();
    }

    pub(crate) fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.slots.entries()[self.slots.position(key)?].1.value()
    }

    pub(crate) fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
        V: Clone,
    {
        let position = self.slots.position(key)?;
        if let Slot::Settled(value) = &self.slots.entries()[position].1 {
            self.replace(position, Slot::Written(value.clone()));
        }
        match self.slots.value_mut(position) {
            Slot::Written(value) => Some(value),
            Slot::Settled(_) | Slot::Removed => None,
        }
    }

    #[inline]
    pub(crate) fn insert(&mut self, key: K, value: V) -> bool {
        match self.slots.position(&key) {
            Some(position) => self.replace(position, Slot::Written(value)),
            None => {
                self.insert_new(key, value);
                false
            }
        }
    }

    /// Kept out of line: the shorter an update is, the more of their cache misses overlap.
    #[inline(never)]
    fn insert_new(&mut self, key: K, value: V) {
        let position = self.slots.push(key, Slot::Written(value));
        self.touched.push((position, None));
        self.len += 1;
    }

    pub(crate) fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> bool
    where
        K: Borrow<Q>,
    {
        self.slots
            .position(key)
            .is_some_and(|position| self.replace(position, Slot::Removed))
    }
}

impl<K: Hash + Eq + Clone, V: Clone, S: BuildHasher> Workspace<K, V, S> {
    /// Turns what was touched into net effects, and closes the gaps that removals left.
    pub(crate) fn settle(&mut self) -> Changes<K, V> {
        let mut deltas = Vec::with_capacity(self.touched.len());
        let mut gaps = Vec::new();
        for (position, old) in self.touched.drain(..) {
            let slot = self.slots.value_mut(position);
            let new = slot.take();
            match &new {
                Some(value) => *slot = Slot::Settled(value.clone()),
                None => gaps.push(position),
            }
            let key = self.slots.entries()[position].0.clone();
            if let Some(delta) = Delta::between(key, old, new) {
                deltas.push(delta);
            }
        }
        deltas.shrink_to_fit();
        // From the back, so that what fills a gap is never itself a gap.
        gaps.sort_unstable();
        for &position in gaps.iter().rev() {
            self.slots.swap_remove(position);
        }
        gaps.retain(|&position| position < self.len);
        Changes {
            deltas,
            refilled: gaps,
        }
    }
}
