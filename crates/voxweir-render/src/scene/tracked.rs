//! Tables that the device keeps a copy of.

use std::ops::Deref;

use crate::tables::mapped;

/// A table that notes which of its items change.
pub(crate) struct Tracked<T> {
    items: Vec<T>,
    /// Whoever copies the table takes these. An index may repeat.
    pub(crate) changed: Vec<u32>,
}

impl<T> Tracked<T> {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self {
            items: mapped(capacity),
            changed: Vec::new(),
        }
    }

    /// The index is at most one past the last.
    #[inline]
    pub(super) fn set(&mut self, index: usize, item: T) {
        match self.items.get_mut(index) {
            Some(slot) => *slot = item,
            None => self.items.push(item),
        }
        self.changed.push(index as u32);
    }
}

impl<T> Deref for Tracked<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}
