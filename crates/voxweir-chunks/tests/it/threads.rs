//! Which threads may do what.

use std::thread;

use voxweir_chunks::ChunkStore;

type Store = ChunkStore<u8, u8>;

const CHANGES: [fn(&mut Store); 11] = [
    |store| _ = store.insert(0, 2),
    |store| _ = store.edit(&0),
    |store| _ = store.edit_in_place(&0),
    |store| _ = store.snapshot(&0),
    |store| _ = store.touch(&0),
    |store| _ = store.remove(&0),
    |store| store.retain(|_, _| false),
    |store| _ = store.evict(|_, _| true).next(),
    |store| _ = store.lend(0),
    |store| _ = store.reclaim(&0),
    |store| _ = store.give_back(Store::new().lend(0).unwrap()),
];

fn filled_on_this_thread() -> Store {
    let mut store = Store::new();
    store.insert(0, 1);
    store
}

#[test]
fn a_store_takes_every_change_on_whichever_thread_has_it() {
    for change in CHANGES {
        let (mut stayed, mut moved) = (filled_on_this_thread(), filled_on_this_thread());
        change(&mut stayed);
        thread::scope(|scope| _ = scope.spawn(|| change(&mut moved)));
        assert_eq!(moved.ownership(&0), stayed.ownership(&0));
        assert_eq!(moved.edit(&0), stayed.edit(&0));
    }
}

#[test]
fn every_change_to_a_store_pinned_elsewhere_panics_in_debug_builds_only() {
    for change in CHANGES {
        let mut store = filled_on_this_thread();
        store.pin_to_current_thread();
        let result = thread::spawn(move || change(&mut store)).join();
        let message = result
            .err()
            .map(|payload| *payload.downcast::<&str>().unwrap());
        let expected = "this chunk store is pinned to another thread; call `hand_over` to move it";
        assert_eq!(message, cfg!(debug_assertions).then_some(expected));
    }
}

#[test]
fn a_pinned_store_can_be_read_from_anywhere_and_handed_over() {
    let mut store = filled_on_this_thread();
    store.pin_to_current_thread();
    *store.edit(&0).unwrap() += 1;
    thread::scope(|scope| assert_eq!(scope.spawn(|| store.get(&0)).join().unwrap(), Some(&2)));
    store.hand_over();
    thread::scope(|scope| _ = scope.spawn(|| *store.edit(&0).unwrap() += 1));
    assert_eq!(store.get(&0), Some(&3));
}
