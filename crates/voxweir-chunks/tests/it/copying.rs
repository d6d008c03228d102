//! When a payload is copied, and when it is not.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use voxweir_chunks::{ChunkStore, Ownership, Removed};

/// Counts its copies.
struct Counted<'a>(u8, &'a Cell<usize>);

impl Clone for Counted<'_> {
    fn clone(&self) -> Self {
        self.1.set(self.1.get() + 1);
        Self(self.0, self.1)
    }
}

fn store_of<T>(payload: T) -> ChunkStore<u8, T> {
    let mut store = ChunkStore::new();
    store.insert(0, payload);
    store
}

#[test]
fn only_the_first_edit_under_a_snapshot_copies() {
    let copies = Cell::new(0);
    let mut store = store_of(Counted(1, &copies));
    let snapshots = [
        store.snapshot(&0).unwrap(),
        store.snapshot(&0).unwrap().clone(),
    ];
    assert_eq!(copies.get(), 0);
    store.edit(&0).unwrap().0 = 2;
    store.edit(&0).unwrap().0 = 3;
    assert_eq!(copies.get(), 1);
    assert_eq!(snapshots.map(|snapshot| snapshot.0), [1, 1]);
}

#[test]
fn an_edit_after_the_last_snapshot_is_gone_takes_the_payload_back() {
    let copies = Cell::new(0);
    let mut store = store_of(Counted(1, &copies));
    drop(store.snapshot(&0));
    assert_eq!(store.ownership(&0), Some(Ownership::Shared));
    store.edit(&0).unwrap().0 = 2;
    assert_eq!(
        (store.ownership(&0), copies.get()),
        (Some(Ownership::Owned), 0)
    );
}

#[test]
fn lending_a_shared_chunk_leaves_the_copy_to_the_borrower() {
    let copies = Cell::new(0);
    let mut store = store_of(Counted(1, &copies));
    let snapshot = store.snapshot(&0).unwrap();
    let mut loan = store.lend(0).unwrap();
    assert_eq!(copies.get(), 0);
    loan.edit().unwrap().0 = 2;
    store.give_back(loan).unwrap();
    assert_eq!(
        (snapshot.0, store.get(&0).unwrap().0, copies.get()),
        (1, 2, 1)
    );
}

#[test]
fn a_payload_that_cannot_be_cloned_is_edited_once_its_snapshots_are_gone() {
    struct Unique(u8);
    let mut store = store_of(Unique(1));
    let snapshot = store.snapshot(&0).unwrap();
    assert!(store.edit_in_place(&0).is_none());
    assert_eq!(store.revision(&0), Some(snapshot.revision()));
    drop(snapshot);
    store.edit_in_place(&0).unwrap().0 = 2;
    assert!(matches!(store.remove(&0), Some(Removed::Owned(Unique(2)))));
}

#[test]
fn a_copy_that_panics_loses_nothing() {
    struct Brittle(u8);
    impl Clone for Brittle {
        fn clone(&self) -> Self {
            panic!("out of memory")
        }
    }
    let mut store = store_of(Brittle(1));
    let snapshot = store.snapshot(&0).unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| store.edit(&0).is_some())).is_err());
    assert_eq!(store.get(&0).unwrap().0, 1);
    assert_eq!(store.revision(&0), Some(snapshot.revision()));
}
