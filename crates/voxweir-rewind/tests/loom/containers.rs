//! The atomic queue and map.

use loom::sync::Arc;
use loom::thread;
use voxweir_rewind::{AtomicMap, AtomicQueue};

use crate::check;

/// A call on a container, and what it returned, as text.
type Call<T> = fn(&T) -> String;

macro_rules! call {
    ($container:ident => $result:expr) => {
        |$container| format!("{:?}", $result)
    };
}

/// Races every pair of calls. What both return, and what `contents` then finds, must be what
/// making them one after the other gives, in one order or the other.
fn check_each_call_is_atomic<T: Send + Sync + 'static>(
    make: fn() -> T,
    calls: &[Call<T>],
    contents: Call<T>,
) {
    for (index, &first) in calls.iter().enumerate() {
        for &second in &calls[index..] {
            check(3, move || {
                let [forward, backward] = [make(), make()];
                let in_order = [first(&forward), second(&forward), contents(&forward)];
                let mut reversed = [second(&backward), first(&backward), contents(&backward)];
                reversed.swap(0, 1);

                let shared = Arc::new(make());
                let threads = [first, second].map(|call| {
                    let shared = shared.clone();
                    thread::spawn(move || call(&shared))
                });
                let [first, second] = threads.map(|thread| thread.join().unwrap());
                let raced = [first, second, contents(&shared)];
                assert!(raced == in_order || raced == reversed, "{raced:?}");
            });
        }
    }
}

fn filled<T>(mut out: Vec<T>, fill: impl FnOnce(&mut Vec<T>)) -> Vec<T> {
    fill(&mut out);
    out
}

#[test]
fn each_call_on_the_queue_is_atomic() {
    let drain: Call<AtomicQueue<u8>> = call!(queue => filled(vec![], |out| queue.drain_into(out)));
    let calls: [Call<AtomicQueue<u8>>; 7] = [
        call!(queue => queue.push(2)),
        call!(queue => queue.push_evicting(3)),
        call!(queue => queue.pop()),
        drain,
        call!(queue => filled(vec![0], |out| queue.drain_into(out))),
        call!(queue => queue.len()),
        call!(queue => queue.is_empty()),
    ];
    fn with_one_item<const CAPACITY: usize>() -> AtomicQueue<u8> {
        let queue = AtomicQueue::new(CAPACITY);
        queue.push(1).unwrap();
        queue
    }
    check_each_call_is_atomic(with_one_item::<1>, &calls, drain);
    check_each_call_is_atomic(with_one_item::<2>, &calls, drain);
}

#[test]
fn each_call_on_the_map_is_atomic() {
    let drain: Call<AtomicMap<u8, u8>> = call!(map => filled(vec![], |out| map.drain_into(out)));
    let calls: [Call<AtomicMap<u8, u8>>; 10] = [
        call!(map => map.insert(0, 2)),
        call!(map => map.insert(1, 3)),
        call!(map => map.update(0, |value| *value += 4)),
        call!(map => map.update(2, |value| *value += 5)),
        call!(map => map.get(&0)),
        call!(map => map.remove(&0)),
        drain,
        call!(map => filled(vec![], |out| map.copy_into(out))),
        call!(map => map.len()),
        call!(map => map.is_empty()),
    ];
    let with_room_for_one_more = || {
        let map = AtomicMap::new(2);
        map.insert(0, 1).unwrap();
        map
    };
    check_each_call_is_atomic(with_room_for_one_more, &calls, drain);
}

#[test]
fn the_queue_delivers_or_returns_each_item_once_and_in_order() {
    check(3, || {
        let queue = Arc::new(AtomicQueue::new(2));
        let pushers = [vec![1, 2], vec![3]].map(|items| {
            let queue = queue.clone();
            thread::spawn(move || {
                items
                    .into_iter()
                    .filter_map(|item| Some(queue.push(item).err()?.into_inner()))
                    .collect::<Vec<_>>()
            })
        });
        let mut items = Vec::from_iter(queue.pop());
        let refused = pushers.map(|pusher| pusher.join().unwrap());
        assert!(queue.len() <= 2);
        queue.drain_into(&mut items);
        assert!(items.iter().filter(|&&item| item != 3).is_sorted());
        items.extend(refused.concat());
        items.sort_unstable();
        assert_eq!(items, [1, 2, 3]);
    });
}

#[test]
fn the_map_loses_no_update_to_another_or_to_a_drain() {
    check(3, || {
        let map = Arc::new(AtomicMap::<u8, u32>::new(1));
        let adders = [1, 2].map(|amount| {
            let map = map.clone();
            thread::spawn(move || map.update(0, |total| *total += amount).unwrap())
        });
        let mut drained = Vec::new();
        map.drain_into(&mut drained);
        for adder in adders {
            adder.join().unwrap();
        }
        map.drain_into(&mut drained);
        assert_eq!(drained.iter().map(|entry| entry.1).sum::<u32>(), 3);
    });
}
