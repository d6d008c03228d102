//! Reading several maps at one time point.

use std::thread;

use voxweir_rewind::{FrameClock, Publisher, pull_together};

use crate::at;

#[test]
fn readers_get_only_complete_frames() {
    let mut clock = FrameClock::new();
    let reader = clock.reader();
    assert_eq!((clock.current(), reader.now()), (at(0), None));
    assert_eq!(
        [clock.advance(), clock.advance(), clock.advance()],
        [at(0), at(1), at(2)]
    );
    assert_eq!((clock.current(), reader.now()), (at(3), Some(at(2))));

    assert_eq!(
        clock.rewind_to(at(3)).unwrap_err().to_string(),
        "time point 3 is not committed yet: the latest is 2"
    );
    clock.rewind_to(at(0)).unwrap();
    assert_eq!((clock.current(), reader.now()), (at(1), Some(at(0))));
}

#[test]
fn a_group_moves_as_far_as_its_slowest_map_or_not_at_all() {
    let mut clock = FrameClock::new();
    let (mut fast, mut slow) = (Publisher::new(), Publisher::<u8, ()>::new());
    let (mut fast_seen, mut slow_seen) = (fast.subscribe(), slow.subscribe());
    for frame in 0..5 {
        fast.insert("frame", frame);
        fast.commit(clock.current()).unwrap();
        clock.advance();
    }
    assert!(
        clock
            .reader()
            .pull((&mut fast_seen, &mut slow_seen))
            .is_err()
    );
    slow.commit(at(2)).unwrap();
    assert!(pull_together((&mut fast_seen, &mut slow_seen), at(3)).is_err());
    assert_eq!(fast_seen.view().time(), None);

    let (first, second) = clock
        .reader()
        .pull((&mut fast_seen, &mut slow_seen))
        .unwrap();
    assert_eq!(
        (first.view().get("frame"), second.time()),
        (Some(&2), at(2))
    );
    let (first, second) = pull_together((&mut fast_seen, &mut slow_seen), at(1)).unwrap();
    assert_eq!(
        (first.view().get("frame"), second.time()),
        (Some(&1), at(1))
    );
}

#[test]
fn an_entity_leaves_maps_on_different_threads_in_the_same_frame() {
    const FRAMES: u64 = 100;
    let mut clock = FrameClock::new();
    let reader = clock.reader();
    let (mut first, mut second) = (Publisher::new(), Publisher::new());
    let (mut first_seen, mut second_seen) = (first.subscribe(), second.subscribe());
    let play = |map: &mut Publisher<u64, ()>, frame: u64| {
        map.retain(|&entity, _| entity + 3 > frame);
        map.insert(frame, ());
        map.commit(at(frame)).unwrap();
        thread::yield_now();
    };
    thread::scope(|scope| {
        scope.spawn(|| (0..FRAMES).for_each(|frame| play(&mut second, frame)));
        scope.spawn(|| {
            for frame in 0..FRAMES {
                play(&mut first, frame);
                clock.advance();
            }
        });
        while first_seen.view().time() != Some(at(FRAMES - 1)) {
            if let Ok((first, second)) = reader.pull((&mut first_seen, &mut second_seen)) {
                assert!(first.view().contains_key(&first.time().get()));
                assert_eq!(crate::sorted(first.view()), crate::sorted(second.view()));
            }
            thread::yield_now();
        }
    });
}
