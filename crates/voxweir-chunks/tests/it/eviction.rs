//! `retain` and `evict`, against a list that is kept in the order of use.

use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use voxweir_chunks::{ChunkStore, Loan, Removed};

const KEYS: u8 = 12;

#[derive(Clone, Copy, Debug)]
enum Action {
    Insert,
    Read,
    Touch,
    Edit,
    Snapshot,
    Lend,
    GiveBack,
    Remove,
    Retain,
    Evict,
}

#[derive(Default)]
struct History {
    store: ChunkStore<u8, u8>,
    /// Least recently used first.
    keys: Vec<u8>,
    loans: Vec<Loan<u8, u8>>,
}

impl History {
    fn is_lent(&self, key: u8) -> bool {
        self.loans.iter().any(|loan| *loan.key() == key)
    }

    fn forget(&mut self, is_gone: impl Fn(u8) -> bool) {
        self.keys.retain(|&key| !is_gone(key));
        self.loans.retain(|loan| !is_gone(*loan.key()));
    }

    fn note_use(&mut self, key: u8) {
        if let Some(at) = self.keys.iter().position(|&it| it == key) {
            self.keys[at..].rotate_left(1);
        }
    }

    fn evict(&mut self, count: usize, may_go: impl Fn(u8) -> bool) {
        let candidates = self.keys.iter().copied();
        let expected: Vec<_> = candidates
            .filter(|&key| may_go(key) && !self.is_lent(key))
            .take(count)
            .collect();
        let evicted = self.store.evict(|&key, _| may_go(key)).take(count);
        let evicted = evicted.map(|(key, removed)| {
            assert!(matches!(removed, Removed::Owned(chunk) if chunk == key));
            key
        });
        assert_eq!(evicted.collect::<Vec<_>>(), expected);
        self.forget(|key| expected.contains(&key));
    }

    fn retain(&mut self, keep: impl Fn(u8) -> bool) {
        let chunk = |&key: &u8| (key, (!self.is_lent(key)).then_some(key));
        let mut expected: Vec<_> = self.keys.iter().map(chunk).collect();
        let mut seen = Vec::new();
        self.store.retain(|&key, chunk| {
            seen.push((key, chunk.copied()));
            keep(key)
        });
        expected.sort();
        seen.sort();
        assert_eq!(seen, expected);
        self.forget(|key| !keep(key));
    }

    fn apply(&mut self, action: Action, key: u8) {
        match action {
            Action::Insert => {
                self.store.insert(key, key);
                self.forget(|it| it == key);
                self.keys.push(key);
            }
            Action::Read => _ = self.store.get(&key),
            Action::Touch => assert_eq!(
                self.store.get(&key).copied(),
                self.store.touch(&key).copied()
            ),
            Action::Edit => _ = self.store.edit(&key),
            Action::Snapshot => _ = self.store.snapshot(&key),
            Action::Lend if self.keys.contains(&key) => self.loans.extend(self.store.lend(key)),
            Action::Lend => {}
            Action::GiveBack => {
                if let Some(loan) = self.loans.pop() {
                    self.note_use(*loan.key());
                    self.store.give_back(loan).unwrap();
                }
            }
            Action::Remove => {
                self.store.remove(&key);
                self.forget(|it| it == key);
            }
            Action::Retain => self.retain(|it| it % 5 != key),
            Action::Evict => self.evict(usize::from(key % 4), |it| it % 3 != key / 3),
        }
        if let Action::Touch | Action::Edit | Action::Snapshot | Action::Lend = action {
            self.note_use(key);
        }
        assert_eq!(self.store.len(), self.keys.len());
        assert!(self.keys.iter().all(|key| self.store.contains_key(key)));
    }
}

fn action() -> impl Strategy<Value = Action> {
    use Action::*;
    let others = &[
        Read, Touch, Edit, Snapshot, Lend, GiveBack, Remove, Retain, Evict,
    ];
    prop_oneof![1 => Just(Insert), 2 => proptest::sample::select(&others[..])]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn chunks_go_in_the_order_of_their_last_use(steps in prop::collection::vec((action(), 0..KEYS), 0..120)) {
        let mut history = History::default();
        steps.into_iter().for_each(|(action, key)| history.apply(action, key));
        history.evict(usize::MAX, |_| true);
    }
}

#[test]
fn a_snapshot_outlives_its_eviction_and_a_loan_that_is_not_retained_is_stale() {
    let mut store = ChunkStore::new();
    store.insert(0, 'a');
    store.insert(1, 'b');
    let (snapshot, loan) = (store.snapshot(&0).unwrap(), store.lend(1).unwrap());
    let evicted: Vec<_> = store.evict(|_, _| true).collect();
    assert!(matches!(&evicted[..], [(0, Removed::Shared(it))] if **it == *snapshot));
    store.retain(|_, _| false);
    let loan = store.give_back(loan).unwrap_err().into_inner();
    assert_eq!((loan.get(), store.len()), (Some(&'b'), 0));
}

#[test]
fn a_test_that_panics_leaves_the_other_chunks_in_their_order() {
    let mut store = ChunkStore::new();
    (0..5).for_each(|key| _ = store.insert(key, ()));
    let keep = |&key: &u8, _: Option<&()>| if key == 2 { panic!() } else { key != 3 };
    catch_unwind(AssertUnwindSafe(|| store.retain(keep))).unwrap_err();
    assert!(store.evict(|_, _| true).map(|it| it.0).eq([0, 1, 2, 4]));
}
