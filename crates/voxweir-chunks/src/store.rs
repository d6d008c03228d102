//! The table of chunks: reading, editing and sharing.

use std::fmt;
use std::hash::Hash;

use crate::loan::Receipt;
use crate::owner::Owner;
use crate::payload::Payload;
use crate::revision::RevisionCounter;
use crate::table::Table;
use crate::{Revision, Snapshot};

/// A chunk's ownership flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ownership {
    /// Only the store can reach the payload.
    Owned,
    /// A [`Snapshot`] was taken since the last edit, and may still be out.
    Shared,
    /// The key is out on a [`Loan`](crate::Loan).
    Lent,
}

/// A chunk, or the receipt for its loan.
pub(crate) type Slot<T> = Payload<T, Receipt<T>>;

/// Chunks by key, each with an [`Ownership`] flag and a [`Revision`].
///
/// The order of iteration depends only on the calls that were made, so it repeats from run to run.
///
/// Every change needs `&mut self`, so the store can move between threads, as a task's state or an
/// ECS resource does. Any thread may read.
///
/// # Panics
///
/// It holds 2³⁰ keys at most, and panics if asked to hold or reserve more.
pub struct ChunkStore<K, T> {
    pub(crate) slots: Table<K, Slot<T>>,
    pub(crate) revisions: RevisionCounter,
    pub(crate) owner: Owner,
}

impl<K, T> Default for ChunkStore<K, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, T> ChunkStore<K, T> {
    /// An empty store.
    pub fn new() -> Self {
        Self {
            slots: Table::new(),
            revisions: RevisionCounter::default(),
            owner: Owner::default(),
        }
    }

    /// In debug builds, makes a change from any other thread panic, until [`hand_over`](Self::hand_over).
    ///
    /// It is for a program whose design leaves the store to its main thread, and wants that checked.
    pub fn pin_to_current_thread(&mut self) {
        self.owner = Owner::current_thread();
    }

    /// Ends a [pin](Self::pin_to_current_thread), so that any thread may change the store. Any
    /// thread may call it.
    pub fn hand_over(&mut self) {
        self.owner = Owner::default();
    }

    /// The number of keys, lent ones included.
    pub fn len(&self) -> usize {
        self.slots.entries().len()
    }

    /// Whether there are no keys, lent or otherwise.
    pub fn is_empty(&self) -> bool {
        self.slots.entries().is_empty()
    }

    /// Every key, lent ones included, in no particular order.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &K> {
        self.slots.entries().iter().map(|(key, _)| key)
    }

    /// Every chunk that is not lent, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &T)> {
        self.slots
            .entries()
            .iter()
            .filter_map(|(key, slot)| Some((key, slot.get()?)))
    }
}

impl<K: Eq + Hash, T> ChunkStore<K, T> {
    /// Makes room for `additional` more keys, so that the table does not grow in the middle of a frame.
    pub fn reserve(&mut self, additional: usize) {
        self.slots.reserve(additional);
    }

    /// The chunk, unless it is vacant or lent. Takes no lock and no atomic.
    #[inline]
    pub fn get(&self, key: &K) -> Option<&T> {
        self.slots.get(key)?.get()
    }

    /// Like [`get`](Self::get), but counts as a use of the key, which puts off its [eviction](Self::evict).
    ///
    /// So does every call that inserts, edits, snapshots or lends a key, or ends its loan. Calls
    /// through `&self` write nothing, and do not count.
    #[inline]
    #[track_caller]
    pub fn touch(&mut self, key: &K) -> Option<&T> {
        self.owner.assert_current_thread();
        self.slots.get_mut(key)?.get()
    }

    /// Whether the key has a payload or is lent.
    pub fn contains_key(&self, key: &K) -> bool {
        self.slots.find(key).is_some()
    }

    /// The chunk's flag, unless it is vacant.
    pub fn ownership(&self, key: &K) -> Option<Ownership> {
        Some(match self.slots.get(key)? {
            Payload::Owned(..) => Ownership::Owned,
            Payload::Shared(..) => Ownership::Shared,
            Payload::Absent(_) => Ownership::Lent,
        })
    }

    /// The chunk's current revision, unless it is vacant or lent.
    pub fn revision(&self, key: &K) -> Option<Revision> {
        self.slots.get(key)?.revision()
    }

    /// Sets the chunk, dropping any earlier payload. A loan of the key becomes stale.
    #[track_caller]
    pub fn insert(&mut self, key: K, payload: T) -> Revision {
        self.owner.assert_current_thread();
        let revision = self.revisions.advance();
        *self.slots.get_or_insert(key, Payload::EMPTY) = Payload::Owned(revision, payload);
        revision
    }

    /// As [`insert`](Self::insert), but the chunk is shared with the snapshot's clones, and is not
    /// copied until it is edited. The snapshot may be [detached](Snapshot::detached), or another store's.
    #[track_caller]
    pub fn insert_shared(&mut self, key: K, snapshot: Snapshot<T>) -> Revision {
        self.owner.assert_current_thread();
        let revision = self.revisions.advance();
        *self.slots.get_or_insert(key, Payload::EMPTY) =
            Payload::Shared(revision, snapshot.into_payload());
        revision
    }

    /// The chunk, to change, unless it is vacant or lent. It gets a new revision and becomes owned.
    ///
    /// An owned chunk takes no lock and no atomic. A shared one is copied if a snapshot is still out.
    #[inline]
    #[track_caller]
    pub fn edit(&mut self, key: &K) -> Option<&mut T>
    where
        T: Clone,
    {
        self.owner.assert_current_thread();
        self.slots.get_mut(key)?.edit(self.revisions.advance())
    }

    /// Like [`edit`](Self::edit), but returns `None` and leaves the chunk as it is where that would copy.
    #[inline]
    #[track_caller]
    pub fn edit_in_place(&mut self, key: &K) -> Option<&mut T> {
        self.owner.assert_current_thread();
        self.slots
            .get_mut(key)?
            .edit_in_place(self.revisions.advance())
    }

    /// Shares the chunk as it is now, unless it is vacant or lent. Nothing is copied.
    ///
    /// It costs a lookup and a reference count, and the first one after an edit also allocates.
    #[inline]
    #[track_caller]
    pub fn snapshot(&mut self, key: &K) -> Option<Snapshot<T>> {
        self.owner.assert_current_thread();
        self.slots.get_mut(key)?.snapshot()
    }
}

impl<K, T> fmt::Debug for ChunkStore<K, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("ChunkStore")
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
