//! The frame clock, and two maps that are read by it.

use loom::sync::Arc;
use loom::sync::atomic::{AtomicU64, Ordering};
use loom::thread;
use voxweir_rewind::{FrameClock, Publisher, TimePoint};

use crate::{check, commit, map};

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

/// Plays a first frame into two maps, then runs `before` and races `during` with a reader of both,
/// which must get no frame before `earliest`.
fn check_two_maps_agree(
    earliest: u64,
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
            assert!(first.time().get() >= earliest);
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
    check_two_maps_agree(0, |_, _| {}, |clock, maps| play_frame(clock, maps, 2));
}

#[test]
fn two_maps_read_by_the_clock_are_on_the_same_side_of_a_rewrite() {
    check_two_maps_agree(
        0,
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
fn a_resimulation_reaches_two_maps_at_once_and_never_takes_the_reader_back() {
    check_two_maps_agree(
        2,
        |clock, maps| {
            (2..=3).for_each(|value| play_frame(clock, maps, value));
            let resimulation = clock.resimulate_from(TimePoint::ZERO).unwrap();
            maps.iter_mut()
                .for_each(|map| map.join_resimulation(resimulation).unwrap());
        },
        |clock, maps| (4..=6).for_each(|value| play_frame(clock, maps, value)),
    );
}
