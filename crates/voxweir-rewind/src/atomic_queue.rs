//! A bounded queue for data that belongs to no frame.

use std::collections::VecDeque;
use std::{fmt, mem};

use crate::FullError;
use crate::sync::{Mutex, lock};

/// A bounded first-in, first-out queue that any threads share, for events such as key presses.
///
/// Each call is atomic: it holds a lock while it moves items, and runs none of the user's code
/// under it. No call waits for room or for items.
///
/// ```
/// let clicks = voxweir_rewind::AtomicQueue::new(256);
/// std::thread::scope(|scope| {
///     scope.spawn(|| clicks.push([10, 20]).unwrap());
/// });
///
/// let mut this_frame = Vec::new();
/// clicks.drain_into(&mut this_frame);
/// assert_eq!(this_frame, [[10, 20]]);
/// ```
pub struct AtomicQueue<T> {
    items: Mutex<VecDeque<T>>,
    capacity: usize,
}

impl<T> AtomicQueue<T> {
    /// An empty queue that holds `capacity` items at most. It allocates as it fills.
    pub fn new(capacity: usize) -> Self {
        Self {
            items: Mutex::new(VecDeque::new()),
            capacity,
        }
    }

    /// Adds an item at the back.
    ///
    /// # Errors
    ///
    /// Gives the item back if the queue is full.
    pub fn push(&self, item: T) -> Result<(), FullError<T>> {
        let mut items = lock(&self.items);
        if items.len() >= self.capacity {
            return Err(FullError {
                refused: item,
                capacity: self.capacity,
            });
        }
        items.push_back(item);
        Ok(())
    }

    /// Adds an item at the back, and returns the oldest if that had to make room.
    pub fn push_evicting(&self, item: T) -> Option<T> {
        let mut items = lock(&self.items);
        items.push_back(item);
        if items.len() > self.capacity {
            items.pop_front()
        } else {
            None
        }
    }

    /// Takes the oldest item.
    pub fn pop(&self) -> Option<T> {
        lock(&self.items).pop_front()
    }

    /// Moves every item, oldest first, to the end of `out`. An empty `out` just trades buffers.
    pub fn drain_into(&self, out: &mut Vec<T>) {
        if out.is_empty() {
            let taken = mem::replace(&mut *lock(&self.items), mem::take(out).into());
            *out = taken.into();
        } else {
            out.extend(lock(&self.items).drain(..));
        }
    }

    /// The number of items just now.
    pub fn len(&self) -> usize {
        lock(&self.items).len()
    }

    /// Whether there are no items just now.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The most items that it holds.
    pub fn capacity(&self) -> usize {
        self.capacity
    }
}

impl<T> fmt::Debug for AtomicQueue<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "AtomicQueue({} of {})",
            self.len(),
            self.capacity
        )
    }
}
