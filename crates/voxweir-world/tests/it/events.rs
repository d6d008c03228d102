//! The log of events: who gets what, and its bound.

use voxweir_voxel::{BlockId, BlockPos};
use voxweir_world::{Budget, Edit, EditOptions, Event};

use crate::fixture::*;

fn loaded(max_event_bytes: usize) -> Scene {
    let mut options = stepped();
    options.max_event_bytes = max_event_bytes;
    let mut scene = Scene::new(options);
    scene.complete(&[viewer(0.0, 0.0, 20.0)]);
    scene
}

fn dig(x: i32) -> Edit {
    let (position, block) = (BlockPos::new(x, -1, 0), BlockId::AIR);
    Edit::Set { position, block }
}

fn dug(events: &[Event]) -> Vec<i32> {
    let x_of = |event: &Event| match event {
        Event::BlocksChanged(changes) => changes.iter().next().unwrap().position.x,
        other => panic!("{other:?}"),
    };
    events.iter().map(x_of).collect()
}

#[test]
fn a_reader_that_falls_behind_is_told_how_many_it_missed_and_holds_up_no_other() {
    let mut world = loaded(1000).world;
    let (mut slow, mut quick) = (world.event_reader(), world.event_reader());
    for x in 0..30 {
        world.edit(dig(x)).unwrap();
        assert_eq!(dug(&world.events(&mut quick)), [x]);
        assert!(world.stats().event_bytes <= 1000);
    }
    let mut late = world.event_reader();
    let events = world.events(&mut slow);
    let [Event::Missed(missed @ 1..=25), rest @ ..] = &events[..] else {
        panic!("{events:?}");
    };
    assert_eq!(dug(rest), Vec::from_iter(*missed as i32..30));
    assert!(world.events(&mut slow).is_empty() && world.events(&mut late).is_empty());
    assert_eq!(world.stats().event_bytes, 0);
}

#[test]
fn an_event_names_its_edit_and_one_that_changes_nothing_has_none() {
    let mut world = loaded(1000).world;
    let mut reader = world.event_reader();
    let made = [(dig(1), 7), (dig(1), 8), (Edit::Undo, 9), (Edit::Undo, 10)].map(|(edit, tag)| {
        let options = EditOptions::UNDOABLE.with_tag(tag);
        world.edit_with(edit, options).unwrap()
    });
    let named = world
        .events(&mut reader)
        .into_iter()
        .map(|event| match event {
            Event::BlocksChanged(changes) => changes.edit(),
            other => panic!("{other:?}"),
        });
    assert_eq!(Vec::from_iter(named), [made[0], made[3]]);
    assert_eq!((made[3].number(), made[3].tag()), (3, 10));
}

#[test]
fn nothing_is_kept_without_a_reader() {
    let mut scene = loaded(1000);
    scene.world.edit(dig(1)).unwrap();
    assert_eq!(scene.world.stats().event_bytes, 0);
    let reader = scene.world.event_reader();
    scene.world.edit(dig(2)).unwrap();
    assert!(scene.world.stats().event_bytes > 0);
    drop(reader);
    scene.frame(&[], Budget::UNLIMITED, 0);
    scene.world.edit(dig(3)).unwrap();
    assert_eq!(scene.world.stats().event_bytes, 0);
}

#[test]
#[should_panic = "another world's"]
fn a_reader_belongs_to_one_world() {
    let [mut first, mut second] = [(); 2].map(|()| Scene::new(stepped()).world);
    let (mut reader, _own) = (first.event_reader(), second.event_reader());
    drop(second.events(&mut reader));
}
