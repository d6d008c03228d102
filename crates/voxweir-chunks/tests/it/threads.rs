//! Which threads may do what.

use std::thread;

use voxweir_chunks::ChunkStore;

type Store = ChunkStore<u8, u8>;

fn owned_by_this_thread() -> Store {
    let mut store = Store::new();
    store.insert(0, 1);
    store
}

#[test]
fn every_change_from_another_thread_panics_in_debug_builds_only() {
    let changes: [fn(&mut Store); 8] = [
        |store| _ = store.insert(0, 2),
        |store| _ = store.edit(&0),
        |store| _ = store.edit_in_place(&0),
        |store| _ = store.snapshot(&0),
        |store| _ = store.remove(&0),
        |store| _ = store.lend(0),
        |store| _ = store.reclaim(&0),
        |store| _ = store.give_back(Store::new().lend(0).unwrap()),
    ];
    for change in changes {
        let mut store = owned_by_this_thread();
        let result = thread::spawn(move || change(&mut store)).join();
        let message = result
            .err()
            .map(|payload| *payload.downcast::<&str>().unwrap());
        let expected = "this chunk store belongs to another thread; call `hand_over` to move it";
        assert_eq!(message, cfg!(debug_assertions).then_some(expected));
    }
}

#[test]
fn a_store_can_be_handed_over_and_back_and_read_from_anywhere() {
    let mut store = owned_by_this_thread();
    thread::scope(|scope| assert_eq!(scope.spawn(|| store.get(&0)).join().unwrap(), Some(&1)));
    store.hand_over();
    thread::scope(|scope| {
        scope
            .spawn(|| *store.edit(&0).unwrap() += 1)
            .join()
            .unwrap()
    });
    store.hand_over();
    *store.edit(&0).unwrap() += 1;
    assert_eq!(store.get(&0), Some(&3));
}
