//! Work and memory, counted in clones of values rather than in time.

use std::cell::Cell;
use std::rc::Rc;

use voxweir_rewind::{HistoryOptions, Publisher, SnapshotReason, Update};

use crate::at;

/// Counts the clones ever made of it. Its reference count is the number alive.
#[derive(Debug, Default)]
struct Counted(Rc<Cell<usize>>);

impl Clone for Counted {
    fn clone(&self) -> Self {
        self.0.set(self.0.get() + 1);
        Self(self.0.clone())
    }
}

fn filled(len: u64, value: &Counted) -> Publisher<u64, Counted> {
    let mut publisher = Publisher::with_options(HistoryOptions::new().with_max_commits(4));
    publisher.extend((0..len).map(|key| (key, value.clone())));
    publisher.commit(at(0)).unwrap();
    publisher
}

#[test]
fn a_commit_and_a_pull_clone_as_much_in_a_large_map_as_in_a_small_one() {
    let most_clones = |len: u64| {
        let value = Counted::default();
        let mut publisher = filled(len, &value);
        let mut subscriber = publisher.subscribe();
        subscriber.pull_latest().unwrap();
        let frames = (1..400).map(|time| {
            let change = |index| ((time * 53 + index) % len, value.clone());
            let changes: Vec<_> = (0..50).map(change).collect();
            value.0.set(0);
            publisher.extend(changes);
            publisher.commit(at(time)).unwrap();
            subscriber.pull_latest().unwrap();
            value.0.get()
        });
        frames.max().unwrap()
    };
    assert_eq!([most_clones(500), most_clones(30_000)], [5 * 50; 2]);
}

#[test]
fn a_stalled_subscriber_holds_bounded_memory_and_then_resyncs() {
    const LEN: u64 = 2000;
    let value = Counted::default();
    let mut publisher = filled(LEN, &value);
    let mut stalled = publisher.subscribe();
    for time in 1..3000 {
        // A window that slides over the keys, as a loaded area does.
        for key in (time - 1) * 5..time * 5 {
            publisher.remove(&key);
            publisher.insert(key + LEN, value.clone());
        }
        publisher.commit(at(time)).unwrap();
        if time == 10 {
            stalled.pull_latest().unwrap();
        }
        // The workspace, the stalled view, a copy and a half for snapshots, and two histories.
        assert!(Rc::strong_count(&value.0) <= LEN as usize * 7 / 2 + 600);
    }
    let pull = stalled.pull_latest().unwrap();
    assert!(matches!(
        pull.update(),
        Update::Snapshot(SnapshotReason::FellBehind)
    ));
    assert_eq!(pull.view().len(), LEN as usize);
    assert!(
        publisher
            .iter()
            .all(|(key, _)| pull.view().contains_key(key))
    );
}

#[test]
fn a_removed_value_is_dropped_even_if_the_map_then_goes_quiet() {
    let (other, removed) = (Counted::default(), Counted::default());
    let mut publisher = Publisher::with_options(HistoryOptions::new().with_max_commits(0));
    publisher.extend((1..1000).map(|key| (key, other.clone())));
    publisher.insert(0, removed.clone());
    publisher.commit(at(0)).unwrap();
    publisher.remove(&0);
    for time in 1..100 {
        publisher.commit(at(time)).unwrap();
    }
    assert_eq!(Rc::strong_count(&removed.0), 1);

    other.0.set(0);
    publisher.commit(at(100)).unwrap();
    assert_eq!(
        other.0.get(),
        0,
        "with nothing stale, an empty commit copies nothing"
    );
}

#[test]
fn rewriting_one_heavy_value_does_not_pile_up_its_old_versions() {
    let options = HistoryOptions::new()
        .with_max_commits(1)
        .with_heap_size(|&key, _| if key == 0 { 1 << 20 } else { 0 });
    let mut publisher = Publisher::with_options(options);
    publisher.extend((1..3000_u64).map(|key| (key, Counted::default())));
    let heavy = Counted::default();
    for time in 0..100 {
        publisher.insert(0, heavy.clone());
        publisher.commit(at(time)).unwrap();
        assert!(Rc::strong_count(&heavy.0) < 10);
    }
}
