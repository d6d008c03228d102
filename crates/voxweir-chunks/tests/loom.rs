//! Every interleaving of the store's owner with a thread that holds a snapshot or a loan.

#![cfg(all(loom, feature = "loom"))]

use std::sync::atomic::{AtomicBool, Ordering};

use loom::cell::Cell;
use loom::thread;
use voxweir_chunks::{ChunkStore, Removed, Snapshot};

/// Loom reports any two accesses to this payload that race.
struct Watched(Cell<u8>);

impl Clone for Watched {
    fn clone(&self) -> Self {
        Self(Cell::new(self.0.get()))
    }
}

/// Checks `scenario`, and that some interleavings make it return `true` and others `false`.
fn model_both_ways(scenario: fn(ChunkStore<u8, Watched>) -> bool) {
    let seen: &'static [AtomicBool; 2] = Box::leak(Box::default());
    loom::model(move || {
        let mut store = ChunkStore::new();
        store.insert(0, Watched(Cell::new(1)));
        seen[usize::from(scenario(store))].store(true, Ordering::Relaxed);
    });
    assert!(
        seen.iter().all(|seen| seen.load(Ordering::Relaxed)),
        "one side always won the race"
    );
}

fn read_elsewhere(store: &mut ChunkStore<u8, Watched>) -> thread::JoinHandle<()> {
    let snapshot = store.snapshot(&0).unwrap();
    thread::spawn(move || assert_eq!(snapshot.0.get(), 1))
}

#[test]
fn an_edit_races_the_last_snapshot_being_read_and_dropped() {
    model_both_ways(|mut store| {
        let reader = read_elsewhere(&mut store);
        let in_place = store.edit_in_place(&0).is_some();
        store.edit(&0).unwrap().0.set(2);
        reader.join().unwrap();
        assert_eq!(store.get(&0).unwrap().0.get(), 2);
        in_place
    });
}

#[test]
fn an_edit_of_a_chunk_that_came_shared_races_its_other_holder() {
    model_both_ways(|mut store| {
        let snapshot = Snapshot::detached(Watched(Cell::new(3)));
        let revision = store.insert_shared(0, snapshot.clone());
        assert!(snapshot.revision() < revision);
        let reader = thread::spawn(move || assert_eq!(snapshot.0.get(), 3));
        let in_place = store.edit_in_place(&0).is_some();
        assert_eq!(store.edit(&0).unwrap().0.replace(2), 3);
        reader.join().unwrap();
        in_place
    });
}

#[test]
fn a_removal_races_the_last_snapshot() {
    model_both_ways(|mut store| {
        let reader = read_elsewhere(&mut store);
        let removed = store.remove(&0).unwrap();
        match &removed {
            Removed::Owned(payload) => payload.0.set(2),
            Removed::Shared(snapshot) => assert_eq!(snapshot.0.get(), 1),
            Removed::Lent => panic!("nothing was lent"),
        }
        reader.join().unwrap();
        matches!(removed, Removed::Owned(_))
    });
}

#[test]
fn a_loan_edited_and_dropped_elsewhere_is_reclaimed_with_its_edit() {
    model_both_ways(|mut store| {
        let reader = read_elsewhere(&mut store);
        let mut loan = store.lend(0).unwrap();
        let borrower = thread::spawn(move || loan.edit().unwrap().0.set(2));
        let early = store.reclaim(&0);
        assert_eq!(
            store.get(&0).map(|payload| payload.0.get()),
            early.then_some(2)
        );
        borrower.join().unwrap();
        reader.join().unwrap();
        assert_ne!(store.reclaim(&0), early);
        assert_eq!(store.get(&0).unwrap().0.get(), 2);
        early
    });
}

#[test]
fn the_store_is_dropped_while_a_loan_is_being_dropped() {
    model_both_ways(|mut store| {
        let mut loan = store.lend(0).unwrap();
        let borrower = thread::spawn(move || loan.edit().unwrap().0.set(2));
        let lent_again = store
            .lend(0)
            .map(|loan| assert_eq!(loan.get().unwrap().0.get(), 2));
        drop(store);
        borrower.join().unwrap();
        lent_again.is_ok()
    });
}

#[test]
fn an_eviction_races_the_last_snapshot() {
    model_both_ways(|mut store| {
        let reader = read_elsewhere(&mut store);
        let (_, evicted) = store.evict(|_, it| it.0.get() == 1).next().unwrap();
        if let Removed::Owned(payload) = &evicted {
            payload.0.set(2);
        }
        reader.join().unwrap();
        matches!(evicted, Removed::Owned(_))
    });
}

#[test]
fn a_key_that_is_retained_or_replaced_races_the_drop_of_its_loan() {
    for is_replaced in [false, true] {
        loom::model(move || {
            let mut store = ChunkStore::new();
            let mut loan = store.lend(0).unwrap();
            let borrower = thread::spawn(move || loan.fill(Watched(Cell::new(1))));
            store.retain(|_, _| !is_replaced);
            if is_replaced {
                store.insert(0, Watched(Cell::new(2)));
            }
            borrower.join().unwrap();
            assert_ne!(store.reclaim(&0), is_replaced);
            assert_eq!(store.touch(&0).unwrap().0.get(), 1 + u8::from(is_replaced));
        });
    }
}

#[test]
fn a_store_that_has_moved_is_edited_while_its_first_thread_reads_a_snapshot() {
    model_both_ways(|mut store| {
        let snapshot = store.snapshot(&0).unwrap();
        let heir = thread::spawn(move || {
            let in_place = store.edit_in_place(&0).is_some();
            let mut loan = store.lend(0).unwrap();
            loan.edit().unwrap().0.set(2);
            store.give_back(loan).unwrap();
            (store, in_place)
        });
        assert_eq!(snapshot.clone().0.get(), 1);
        drop(snapshot);
        let (mut store, in_place) = heir.join().unwrap();
        assert_eq!(store.edit(&0).unwrap().0.get(), 2);
        in_place
    });
}
