//! Removing chunks: by key, by a test, or by how long ago they were used.

use std::hash::Hash;

use crate::payload::Payload;
use crate::{ChunkStore, Snapshot};

/// What was under a key that has been removed.
#[derive(Debug)]
pub enum Removed<T> {
    /// The payload, which nothing else could reach.
    Owned(T),
    /// The payload, which other snapshots still share.
    Shared(Snapshot<T>),
    /// Nothing: the key was lent, and that loan is now stale.
    Lent,
}

impl<K: Eq + Hash, T> ChunkStore<K, T> {
    /// Removes the key. Snapshots stay valid, and a loan of the key becomes stale.
    #[track_caller]
    pub fn remove(&mut self, key: &K) -> Option<Removed<T>> {
        self.owner.assert_current_thread();
        Some(self.remove_at(self.slots.find(key)?.0).1)
    }

    /// Removes every key for which `keep` returns `false`, as [`remove`](Self::remove) would.
    ///
    /// `keep` sees each key once, in no particular order, with its chunk, or with `None` if it is lent.
    ///
    /// ```
    /// let mut store = voxweir_chunks::ChunkStore::new();
    /// (-5..=5_i32).for_each(|x| _ = store.insert(x, "tile"));
    /// store.retain(|x, _| x.abs() <= 1);
    /// assert_eq!(store.len(), 3);
    /// ```
    #[track_caller]
    pub fn retain(&mut self, mut keep: impl FnMut(&K, Option<&T>) -> bool) {
        self.owner.assert_current_thread();
        // From the back, so that the entry which fills a gap has already been seen.
        for index in (0..self.len()).rev() {
            let (key, slot) = &self.slots.entries()[index];
            if !keep(key, slot.get()) {
                self.slots.remove(index);
            }
        }
    }

    /// Removes and yields the chunks that `may_go` accepts, [least recently used](Self::touch) first.
    ///
    /// A chunk goes only when the iterator reaches it, so take as many as you need room for. Each
    /// step takes constant time for each chunk that it looks at. A key that is lent is never evicted.
    ///
    /// ```
    /// let mut store = voxweir_chunks::ChunkStore::new();
    /// for (key, state) in [(1, "saved"), (2, "unsaved"), (3, "saved"), (4, "saved")] {
    ///     store.insert(key, state);
    /// }
    /// store.touch(&1);
    ///
    /// let excess = store.len().saturating_sub(2);
    /// let evicted = store.evict(|_, &state| state == "saved").take(excess);
    /// assert!(evicted.map(|(key, _)| key).eq([3, 4]));
    /// ```
    #[track_caller]
    #[must_use = "a chunk is evicted only when the iterator reaches it"]
    pub fn evict(
        &mut self,
        mut may_go: impl FnMut(&K, &T) -> bool,
    ) -> impl Iterator<Item = (K, Removed<T>)> {
        self.owner.assert_current_thread();
        let mut next = self.slots.recency().oldest();
        std::iter::from_fn(move || {
            loop {
                let index = next?;
                next = self.slots.recency().next_newer(index);
                let (key, slot) = &self.slots.entries()[index];
                if slot.get().is_some_and(|chunk| may_go(key, chunk)) {
                    // The last entry is about to take this one's index.
                    if next == Some(self.len() - 1) {
                        next = Some(index);
                    }
                    return Some(self.remove_at(index));
                }
            }
        })
    }

    fn remove_at(&mut self, index: usize) -> (K, Removed<T>) {
        let (key, mut payload) = self.slots.remove(index);
        payload.own_if_unshared();
        let removed = match payload {
            Payload::Owned(_, payload) => Removed::Owned(payload),
            Payload::Shared(revision, payload) => Removed::Shared(Snapshot::new(payload, revision)),
            Payload::Absent(_) => Removed::Lent,
        };
        (key, removed)
    }
}
