//! One behaviour of the map at a time.

use std::hash::{BuildHasherDefault, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use insta::assert_snapshot;
use voxweir_rewind::{Delta, HistoryOptions, Publisher, SnapshotReason, Update};

use crate::{at, sorted};

/// A map whose key 0 holds the time point, committed at each of `1..=last`.
fn counting(max_commits: usize, last: u64) -> Publisher<u8, u64> {
    let mut publisher =
        Publisher::with_options(HistoryOptions::new().with_max_commits(max_commits));
    for time in 1..=last {
        publisher.insert(0, time);
        publisher.commit(at(time)).unwrap();
    }
    publisher
}

#[test]
fn a_commit_holds_net_effects_in_the_order_of_first_touch() {
    let mut publisher = Publisher::new();
    let mut subscriber = publisher.subscribe();
    publisher.extend([('a', 1), ('b', 1)]);
    publisher.commit(at(0)).unwrap();
    subscriber.pull(at(0)).unwrap();

    publisher.insert('x', 1);
    publisher.remove(&'x');
    assert_eq!(publisher.commit(at(1)), Ok(0));
    assert_eq!(publisher.history_commits(), 1);
    assert_eq!(
        subscriber.pull(at(1)).unwrap().update(),
        Update::Deltas(&[])
    );

    publisher.extend([('c', 1), ('b', 2), ('c', 2)]);
    publisher.remove(&'b');
    publisher.remove(&'a');
    publisher.insert('a', 3);
    publisher.commit(at(2)).unwrap();
    let expected = [
        Delta::Inserted { key: 'c', new: 2 },
        Delta::Removed { key: 'b', old: 1 },
        Delta::Updated {
            key: 'a',
            old: 1,
            new: 3,
        },
    ];
    assert_eq!(
        subscriber.pull(at(2)).unwrap().update(),
        Update::Deltas(&expected)
    );
}

/// Gives every key one hash, so that each guess at a key's place is as wrong as can be.
#[derive(Default)]
struct Colliding;

impl Hasher for Colliding {
    fn write(&mut self, _: &[u8]) {}

    fn finish(&self) -> u64 {
        7
    }
}

#[test]
fn extending_is_inserting_one_by_one_whatever_repeats_or_collides() {
    let mut extended = Publisher::<u64, u64, BuildHasherDefault<Colliding>>::default();
    let (mut inserted, mut subscriber) = (Publisher::new(), extended.subscribe());
    for frame in 0..6 {
        extended.retain(|key, _| key % 5 != frame);
        inserted.retain(|key, _| key % 5 != frame);
        let entries = (0..100 + 78 * frame).map(|at| (at * at % (61 + 40 * frame), at));
        extended.extend(entries.clone());
        entries.for_each(|(key, value)| _ = inserted.insert(key, value));
        assert_eq!(extended.commit(at(frame)), inserted.commit(at(frame)));
        assert!(extended.iter().eq(inserted.iter()));
        let view = subscriber.pull_latest().unwrap().view();
        assert_eq!(view.len(), inserted.len());
        assert!(
            inserted
                .iter()
                .all(|(key, value)| view.get(key) == Some(value))
        );
    }
}

#[test]
fn errors_name_their_cause_and_lose_nothing() {
    let error = counting(2, 0).subscribe().pull_latest().unwrap_err();
    assert_snapshot!(error, @"time point 0 is not committed yet: there are no commits");

    let mut publisher = counting(2, 9);
    let mut subscriber = publisher.subscribe();
    publisher.insert(1, 1);
    assert_snapshot!(publisher.commit(at(9)).unwrap_err(), @"cannot commit at time point 9, as the workspace is already at 9; check out an earlier point to rewrite it");
    assert_snapshot!(publisher.checkout(at(6)).unwrap_err(), @"time point 6 has left the history, which now starts at 7");
    assert_snapshot!(subscriber.pull(at(10)).unwrap_err(), @"time point 10 is not committed yet: the latest is 9");
    assert_eq!(publisher.commit(at(10)), Ok(1));

    assert!(!subscriber.is_closed());
    drop(publisher);
    assert!(subscriber.is_closed());
    assert_snapshot!(subscriber.pull(at(11)).unwrap_err(), @"time point 11 will never be committed, as the publisher is gone: the latest is 10");
    assert_eq!(
        sorted(subscriber.pull(at(10)).unwrap().view()),
        [(0, 9), (1, 1)].into()
    );
}

#[test]
fn the_nearest_point_is_clamped_to_the_history() {
    let mut subscriber = counting(2, 9).subscribe().subscribe();
    for (asked, given) in [(0, 7), (8, 8), (u64::MAX, 9)] {
        let pull = subscriber.pull_nearest(at(asked)).unwrap();
        assert_eq!(
            (pull.time(), pull.view().get(&0)),
            (at(given), Some(&given))
        );
    }
}

#[test]
fn a_commit_over_the_byte_limit_arrives_as_a_snapshot() {
    let options = HistoryOptions::new()
        .with_max_bytes(1000)
        .with_heap_size(|_, &claimed| claimed);
    let mut publisher = Publisher::with_options(options);
    let mut subscriber = publisher.subscribe();
    publisher.extend([(1, usize::MAX), (2, usize::MAX)]);
    publisher.commit(at(u64::MAX)).unwrap();
    assert_eq!(publisher.history_bytes(), 0);
    let pull = subscriber.pull_latest().unwrap();
    assert_eq!(pull.update(), Update::Snapshot(SnapshotReason::FellBehind));
    assert_eq!(pull.view().len(), 2);
    assert_eq!(
        subscriber.pull_latest().unwrap().update(),
        Update::Deltas(&[])
    );
}

#[test]
fn a_checkout_is_private_and_a_rewind_is_not() {
    let mut publisher = counting(8, 5);
    let mut subscriber = publisher.subscribe();
    publisher.checkout(at(2)).unwrap();
    assert_eq!(
        (publisher.get(&0), publisher.time()),
        (Some(&2), Some(at(2)))
    );
    assert_eq!(subscriber.pull_latest().unwrap().view().get(&0), Some(&5));

    publisher.rewind_to(at(3)).unwrap();
    assert_eq!(subscriber.latest(), Some(at(3)));
    let deltas = &[Delta::Updated {
        key: 0,
        old: 5,
        new: 3,
    }];
    assert_eq!(
        subscriber.pull_latest().unwrap().update(),
        Update::Rewritten {
            from: at(4),
            deltas
        }
    );

    publisher.checkout(at(1)).unwrap();
    drop(publisher);
    assert_eq!(
        subscriber.subscribe().pull_latest().unwrap().view().get(&0),
        Some(&3)
    );
}

/// Panics when it is cloned while the flag is up.
#[derive(Debug)]
struct Brittle(Arc<AtomicBool>);

impl Clone for Brittle {
    fn clone(&self) -> Self {
        assert!(!self.0.load(Ordering::Relaxed), "cloning failed");
        Self(self.0.clone())
    }
}

#[test]
fn a_panic_on_either_side_never_passes_for_a_whole_state() {
    let fails = Arc::new(AtomicBool::new(false));
    let mut publisher = Publisher::new();
    let mut subscriber = publisher.subscribe();
    publisher.insert(1, Brittle(fails.clone()));
    publisher.commit(at(1)).unwrap();
    publisher.insert(2, Brittle(fails.clone()));

    fails.store(true, Ordering::Relaxed);
    catch_unwind(AssertUnwindSafe(|| subscriber.pull(at(1)).is_ok())).unwrap_err();
    catch_unwind(AssertUnwindSafe(|| publisher.commit(at(2)))).unwrap_err();
    fails.store(false, Ordering::Relaxed);

    let refusal = catch_unwind(AssertUnwindSafe(|| publisher.commit(at(3)))).unwrap_err();
    assert_snapshot!(refusal.downcast_ref::<&str>().unwrap(), @"this map cannot be used: an earlier commit or checkout panicked");
    let pull = subscriber.pull_latest().unwrap();
    assert!(matches!(
        pull.update(),
        Update::Snapshot(SnapshotReason::Interrupted)
    ));
    assert_eq!((pull.time(), pull.view().len()), (at(1), 1));
}

#[test]
fn readers_on_other_threads_see_only_whole_commits() {
    const KEYS: u64 = 200;
    let mut publisher = Publisher::with_options(HistoryOptions::new().with_max_commits(3));
    publisher.extend((0..KEYS).map(|key| (key, 0)));
    publisher.commit(at(0)).unwrap();
    thread::scope(|scope| {
        for mut subscriber in [publisher.subscribe(), publisher.subscribe()] {
            scope.spawn(move || {
                while subscriber.view().time() != Some(at(3000)) {
                    let pull = subscriber.pull_latest().unwrap();
                    assert_eq!(
                        pull.view().iter().map(|entry| entry.1).sum::<u64>(),
                        pull.time().get()
                    );
                    thread::yield_now();
                }
            });
        }
        for time in 1..=3000 {
            *publisher.get_mut(&(time * 7 % KEYS)).unwrap() += 1;
            publisher.commit(at(time)).unwrap();
        }
    });
}

#[cfg(feature = "serde")]
#[test]
fn deltas_and_views_serialise() {
    let deltas = [
        Delta::Inserted { key: 1, new: 'a' },
        Delta::Updated {
            key: 2,
            old: 'b',
            new: 'c',
        },
        Delta::Removed { key: 3, old: 'd' },
    ];
    let json = serde_json::to_string(&(at(7), deltas)).unwrap();
    assert_snapshot!(json, @r#"[7,[{"Inserted":{"key":1,"new":"a"}},{"Updated":{"key":2,"old":"b","new":"c"}},{"Removed":{"key":3,"old":"d"}}]]"#);
    assert_eq!((at(7), deltas), serde_json::from_str(&json).unwrap());

    let mut subscriber = counting(1, 4).subscribe();
    assert_eq!(
        serde_json::to_string(subscriber.pull_latest().unwrap().view()).unwrap(),
        "[[0,4]]"
    );
}
