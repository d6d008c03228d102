//! The atomic containers on one thread. The loom models cover several.

use std::panic::{AssertUnwindSafe, catch_unwind};

use voxweir_rewind::{AtomicMap, AtomicQueue};

#[test]
fn a_full_queue_gives_the_item_back_or_evicts_the_oldest() {
    let queue = AtomicQueue::new(2);
    assert_eq!((queue.push(1), queue.push_evicting(2)), (Ok(()), None));
    let refusal = queue.push(3).unwrap_err();
    insta::assert_snapshot!(refusal, @"the container is full, at its capacity of 2");
    assert_eq!(queue.push_evicting(refusal.into_inner()), Some(1));

    let mut drained = Vec::new();
    queue.drain_into(&mut drained);
    assert_eq!(
        (queue.push(4), queue.push(5), queue.pop()),
        (Ok(()), Ok(()), Some(4))
    );
    queue.drain_into(&mut drained);
    assert_eq!(drained, [2, 3, 5]);
    assert!(queue.is_empty());
    assert_eq!(AtomicQueue::new(0).push_evicting(1), Some(1));
}

#[test]
fn a_full_map_refuses_only_new_keys() {
    let map = AtomicMap::new(2);
    assert_eq!(
        (map.insert('a', 1), map.update('b', |value| *value += 2)),
        (Ok(None), Ok(()))
    );
    assert_eq!(map.insert('c', 3).unwrap_err().into_inner(), ('c', 3));
    assert_eq!(map.update('c', |_| ()).unwrap_err().into_inner(), 'c');
    assert_eq!(
        (map.insert('a', 4), map.update('b', |value| *value)),
        (Ok(Some(1)), Ok(2))
    );

    let mut entries = Vec::new();
    map.copy_into(&mut entries);
    assert_eq!(
        (map.remove(&'a'), map.get(&'a'), map.get(&'b')),
        (Some(4), None, Some(2))
    );
    map.drain_into(&mut entries);
    assert_eq!(entries, [('a', 4), ('b', 2), ('b', 2)]);
    assert!(map.is_empty());
}

#[test]
fn a_map_survives_a_panic_in_an_update() {
    let map = AtomicMap::new(2);
    map.insert('a', 1).unwrap();
    catch_unwind(AssertUnwindSafe(|| map.update('a', |_| panic!("no")))).unwrap_err();
    assert_eq!(map.get(&'a'), Some(1));
}
