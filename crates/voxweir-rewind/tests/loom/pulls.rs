//! Subscribers against their publisher.

use loom::thread;
use voxweir_rewind::{
    Publisher, SnapshotReason, Subscriber, TimePoint, TimePointError, Update, pull_together,
};

use crate::{check, commit, map};

#[test]
fn a_pull_beside_commits_gives_its_exact_point_or_says_not_yet() {
    check(3, || {
        let mut publisher = map(4);
        let mut subscriber = publisher.subscribe();
        let reader = thread::spawn(move || match subscriber.pull(1.into()) {
            Ok(pull) => assert_eq!(pull.view().get(&0), Some(&10)),
            Err(error) => assert!(matches!(
                error,
                TimePointError::NotCommitted { latest: None, .. }
            )),
        });
        commit(&mut publisher, 1, 10);
        commit(&mut publisher, 2, 20);
        reader.join().unwrap();
    });
}

#[test]
fn the_latest_point_never_goes_back() {
    check(3, || {
        let mut publisher = map(0);
        let subscriber = publisher.subscribe();
        let reader = thread::spawn(move || assert!(subscriber.latest() <= subscriber.latest()));
        for time in 0..3 {
            publisher.commit(time.into()).unwrap();
        }
        reader.join().unwrap();
    });
}

#[test]
fn two_readers_cannot_keep_a_commit_from_being_published() {
    check(2, || {
        let mut publisher = map(0);
        let readers = [publisher.subscribe(), publisher.subscribe()].map(|subscriber| {
            thread::spawn(move || {
                subscriber.latest();
                subscriber
            })
        });
        for time in 0..2 {
            publisher.commit(time.into()).unwrap();
        }
        for subscriber in readers.map(|reader| reader.join().unwrap()) {
            assert_eq!(subscriber.latest(), Some(1.into()));
        }
    });
}

#[test]
fn a_slow_reader_beside_eviction_gets_the_deltas_or_is_told() {
    check(2, || {
        let mut publisher = map(1);
        let mut subscriber = publisher.subscribe();
        commit(&mut publisher, 1, 1);
        let reader = thread::spawn(move || {
            let mut last = 0;
            for _ in 0..2 {
                let pull = subscriber.pull_latest().unwrap();
                let time = pull.time().get();
                assert_eq!(pull.view().get(&0), Some(&time));
                match pull.update() {
                    Update::Deltas(deltas) => assert_eq!(last + deltas.len() as u64, time),
                    update => {
                        assert_eq!(update, Update::Snapshot(SnapshotReason::FellBehind));
                        assert!(time > last + 1);
                    }
                }
                last = time;
            }
        });
        commit(&mut publisher, 2, 2);
        commit(&mut publisher, 3, 3);
        reader.join().unwrap();
    });
}

#[test]
fn a_pull_beside_a_rewrite_gets_the_old_line_or_is_told() {
    check(2, || {
        let mut publisher = map(4);
        let mut subscriber = publisher.subscribe();
        commit(&mut publisher, 1, 10);
        subscriber.pull(1.into()).unwrap();
        let reader = thread::spawn(move || {
            let pull = subscriber.pull(1.into()).unwrap();
            let is_told = matches!(pull.update(), Update::Rewritten { .. });
            assert_eq!(pull.view().get(&0), Some(if is_told { &11 } else { &10 }));
        });
        publisher.checkout(TimePoint::ZERO).unwrap();
        commit(&mut publisher, 1, 11);
        drop(publisher);
        reader.join().unwrap();
    });
}

/// Pulls time point 1 while `change` takes it out of the history. Each value is its time point.
fn check_a_pull_shows_the_point_that_it_names(
    pull: fn(&mut Subscriber<u8, u64>) -> Option<TimePoint>,
    change: fn(&mut Publisher<u8, u64>),
) {
    check(2, move || {
        let mut publisher = map(1);
        (0..=1).for_each(|time| commit(&mut publisher, time, time));
        let mut subscriber = publisher.subscribe();
        let reader = thread::spawn(move || {
            let time = pull(&mut subscriber).map(TimePoint::get);
            assert_eq!(subscriber.view().get(&0).copied(), time);
        });
        change(&mut publisher);
        reader.join().unwrap();
    });
}

#[test]
fn a_point_that_is_evicted_or_withdrawn_during_a_pull_is_shown_whole_or_not_at_all() {
    let pulls: [fn(&mut Subscriber<u8, u64>) -> _; 3] = [
        |subscriber| Some(subscriber.pull(1.into()).ok()?.time()),
        |subscriber| Some(subscriber.pull_nearest(1.into()).unwrap().time()),
        |subscriber| Some(pull_together((subscriber,), 1.into()).ok()?.0.time()),
    ];
    for pull in pulls {
        check_a_pull_shows_the_point_that_it_names(pull, |publisher| {
            (2..=3).for_each(|time| commit(publisher, time, time));
        });
        check_a_pull_shows_the_point_that_it_names(pull, |publisher| {
            publisher.rewind_to(TimePoint::ZERO).unwrap();
        });
    }
}

#[test]
fn a_pull_beside_a_resimulation_gets_the_end_of_the_old_line_or_of_the_new() {
    check(3, || {
        let mut publisher = map(4);
        let mut subscriber = publisher.subscribe();
        (1..=2).for_each(|time| commit(&mut publisher, time, time));
        let reader = thread::spawn(move || {
            let pull = subscriber.pull_latest().unwrap();
            assert_eq!(pull.time().get(), 2);
            assert!(matches!(pull.view().get(&0), Some(2 | 12)));
            subscriber
        });
        publisher.resimulate_from(TimePoint::ZERO).unwrap();
        (1..=2).for_each(|time| commit(&mut publisher, time, 10 + time));
        let mut subscriber = reader.join().unwrap();
        assert_eq!(subscriber.pull_latest().unwrap().view().get(&0), Some(&12));
    });
}

#[test]
fn a_subscriber_made_on_another_thread_that_finds_the_map_closed_has_its_last_commit() {
    check(2, || {
        let mut publisher = map(4);
        let first = publisher.subscribe();
        let reader = thread::spawn(move || {
            let mut second = first.subscribe();
            if second.is_closed() {
                assert_eq!(second.pull_latest().unwrap().view().get(&0), Some(&10));
            }
        });
        commit(&mut publisher, 1, 10);
        drop(publisher);
        reader.join().unwrap();
    });
}
