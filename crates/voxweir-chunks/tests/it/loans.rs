//! Loans that go wrong.

use std::rc::Rc;

use voxweir_chunks::ChunkStore;

#[test]
fn a_loan_is_refused_by_a_store_that_lent_the_same_key() {
    let mut stores = [ChunkStore::<u8, u8>::new(), ChunkStore::new()];
    let [mut first, second] = stores.each_mut().map(|store| store.lend(0).unwrap());
    first.fill(7);
    let refused = stores[1].give_back(first).unwrap_err().into_inner();
    stores[0].give_back(refused).unwrap();
    assert_eq!(stores[1].give_back(second).unwrap(), None);
    assert_eq!(
        stores.each_ref().map(|store| store.get(&0)),
        [Some(&7), None]
    );
}

#[test]
fn loans_and_snapshots_outlive_the_store_and_nothing_leaks() {
    let payload = Rc::new(7);
    let mut store = ChunkStore::new();
    for key in 0..3 {
        store.insert(key, Rc::clone(&payload));
    }
    let (snapshot, loan) = (store.snapshot(&0).unwrap(), store.lend(1).unwrap());
    drop(store.lend(2).unwrap());
    drop(store);
    assert_eq!((**snapshot, **loan.get().unwrap()), (7, 7));
    drop((snapshot, loan));
    assert_eq!(Rc::strong_count(&payload), 1);
}

#[test]
fn errors_name_their_cause() {
    let mut store = ChunkStore::<u8, u8>::new();
    let loan = store.lend(0).unwrap();
    insta::assert_snapshot!(store.lend(0).unwrap_err(), @"the chunk is already out on an exclusive loan");
    store.remove(&0);
    insta::assert_snapshot!(store.give_back(loan).unwrap_err(), @"the loan is stale: its chunk was removed or replaced, or belongs to another store");
}
