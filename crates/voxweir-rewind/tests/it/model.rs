//! The map against a list of full copies.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use voxweir_rewind::{
    Delta, HistoryOptions, Publisher, SnapshotReason, Subscriber, TimePoint, TimePointError, Update,
};

use crate::{at, seeded, sorted};

type Contents = BTreeMap<u16, u64>;

/// A [`TimePointError`] that the model can make too.
#[derive(Debug, PartialEq)]
enum Refusal {
    NotCommitted(TimePoint, Option<TimePoint>),
    Evicted(TimePoint, TimePoint),
}

impl From<TimePointError> for Refusal {
    fn from(error: TimePointError) -> Self {
        match error {
            TimePointError::NotCommitted {
                requested, latest, ..
            } => Self::NotCommitted(requested, latest),
            TimePointError::Evicted {
                requested, oldest, ..
            } => Self::Evicted(requested, oldest),
            _ => panic!("the publisher is never dropped, but: {error}"),
        }
    }
}

#[derive(Clone, Debug)]
enum Action {
    Insert(u16),
    Update(u16),
    Remove(u16),
    InsertRun(u16, u16),
    RemoveRun(u16, u16),
    UpdateFirst(usize),
    Discard,
    Commit { gap: u64 },
    Checkout { back: u64 },
    Rewind { back: u64 },
    Pull { reader: usize, back: u64 },
    Join { reader: usize },
}

fn actions(keys: u16) -> impl Strategy<Value = Vec<Action>> {
    let action = prop_oneof![
        8 => (0..keys).prop_map(Action::Insert),
        4 => (0..keys).prop_map(Action::Update),
        8 => (0..keys).prop_map(Action::Remove),
        1 => (0..keys, 0..keys / 3).prop_map(|(start, len)| Action::InsertRun(start, len)),
        1 => (0..keys, 0..keys / 3).prop_map(|(start, len)| Action::RemoveRun(start, len)),
        1 => (0..9_usize).prop_map(Action::UpdateFirst),
        1 => Just(Action::Discard),
        16 => (1..4_u64).prop_map(|gap| Action::Commit { gap }),
        2 => (0..9_u64).prop_map(|back| Action::Checkout { back }),
        1 => (0..9_u64).prop_map(|back| Action::Rewind { back }),
        10 => (0..3_usize, 0..7_u64).prop_map(|(reader, back)| Action::Pull { reader, back }),
        1 => (0..3_usize).prop_map(|reader| Action::Join { reader }),
    ];
    prop::collection::vec(action, 0..250)
}

/// The whole map from one time point on. `serial` tells apart copies whose contents are equal.
#[derive(Clone, Default)]
struct FullCopy {
    serial: u64,
    contents: Contents,
    /// The keys as `iter` gave them when this was committed.
    order: Vec<u16>,
}

/// One copy for every time point up to the latest.
type Timeline = Vec<FullCopy>;

struct Reader {
    subscriber: Subscriber<u16, u64>,
    joined_late: bool,
    /// The serials of the timeline up to the last point pulled.
    seen: Vec<u64>,
    contents: Contents,
}

struct Model {
    publisher: Publisher<u16, u64>,
    options: (usize, usize),
    timeline: Timeline,
    /// How much of the timeline the workspace builds on.
    base: usize,
    workspace: Contents,
    /// Every value and serial is new, so a write always shows as a difference.
    counter: u64,
    readers: Vec<Reader>,
}

impl Model {
    fn new(max_commits: usize, max_bytes: usize) -> Self {
        let options = HistoryOptions::new()
            .with_max_commits(max_commits)
            .with_max_bytes(max_bytes);
        let mut model = Self {
            publisher: Publisher::with_options(
                options.with_heap_size(|key, _| usize::from(key % 5) * 8),
            ),
            options: (max_commits, max_bytes),
            timeline: Vec::new(),
            base: 0,
            workspace: Contents::new(),
            counter: 0,
            readers: Vec::new(),
        };
        model.readers = (0..3).map(|_| model.new_reader()).collect();
        model
    }

    fn new_reader(&self) -> Reader {
        Reader {
            subscriber: self.publisher.subscribe(),
            joined_late: !self.timeline.is_empty(),
            seen: Vec::new(),
            contents: Contents::new(),
        }
    }

    fn order(&self) -> Vec<u16> {
        self.publisher.iter().map(|(&key, _)| key).collect()
    }

    fn base_copy(&self) -> FullCopy {
        self.timeline[..self.base]
            .last()
            .cloned()
            .unwrap_or_default()
    }

    /// The time point `back` before the first that is not committed, and what asking for it gives.
    fn expect(&self, back: u64) -> (u64, Result<(), Refusal>) {
        let end = self.timeline.len() as u64;
        let time = end.saturating_sub(back);
        let (requested, latest) = (at(time), at(end).previous());
        let outcome = match self.publisher.oldest() {
            _ if time >= end => Err(Refusal::NotCommitted(requested, latest)),
            Some(oldest) if requested < oldest => Err(Refusal::Evicted(requested, oldest)),
            _ => Ok(()),
        };
        (time, outcome)
    }

    fn act(&mut self, action: &Action) {
        self.counter += 1;
        let value = self.counter;
        match *action {
            Action::Insert(key) => {
                assert_eq!(
                    self.publisher.insert(key, value),
                    self.workspace.insert(key, value).is_some()
                );
            }
            Action::Update(key) => {
                let replace = |old: &mut u64| std::mem::replace(old, value);
                assert_eq!(
                    self.publisher.get_mut(&key).map(replace),
                    self.workspace.get_mut(&key).map(replace)
                );
            }
            Action::Remove(key) => {
                assert_eq!(
                    self.publisher.remove(&key),
                    self.workspace.remove(&key).is_some()
                );
            }
            Action::InsertRun(start, len) => {
                let entries = (start..start + len).map(|key| (key, value));
                self.publisher.extend(entries.clone());
                self.workspace.extend(entries);
            }
            Action::RemoveRun(start, len) => {
                self.publisher
                    .retain(|key, _| !(start..start + len).contains(key));
                self.workspace
                    .retain(|key, _| !(start..start + len).contains(key));
            }
            Action::UpdateFirst(count) => {
                let mut order = self.order().into_iter();
                for (key, old) in self.publisher.iter_mut().take(count) {
                    assert_eq!(Some(*key), order.next());
                    let old = std::mem::replace(old, value);
                    assert_eq!(Some(old), self.workspace.insert(*key, value));
                }
            }
            Action::Discard => {
                self.publisher.discard_changes();
                assert_eq!(self.order(), self.base_copy().order);
                self.workspace = self.base_copy().contents;
            }
            Action::Commit { gap } => self.commit(self.base + gap as usize - 1),
            Action::Checkout { back } | Action::Rewind { back } => {
                let (time, expected) = self.expect(back);
                let rewinds = matches!(action, Action::Rewind { .. });
                let go_back = if rewinds {
                    Publisher::rewind_to
                } else {
                    Publisher::checkout
                };
                assert_eq!(
                    go_back(&mut self.publisher, at(time)).map_err(Refusal::from),
                    expected
                );
                if expected.is_ok() {
                    self.base = time as usize + 1;
                    assert_eq!(self.order(), self.base_copy().order);
                    self.workspace = self.base_copy().contents;
                    if rewinds {
                        self.timeline.truncate(self.base);
                    }
                }
            }
            Action::Pull { reader, back } => self.pull(reader, back),
            Action::Join { reader } => self.readers[reader] = self.new_reader(),
        }
        assert_eq!(self.publisher.len(), self.workspace.len());
    }

    fn commit(&mut self, time: usize) {
        let before = self.base_copy();
        let changed = difference(&before.contents, &self.workspace).len();
        assert_eq!(self.publisher.commit(at(time as u64)), Ok(changed));
        let serial = if changed == 0 {
            before.serial
        } else {
            self.counter
        };
        self.timeline.truncate(self.base);
        self.timeline.resize(time, before);
        self.timeline.push(FullCopy {
            serial,
            contents: self.workspace.clone(),
            order: self.order(),
        });
        self.base = time + 1;

        assert!(self.publisher.history_commits() <= self.options.0);
        assert!(self.publisher.history_bytes() <= self.options.1);
        let held: Contents = self
            .publisher
            .iter()
            .map(|(&key, &value)| (key, value))
            .collect();
        assert_eq!(held, self.workspace);
        let mut newcomer = self.publisher.subscribe();
        assert_eq!(
            sorted(newcomer.pull_latest().unwrap().view()),
            self.workspace
        );
    }

    fn pull(&mut self, reader: usize, back: u64) {
        let (time, expected) = self.expect(back);
        let entries = self.publisher.entries_at(at(time)).map_err(Refusal::from);
        let entries = entries.map(|entries| entries.map(|(&key, &value)| (key, value)));
        match entries {
            Ok(entries) => {
                let FullCopy {
                    order, contents, ..
                } = &self.timeline[time as usize];
                assert!(entries.eq(order.iter().map(|key| (*key, contents[key]))));
            }
            Err(refusal) => assert_eq!(Err(refusal), expected),
        }
        let reader = &mut self.readers[reader];
        let pull = match reader.subscriber.pull(at(time)) {
            Ok(pull) => pull,
            Err(error) => {
                assert_eq!(Err(error.into()), expected);
                assert_eq!(sorted(reader.subscriber.view()), reader.contents);
                return;
            }
        };
        assert_eq!(expected, Ok(()));
        let contents = &self.timeline[time as usize].contents;
        assert_eq!(&sorted(pull.view()), contents);

        let serials: Vec<u64> = self.timeline.iter().map(|copy| copy.serial).collect();
        let agreed = reader
            .seen
            .iter()
            .zip(&serials)
            .take_while(|(seen, now)| seen == now)
            .count();
        let rewritten_from = (agreed < reader.seen.len()).then(|| at(agreed as u64));
        // Deltas are due exactly when the history still has the last state that both sides share.
        let oldest = self.publisher.oldest().unwrap().get() as usize;
        let nothing_evicted = self.publisher.history_commits()
            == serials
                .iter()
                .filter(|&&serial| serial > 0)
                .collect::<BTreeSet<_>>()
                .len();
        let within_history = nothing_evicted || agreed > oldest;

        let (from, deltas) = match pull.update() {
            Update::Deltas(deltas) => (None, Ok(deltas)),
            Update::Rewritten { from, deltas } => (Some(from), Ok(deltas)),
            Update::Snapshot(reason) => (rewritten_from, Err(reason)),
        };
        let expected = match (reader.joined_late, within_history) {
            (true, _) => Err(SnapshotReason::JoinedLate),
            (false, false) => Err(SnapshotReason::FellBehind),
            (false, true) => Ok(difference(&reader.contents, contents)),
        };
        let mut deltas = deltas.map(<[_]>::to_vec);
        if let Ok(deltas) = &mut deltas {
            deltas.sort_by_key(|delta| *delta.key());
        }
        assert_eq!((from, deltas), (rewritten_from, expected));

        reader.joined_late = false;
        reader.seen = serials[..=time as usize].to_vec();
        reader.contents = contents.clone();
    }
}

fn difference(before: &Contents, after: &Contents) -> Vec<Delta<u16, u64>> {
    let keys: BTreeSet<u16> = before.keys().chain(after.keys()).copied().collect();
    let delta = |key| match (before.get(&key), after.get(&key)) {
        (None, Some(&new)) => Some(Delta::Inserted { key, new }),
        (Some(&old), Some(&new)) if old != new => Some(Delta::Updated { key, old, new }),
        (Some(&old), None) => Some(Delta::Removed { key, old }),
        _ => None,
    };
    keys.into_iter().filter_map(delta).collect()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_small_map_matches_its_full_copies(actions in actions(6), max_commits in 0..10_usize) {
        let mut model = Model::new(max_commits, usize::MAX);
        actions.iter().for_each(|action| model.act(action));
    }

    #[test]
    fn a_map_of_many_pages_matches_its_full_copies(actions in actions(150), max_bytes in 0..8000_usize) {
        let mut model = Model::new(12, max_bytes);
        model.act(&Action::InsertRun(0, 150));
        actions.iter().for_each(|action| model.act(action));
    }
}
