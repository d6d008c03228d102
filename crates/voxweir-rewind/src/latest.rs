//! A pointer that one thread replaces and any thread reads, and neither waits.

use crate::sync::{Arc, AtomicUsize, Ordering, RwLock, spin_loop};

/// The reading end.
///
/// The value sits in one of a chain of slots, whose locks are only ever *tried*. The writer fills a
/// slot that is neither current nor held, and lengthens the chain if there is none. A reader holds
/// one slot at most, so the chain is at most two longer than the number of readers. A reader tries
/// again only when the writer has moved on, so it never depends on a thread that is suspended.
pub(crate) struct Latest<T> {
    /// Which slot is current. The writer stores it, and readers load it.
    ///
    /// Relaxed throughout: the slot's lock orders the value, and a reader checks this again while
    /// it holds that lock.
    current: AtomicUsize,
    first: Arc<Slot<T>>,
}

struct Slot<T> {
    /// The writer fills it just before it becomes current, and empties it afterwards.
    value: RwLock<Option<Arc<T>>>,
    /// The writer sets it once, before any reader has cause to follow it.
    next: RwLock<Option<Arc<Slot<T>>>>,
}

/// The writing end.
pub(crate) struct LatestWriter<T> {
    shared: Arc<Latest<T>>,
    slots: Vec<Arc<Slot<T>>>,
    current: usize,
}

impl<T> Slot<T> {
    fn holding(value: Arc<T>) -> Arc<Self> {
        Arc::new(Self {
            value: RwLock::new(Some(value)),
            next: RwLock::new(None),
        })
    }
}

impl<T> Latest<T> {
    pub(crate) fn load(&self) -> Arc<T> {
        loop {
            if let Some(value) = self.try_load() {
                return value;
            }
            spin_loop();
        }
    }

    fn try_load(&self) -> Option<Arc<T>> {
        let index = self.current.load(Ordering::Relaxed);
        let mut later: Option<Arc<Slot<T>>> = None;
        for _ in 0..index {
            let next = later
                .as_ref()
                .unwrap_or(&self.first)
                .next
                .try_read()
                .ok()?
                .clone()?;
            later = Some(next);
        }
        let value = later
            .as_ref()
            .unwrap_or(&self.first)
            .value
            .try_read()
            .ok()?;
        // Otherwise this could be a value that is not current yet, and a later load would go back.
        let still_current = self.current.load(Ordering::Relaxed) == index;
        if still_current { value.clone() } else { None }
    }
}

impl<T> LatestWriter<T> {
    pub(crate) fn new(value: T) -> Self {
        let first = Slot::holding(Arc::new(value));
        let slots = vec![first.clone()];
        let shared = Arc::new(Latest {
            current: AtomicUsize::new(0),
            first,
        });
        Self {
            shared,
            slots,
            current: 0,
        }
    }

    pub(crate) fn reader(&self) -> &Arc<Latest<T>> {
        &self.shared
    }

    pub(crate) fn store(&mut self, value: T) {
        let value = Arc::new(value);
        let filled = self
            .spare_slots()
            .find(|&index| self.try_replace(index, || Some(value.clone())));
        self.current = filled.unwrap_or_else(|| self.add_slot(value));
        self.shared.current.store(self.current, Ordering::Relaxed);
        // A slot that a reader holds just now is emptied by the next store instead.
        for index in self.spare_slots() {
            self.try_replace(index, || None);
        }
    }

    fn spare_slots(&self) -> impl Iterator<Item = usize> {
        (0..self.slots.len()).filter(|&index| index != self.current)
    }

    fn try_replace(&self, index: usize, value: impl FnOnce() -> Option<Arc<T>>) -> bool {
        let guard = self.slots[index].value.try_write();
        // The old value is dropped after the guard, so that its destructor cannot poison the lock.
        let old = guard.map(|mut guard| std::mem::replace(&mut *guard, value()));
        old.is_ok()
    }

    fn add_slot(&mut self, value: Arc<T>) -> usize {
        let slot = Slot::holding(value);
        let index = self.slots.len();
        let link = self.slots[index - 1].next.write();
        *link.unwrap_or_else(|poisoned| poisoned.into_inner()) = Some(slot.clone());
        self.slots.push(slot);
        index
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn readers_suspended_in_every_slot_do_not_stop_the_writer() {
        let mut writer = LatestWriter::new(0);
        writer.store(1);
        let held = writer.slots.clone();
        let guards: Vec<_> = held.iter().map(|slot| slot.value.read().unwrap()).collect();
        for value in 2..50 {
            writer.store(value);
            assert_eq!(*writer.reader().load(), value);
        }
        assert_eq!(writer.slots.len(), guards.len() + 2);

        drop(guards);
        writer.store(50);
        let filled = writer
            .slots
            .iter()
            .filter(|slot| slot.value.read().unwrap().is_some());
        assert_eq!(filled.count(), 1);
    }

    #[test]
    fn a_writer_suspended_in_a_store_does_not_stop_a_reader() {
        let mut writer = LatestWriter::new(0);
        writer.store(1);
        let _guard = writer.slots[1 - writer.current].value.write().unwrap();
        assert_eq!(*writer.reader().load(), 1);
    }
}
