//! What has been touched in a workspace since its changes were last settled.

use crate::Delta;
use crate::position_set::PositionSet;

pub(super) struct Journal<K, V> {
    pub(super) touched: PositionSet,
    /// The same positions, by first touch.
    pub(super) positions: Vec<u32>,
    /// The key and settled value of each of those that is not new, in that order. An entry whose
    /// new value is not known yet stands here as removed.
    pub(super) deltas: Vec<Delta<K, V>>,
    /// Whether every delta is an update with the value that its entry has now. Such a journal is
    /// a commit already, which saves going back to each entry.
    pub(super) is_final: bool,
}

impl<K, V> Journal<K, V> {
    pub(super) fn new() -> Self {
        Self {
            touched: PositionSet::default(),
            positions: Vec::new(),
            deltas: Vec::new(),
            is_final: true,
        }
    }

    /// Adds a position, and says whether this is its first touch.
    #[inline]
    pub(super) fn touch(&mut self, position: usize) -> bool {
        let is_first = self.touched.insert(position);
        if is_first {
            self.positions.push(position as u32);
        }
        is_first
    }
}

impl<K: Clone, V: Clone> Journal<K, V> {
    /// Sets the value that is `held` at a position.
    #[inline(always)]
    pub(super) fn write(&mut self, position: usize, key: &K, held: &mut V, value: V) {
        if self.is_final && !self.touched.contains(position) {
            let (key, new) = (key.clone(), value.clone());
            let old = std::mem::replace(held, value);
            self.touch(position);
            self.deltas.push(Delta::Updated { key, old, new });
        } else {
            self.write_provisionally(position, key, held, value);
        }
    }

    #[inline]
    fn write_provisionally(&mut self, position: usize, key: &K, held: &mut V, value: V) {
        self.is_final = false;
        if self.touched.contains(position) {
            *held = value;
        } else {
            let (key, old) = (key.clone(), std::mem::replace(held, value));
            self.touch(position);
            self.deltas.push(Delta::Removed { key, old });
        }
    }

    /// Keeps a copy of an entry that is about to be removed, or changed in place.
    #[inline]
    pub(super) fn keep(&mut self, position: usize, key: &K, value: &V) {
        self.is_final = false;
        if !self.touched.contains(position) {
            let (key, old) = (key.clone(), value.clone());
            self.touch(position);
            self.deltas.push(Delta::Removed { key, old });
        }
    }
}

/// The key and settled value in one of a journal's deltas.
pub(super) fn settled<K, V>(delta: Delta<K, V>) -> (K, V) {
    match delta {
        Delta::Updated { key, old, .. } | Delta::Removed { key, old } => (key, old),
        Delta::Inserted { .. } => unreachable!("a journal has no delta for a new entry"),
    }
}
