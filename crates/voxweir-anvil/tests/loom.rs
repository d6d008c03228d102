//! Models of the tables that a world's loading threads share. They run the source file itself, with no files to read.

#![cfg(all(loom, feature = "loom"))]

#[path = "../src/shared.rs"]
mod shared;
#[expect(dead_code, reason = "no model counts the cores")]
#[path = "../src/sync.rs"]
mod sync;

use loom::sync::atomic::{AtomicU64, Ordering::Relaxed};
use loom::thread;

use crate::shared::{Cache, FirstSeen, Pool, Tally};
use crate::sync::Arc;

/// Runs two calls at once and then a check. Each call takes a turn on the spawned thread, because loom lets only
/// that one arrive while a lock is held.
fn race<T: Send + Sync + 'static>(
    start: fn() -> T,
    calls: [fn(&T) -> u64; 2],
    check: fn(&T, [u64; 2]),
) {
    for spawned in 0..2 {
        loom::model(move || {
            let shared = Arc::new(start());
            let other = shared.clone();
            let there = thread::spawn(move || calls[spawned](&other));
            let mut results = [calls[1 - spawned](&shared); 2];
            results[spawned] = there.join().unwrap();
            check(&shared, results);
        });
    }
}

#[test]
fn a_pool_lends_a_value_to_one_thread_and_loses_none() {
    let count: fn(&Pool<u64>) -> u64 = |pool| pool.with(|uses| std::mem::replace(uses, *uses + 1));
    race(Pool::new, [count; 2], |pool, _| {
        assert_eq!(pool.with(|first| *first + pool.with(|second| *second)), 2);
    });
}

#[test]
fn a_pool_makes_no_value_while_it_has_one_to_spare() {
    let start = || {
        let pool = Pool::new();
        pool.with(|first| pool.with(|second| (*first, *second) = (1, 1)));
        pool
    };
    race(start, [|pool| pool.with(|it| *it); 2], |_, found| {
        assert_eq!(found, [1, 1])
    });
}

#[test]
fn every_thread_gets_the_same_first_stamp() {
    race(
        FirstSeen::new,
        [|it| it.get(0, || 1), |it| it.get(0, || 2)],
        |stamps, seen| {
            assert_eq!(seen, [stamps.get(0, || unreachable!()); 2]);
        },
    );
}

type Counted = (Cache<u64>, AtomicU64);

fn cached((cache, made): &Counted, key: u64) -> u64 {
    cache
        .get(key, 1, || Ok::<_, ()>(made.fetch_add(1, Relaxed) + 1))
        .unwrap()
}

#[test]
fn two_threads_inflate_a_region_once() {
    let start = || (Cache::new(1), AtomicU64::new(0));
    race(start, [|it| cached(it, 0); 2], |_, values| {
        assert_eq!(values, [1, 1])
    });
}

#[test]
fn a_full_cache_keeps_one_of_two_regions() {
    let start = || (Cache::new(1), AtomicU64::new(0));
    race(
        start,
        [|it| cached(it, 0), |it| cached(it, 1)],
        |it, values| {
            assert_ne!(values[0], values[1]);
            assert_ne!([cached(it, 0), cached(it, 1)], values);
        },
    );
}

#[test]
fn one_thread_s_failure_is_not_another_s() {
    let fail = |(cache, _): &Counted| cache.get(0, 1, || Err(())).unwrap_or(0);
    let start = || (Cache::new(1), AtomicU64::new(0));
    race(start, [fail, |it| cached(it, 0)], |it, values| {
        assert_eq!([values[1], cached(it, 0)], [1, 1])
    });
}

fn add(tally: &Tally<u8, usize>, number: usize) -> u64 {
    tally.add(0, number, number);
    tally.count()
}

#[test]
fn damage_that_two_threads_meet_is_counted_once() {
    race(
        || Tally::new(4),
        [|it| add(it, 7); 2],
        |tally, counts| {
            assert_eq!((counts, tally.notes()), ([1, 1], vec![7]));
        },
    );
}

#[test]
fn a_stamp_has_the_damage_that_its_thread_has_met_while_another_meets_more() {
    let add_and_look = |tally: &Tally<u8, usize>| {
        add(tally, 70);
        u64::from(tally.numbers(0, 71).contains(&70))
    };
    race(
        || Tally::new(0),
        [add_and_look, |it| add(it, 3)],
        |tally, [is_found, _]| assert_eq!((is_found, tally.numbers(0, 71)), (1, vec![3, 70])),
    );
}

#[test]
fn a_reader_of_the_list_misses_nothing_that_was_there() {
    let start = || {
        let tally = Tally::new(2);
        add(&tally, 0);
        tally
    };
    let add_two = |it: &_| add(it, 1) + add(it, 2);
    race(
        start,
        [add_two, |it| it.notes().len() as u64],
        |tally, [_, listed]| {
            assert!(listed >= 1);
            assert_eq!((tally.count(), tally.notes()), (3, vec![0, 1]));
        },
    );
}
