//! Models of everything that two threads can do to one map, clock or container at once.

#![cfg(all(loom, feature = "loom"))]

use loom::sync::Arc;
use loom::sync::atomic::{AtomicU64, Ordering};
use loom::thread;
use voxweir_rewind::{
    AtomicMap, AtomicQueue, FrameClock, HistoryOptions, Publisher, SnapshotReason, TimePoint,
    TimePointError, Update,
};

fn check(preemptions: usize, model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.max_branches = 10_000;
    builder.check(model);
}

fn map(max_commits: usize) -> Publisher<u8, u64> {
    Publisher::with_options(HistoryOptions::new().with_max_commits(max_commits))
}

fn commit(publisher: &mut Publisher<u8, u64>, time: u64, value: u64) {
    publisher.insert(0, value);
    publisher.commit(time.into()).unwrap();
}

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

#[test]
fn a_complete_frame_carries_everything_written_before_it() {
    check(3, || {
        let mut clock = FrameClock::new();
        let written = Arc::new(AtomicU64::new(0));
        let (time, seen) = (clock.reader(), written.clone());
        let reader = thread::spawn(move || {
            if time.now().is_some() {
                assert_eq!(seen.load(Ordering::Relaxed), 1);
            }
        });
        written.store(1, Ordering::Relaxed);
        clock.advance();
        reader.join().unwrap();
    });
}

/// Plays a first frame into two maps, then runs `before` and races `during` with a reader of both.
fn check_two_maps_agree(
    before: fn(&mut FrameClock, &mut [Publisher<u8, u64>; 2]),
    during: fn(&mut FrameClock, &mut [Publisher<u8, u64>; 2]),
) {
    check(2, move || {
        let (mut clock, mut maps) = (FrameClock::new(), [map(4), map(4)]);
        let (time, mut first, mut second) =
            (clock.reader(), maps[0].subscribe(), maps[1].subscribe());
        play_frame(&mut clock, &mut maps, 1);
        before(&mut clock, &mut maps);
        let reader = thread::spawn(move || {
            let (first, second) = time.pull((&mut first, &mut second)).unwrap();
            assert_eq!(first.view().get(&0), second.view().get(&0));
        });
        during(&mut clock, &mut maps);
        reader.join().unwrap();
    });
}

fn play_frame(clock: &mut FrameClock, maps: &mut [Publisher<u8, u64>; 2], value: u64) {
    maps.iter_mut()
        .for_each(|map| commit(map, clock.current().get(), value));
    clock.advance();
}

#[test]
fn two_maps_read_by_the_clock_are_in_the_same_frame() {
    check_two_maps_agree(|_, _| {}, |clock, maps| play_frame(clock, maps, 2));
}

#[test]
fn two_maps_read_by_the_clock_are_on_the_same_side_of_a_rewrite() {
    check_two_maps_agree(
        |clock, maps| play_frame(clock, maps, 2),
        |clock, maps| {
            clock.rewind_to(TimePoint::ZERO).unwrap();
            maps.iter_mut()
                .for_each(|map| map.checkout(TimePoint::ZERO).unwrap());
            play_frame(clock, maps, 3);
        },
    );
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
