//! A bounded ring from one thread to another, in which neither waits.
//!
//! Both counters only grow, and wrap. The slots from `taken` up to `pushed` are initialised and
//! belong to the consumer. All others belong to the producer.

use std::mem::MaybeUninit;

use crossbeam_utils::CachePadded;

use crate::sync::{Arc, AtomicUsize, Ordering, UnsafeCell};

struct Ring<T> {
    /// A power of two of them, so that a counter still picks the right one after it wraps.
    slots: Box<[UnsafeCell<MaybeUninit<T>>]>,
    /// The producer stores it after writing a slot, and the consumer loads it.
    pushed: CachePadded<AtomicUsize>,
    /// The consumer stores it after reading slots, and the producer loads it.
    taken: CachePadded<AtomicUsize>,
}

// SAFETY: a slot belongs to one end at a time, and changes hands through a release store and an
// acquire load. Items are moved between the threads, never shared, so `Send` is enough.
unsafe impl<T: Send> Sync for Ring<T> {}

pub(crate) struct Producer<T> {
    ring: Arc<Ring<T>>,
    capacity: usize,
    pushed: usize,
    /// What `pushed` may reach, as last seen. This keeps a push off the consumer's cache line.
    limit: usize,
}

pub(crate) struct Consumer<T> {
    ring: Arc<Ring<T>>,
    taken: usize,
}

pub(crate) fn ring<T>(capacity: usize) -> (Producer<T>, Consumer<T>) {
    ring_counting_from(0, capacity)
}

fn ring_counting_from<T>(start: usize, capacity: usize) -> (Producer<T>, Consumer<T>) {
    let slot_count = capacity
        .checked_next_power_of_two()
        .expect("capacities are validated");
    let ring = Arc::new(Ring {
        slots: (0..slot_count)
            .map(|_| UnsafeCell::new(MaybeUninit::uninit()))
            .collect(),
        pushed: CachePadded::new(AtomicUsize::new(start)),
        taken: CachePadded::new(AtomicUsize::new(start)),
    });
    let producer = Producer {
        ring: ring.clone(),
        capacity,
        pushed: start,
        limit: start.wrapping_add(capacity),
    };
    (producer, Consumer { ring, taken: start })
}

impl<T> Ring<T> {
    #[inline]
    fn slot(&self, counter: usize) -> &UnsafeCell<MaybeUninit<T>> {
        &self.slots[counter & (self.slots.len() - 1)]
    }
}

impl<T> Producer<T> {
    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub(crate) fn has_room(&mut self) -> bool {
        if self.pushed == self.limit {
            self.limit = self
                .ring
                .taken
                .load(Ordering::Acquire)
                .wrapping_add(self.capacity);
        }
        self.pushed != self.limit
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) -> Result<(), T> {
        if !self.has_room() {
            return Err(item);
        }
        self.ring.slot(self.pushed).with_mut(|slot| {
            // SAFETY: there is room, so the consumer has finished with this slot, and it will not
            // look at it again before the store below.
            unsafe { slot.write(MaybeUninit::new(item)) }
        });
        self.pushed = self.pushed.wrapping_add(1);
        self.ring.pushed.store(self.pushed, Ordering::Release);
        Ok(())
    }
}

impl<T> Consumer<T> {
    pub(crate) fn len(&self) -> usize {
        self.ring
            .pushed
            .load(Ordering::Acquire)
            .wrapping_sub(self.taken)
    }

    /// Moves all that has been pushed to the end of `out`, and says how many items that was.
    pub(crate) fn drain_into(&mut self, out: &mut Vec<T>) -> usize {
        let count = self.len();
        if count == 0 {
            return 0;
        }
        // With the room reserved, nothing can unwind between reading a slot and counting it.
        out.reserve(count);
        let (ring, first) = (&*self.ring, self.taken);
        out.extend((0..count).map(|offset| {
            ring.slot(first.wrapping_add(offset)).with_mut(|slot| {
                // SAFETY: `len` acquired the producer's write of this slot, the producer leaves it
                // alone until the store below, and `taken` then moves past it, so it is read once.
                unsafe { slot.read().assume_init() }
            })
        }));
        self.taken = first.wrapping_add(count);
        ring.taken.store(self.taken, Ordering::Release);
        count
    }
}

impl<T> Drop for Ring<T> {
    fn drop(&mut self) {
        // Harmless if loaded again: both ends are gone.
        let taken = self.taken.load(Ordering::Relaxed);
        for offset in 0..self.pushed.load(Ordering::Relaxed).wrapping_sub(taken) {
            self.slot(taken.wrapping_add(offset)).with_mut(|slot| {
                // SAFETY: both ends are gone, and this slot was written and never read.
                unsafe { (*slot).assume_init_drop() }
            });
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::rc::Rc;

    use super::*;

    #[test]
    fn items_keep_their_order_and_are_dropped_once_while_the_counters_wrap() {
        let alive = Rc::new(());
        let (mut producer, mut consumer) = ring_counting_from(usize::MAX - 7, 3);
        let mut out = Vec::new();
        for round in 0..5 {
            consumer.drain_into(&mut out);
            let accepted =
                (0..9).filter(|index| producer.push((round * 3 + index, alive.clone())).is_ok());
            assert_eq!(accepted.count(), 3);
        }
        assert!(out.drain(..).map(|item| item.0).eq(0..12));
        assert_eq!((consumer.len(), Rc::strong_count(&alive)), (3, 4));
        drop((producer, consumer));
        assert_eq!(Rc::strong_count(&alive), 1);
    }
}
