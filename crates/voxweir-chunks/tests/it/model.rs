//! Random histories, against a map that copies everything and numbers its loans.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use voxweir_chunks::{ChunkStore, Loan, Ownership, Removed, Revision, Snapshot};

const KEYS: u8 = 3;

#[derive(Clone, Copy, Debug)]
enum Action {
    Insert,
    Edit,
    Snapshot,
    DropSnapshot,
    Remove,
    Lend,
    Fill,
    EditLoan,
    GiveBack,
    DropLoan,
    Reclaim,
}

/// A value, and its revision unless a borrower has changed it.
type Held = Option<(u32, Option<Revision>)>;

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Present(u32, Revision),
    Lent(u32),
    Dropped(Held),
}

#[derive(Default)]
struct History {
    store: ChunkStore<u8, u32>,
    expected: BTreeMap<u8, Expected>,
    snapshots: Vec<(Snapshot<u32>, u32)>,
    loans: Vec<(Loan<u8, u32>, u32, Held)>,
    latest: Option<Revision>,
}

impl History {
    /// Expects `held` under `key`, with a revision never seen before unless it kept its own.
    fn settle(&mut self, key: u8, held: Held) {
        let Some((value, kept)) = held else {
            self.expected.remove(&key);
            return;
        };
        let revision = kept.unwrap_or_else(|| {
            let revision = self.store.revision(&key);
            assert!(revision > self.latest);
            self.latest = revision;
            revision.unwrap()
        });
        self.expected
            .insert(key, Expected::Present(value, revision));
    }

    /// `fresh` is a number that no other step has used.
    fn apply(&mut self, action: Action, key: u8, fresh: u32) {
        let expected = self.expected.get(&key).copied();
        match (action, expected) {
            (Action::Insert, _) => {
                assert_eq!(
                    Some(self.store.insert(key, fresh)),
                    self.store.revision(&key)
                );
                self.settle(key, Some((fresh, None)));
            }
            (Action::Edit, Some(Expected::Present(value, _))) => {
                assert_eq!(
                    std::mem::replace(self.store.edit(&key).unwrap(), fresh),
                    value
                );
                self.settle(key, Some((fresh, None)));
            }
            (Action::Edit, _) => assert!(self.store.edit(&key).is_none()),
            (Action::Snapshot, Some(Expected::Present(value, revision))) => {
                let snapshot = self.store.snapshot(&key).unwrap();
                assert_eq!(snapshot.revision(), revision);
                self.snapshots.push((snapshot, value));
            }
            (Action::Snapshot, _) => assert!(self.store.snapshot(&key).is_none()),
            (Action::DropSnapshot, _) => drop(self.snapshots.pop()),
            (Action::Remove, _) => match (self.store.remove(&key), self.expected.remove(&key)) {
                (Some(Removed::Owned(got)), Some(Expected::Present(value, _))) => {
                    assert_eq!(got, value)
                }
                (Some(Removed::Shared(got)), Some(Expected::Present(value, _))) => {
                    assert_eq!(*got, value)
                }
                (Some(Removed::Lent), Some(Expected::Lent(_) | Expected::Dropped(_)))
                | (None, None) => {}
                (removed, _) => panic!("unexpected {removed:?}"),
            },
            (Action::Lend, Some(Expected::Lent(_))) => assert!(self.store.lend(key).is_err()),
            (Action::Lend, _) => {
                let held = match expected {
                    Some(Expected::Present(value, revision)) => Some((value, Some(revision))),
                    Some(Expected::Dropped(held)) => held,
                    _ => None,
                };
                self.loans
                    .push((self.store.lend(key).unwrap(), fresh, held));
                self.expected.insert(key, Expected::Lent(fresh));
            }
            (Action::Reclaim, Some(Expected::Dropped(held))) => {
                assert!(self.store.reclaim(&key));
                self.settle(key, held);
            }
            (Action::Reclaim, _) => assert!(!self.store.reclaim(&key)),
            _ if self.loans.is_empty() => {}
            _ => self.apply_to_loan(action, usize::from(key) % self.loans.len(), fresh),
        }
    }

    fn apply_to_loan(&mut self, action: Action, index: usize, fresh: u32) {
        let (mut loan, number, held) = self.loans.swap_remove(index);
        let key = *loan.key();
        assert_eq!(loan.get().copied(), held.map(|(value, _)| value));
        let is_current = self.expected.get(&key) == Some(&Expected::Lent(number));
        match action {
            Action::Fill => {
                loan.fill(fresh);
                self.loans.push((loan, number, Some((fresh, None))));
            }
            Action::EditLoan => {
                loan.edit().into_iter().for_each(|value| *value = fresh);
                self.loans.push((loan, number, held.map(|_| (fresh, None))));
            }
            Action::GiveBack if is_current => {
                assert_eq!(
                    self.store.give_back(loan).unwrap(),
                    self.store.revision(&key)
                );
                self.settle(key, held);
            }
            Action::GiveBack => assert!(self.store.give_back(loan).is_err()),
            _ if is_current => _ = self.expected.insert(key, Expected::Dropped(held)),
            _ => {}
        }
    }

    fn check(&self) {
        let mut readable = BTreeMap::new();
        for key in 0..KEYS {
            let expected = self.expected.get(&key);
            let present = match expected {
                Some(Expected::Present(value, revision)) => Some((value, *revision)),
                _ => None,
            };
            assert_eq!(
                (self.store.get(&key), self.store.revision(&key)),
                present.unzip()
            );
            assert_eq!(self.store.contains_key(&key), expected.is_some());
            let is_lent = self
                .store
                .ownership(&key)
                .map(|flag| flag == Ownership::Lent);
            assert_eq!(is_lent, expected.map(|_| present.is_none()));
            readable.extend(present.map(|(value, _)| (key, value)));
        }
        assert_eq!(
            readable,
            self.store
                .iter()
                .map(|(&key, value)| (key, value))
                .collect()
        );
        assert_eq!(
            [self.store.len(), self.store.keys().len()],
            [self.expected.len(); 2]
        );
        assert!(
            self.snapshots
                .iter()
                .all(|(snapshot, value)| **snapshot == *value)
        );
    }
}

fn action() -> impl Strategy<Value = Action> {
    use Action::*;
    proptest::sample::select(
        &[
            Insert,
            Edit,
            Snapshot,
            DropSnapshot,
            Remove,
            Lend,
            Lend,
            Fill,
            EditLoan,
            GiveBack,
            DropLoan,
            Reclaim,
        ][..],
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_store_matches_the_model(steps in proptest::collection::vec((action(), 0..KEYS), 0..80)) {
        let mut history = History::default();
        for ((action, key), fresh) in steps.into_iter().zip(0..) {
            history.apply(action, key, fresh);
            history.check();
        }
    }
}
