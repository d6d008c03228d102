//! Playing frames again: exactly, checkably, and out of the subscribers' sight.

use insta::assert_snapshot;
use proptest::prelude::*;
use voxweir_rewind::{FrameClock, Publisher, Update};

use crate::{at, seeded};

type Units = Publisher<u8, u32>;

/// A frame whose outcome depends on the order of the units.
fn play(units: &mut Units, frame: u64, input: u8) {
    let mut carried = u32::from(input);
    for (&key, value) in units.iter_mut() {
        carried = carried
            .wrapping_mul(31)
            .wrapping_add(*value ^ u32::from(key));
        *value = carried;
    }
    for spawned in 0..input % 7 {
        units.insert((input / 7 + spawned * 5) % 40, carried ^ u32::from(spawned));
    }
    units.retain(|_, value| value % 5 != 0);
    units.commit(at(frame)).unwrap();
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_peer_that_mispredicts_ends_as_one_that_never_did(
        frames in prop::collection::vec((any::<u8>(), prop::collection::vec(any::<u8>(), 0..5)), 1..30),
    ) {
        let (mut straight, mut guessing) = (Units::new(), Units::new());
        for units in [&mut straight, &mut guessing] {
            play(units, 0, 6);
        }
        let mut subscriber = guessing.subscribe();
        for (frame, (input, guesses)) in (1..).zip(frames) {
            for (guessed, guess) in (frame..).zip(guesses) {
                play(&mut guessing, guessed, guess);
                let seen = subscriber.view().time();
                prop_assert!(Some(subscriber.pull_latest().unwrap().time()) >= seen);
            }
            guessing.resimulate_from(at(frame - 1)).unwrap();
            play(&mut guessing, frame, input);
            play(&mut straight, frame, input);
            prop_assert!(guessing.iter().eq(straight.iter()));
            prop_assert_eq!(guessing.checksum(at(frame)), straight.checksum(at(frame)));
        }
    }
}

fn checksum_of(entries: &[(&'static str, (u32, isize))]) -> u64 {
    let mut map = Publisher::new();
    map.extend(entries.iter().copied());
    map.commit(at(0)).unwrap();
    let checksum = map.checksum(at(0)).unwrap();
    // Neither later commits nor uncommitted changes reach it.
    map.clear();
    map.commit(at(1)).unwrap();
    map.insert("late", (0, 0));
    assert_eq!(map.checksum(at(0)), Ok(checksum));
    checksum
}

#[test]
fn a_peer_that_joins_from_the_entries_of_a_past_frame_catches_up_exactly() {
    let (mut host, mut joiner) = (Units::new(), Units::new());
    (0..20).for_each(|frame| play(&mut host, frame, 13 * frame as u8));
    joiner.extend(
        host.entries_at(at(9))
            .unwrap()
            .map(|(&key, &value)| (key, value)),
    );
    joiner.commit(at(9)).unwrap();
    (10..20).for_each(|frame| play(&mut joiner, frame, 13 * frame as u8));
    assert!(host.len() > 3 && joiner.iter().eq(host.iter()));
}

#[test]
fn a_checksum_is_pinned_and_sees_a_key_a_value_and_the_order() {
    let (troll, elf) = (("a mountain troll", (1, -2)), ("elf", (3, 4)));
    let checksums = [
        checksum_of(&[troll, elf]),
        checksum_of(&[elf, troll]),
        checksum_of(&[troll, ("elk", (3, 4))]),
        checksum_of(&[troll, ("elf", (3, 5))]),
        checksum_of(&[troll]),
        checksum_of(&[]),
    ];
    assert_eq!(std::collections::BTreeSet::from(checksums).len(), 6);
    assert_snapshot!(format!("{:016x}", checksums[0]), @"e3bb5d2f8514232f");
    assert_snapshot!(Units::new().checksum(at(0)).unwrap_err(), @"time point 0 is not committed yet: there are no commits");
}

fn set(map: &mut Units, frame: u64, value: u32) {
    map.insert(0, value);
    map.commit(at(frame)).unwrap();
}

#[test]
fn a_resimulation_is_published_when_it_catches_up_however_often_it_restarts() {
    let mut map = Units::new();
    (0..=4).for_each(|frame| set(&mut map, frame, 1));
    let mut subscriber = map.subscribe();
    subscriber.pull_latest().unwrap();
    for from in [2, 1] {
        map.resimulate_from(at(from)).unwrap();
        for frame in from + 1..4 {
            set(&mut map, frame, 2);
            let pull = subscriber.pull_latest().unwrap();
            assert_eq!((pull.time(), pull.update()), (at(4), Update::Deltas(&[])));
        }
    }
    set(&mut map, 4, 2);
    let pull = subscriber.pull_latest().unwrap();
    assert!(matches!(pull.update(), Update::Rewritten { from, .. } if from == at(2)));
    assert_eq!((pull.time(), pull.view().get(&0)), (at(4), Some(&2)));
}

#[test]
fn a_rewind_ends_a_resimulation_and_a_drop_abandons_it() {
    let mut map = Units::new();
    (0..=4).for_each(|frame| set(&mut map, frame, 1));
    let mut subscriber = map.subscribe();
    map.resimulate_from(at(0)).unwrap();
    set(&mut map, 1, 2);
    map.rewind_to(at(1)).unwrap();
    set(&mut map, 2, 3);
    assert_eq!(subscriber.latest(), Some(at(2)));

    map.resimulate_from(at(0)).unwrap();
    set(&mut map, 1, 4);
    drop(map);
    assert_eq!(subscriber.pull_latest().unwrap().view().get(&0), Some(&3));
}

proptest! {
    #![proptest_config(seeded(100))]

    /// Each step goes back by some frames, or if that is `None`, plays one frame into both maps.
    #[test]
    fn a_clock_s_reader_sees_the_newest_frame_that_was_ever_complete(
        steps in prop::collection::vec(prop::option::weighted(0.25, 0..5_u64), 0..60),
    ) {
        let (mut clock, mut maps) = (FrameClock::new(), [Units::new(), Units::new()]);
        let (reader, mut first, mut second) = (clock.reader(), maps[0].subscribe(), maps[1].subscribe());
        let mut check = |expected: Option<(u64, u32)>| {
            let pulls = reader.pull((&mut first, &mut second)).ok();
            let seen = pulls.map(|(first, second)| {
                assert_eq!(first.view().get(&0), second.view().get(&0));
                (first.time().get(), *first.view().get(&0).unwrap())
            });
            assert_eq!(seen, expected);
        };
        let mut newest = None;
        for (value, step) in (0..).zip(steps) {
            let frame = clock.current().get();
            if let Some(back) = step.filter(|&back| back < frame) {
                let resimulation = clock.resimulate_from(at(frame - 1 - back)).unwrap();
                for map in &mut maps {
                    map.join_resimulation(resimulation).unwrap();
                }
            } else {
                for map in &mut maps {
                    set(map, frame, value);
                    check(newest);
                }
                clock.advance();
                newest = newest.max(Some((frame, value)));
            }
            check(newest);
        }
    }
}
