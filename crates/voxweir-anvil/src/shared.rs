//! The tables that a world's loading threads share. Each thread reads and writes all of them.

use std::collections::VecDeque;
use std::hash::Hash;

use hashbrown::HashMap;

use crate::sync::{Arc, Mutex, lock};

/// Values that are costly to make, each lent to one thread at a time. It keeps as many as were ever lent at once.
#[derive(Debug)]
pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T: Default> Pool<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let spare = lock(&self.0).pop();
        let mut value = spare.unwrap_or_default();
        let result = work(&mut value);
        lock(&self.0).push(value);
        result
    }
}

/// Keeps the first number that is worked out for each key, so that every thread sees the same.
#[derive(Debug)]
pub(crate) struct FirstSeen<K>(Mutex<HashMap<K, u64>>);

impl<K: Eq + Hash> FirstSeen<K> {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(HashMap::new()))
    }

    /// `look` may block, so it runs without the lock.
    pub(crate) fn get(&self, key: K, look: impl FnOnce() -> u64) -> u64 {
        let known = lock(&self.0).get(&key).copied();
        known.unwrap_or_else(|| {
            let seen = look();
            *lock(&self.0).entry(key).or_insert(seen)
        })
    }
}

/// Keeps the latest values within a number of bytes, and always the very latest. Threads that want the same
/// value wait for one of them to make it.
#[derive(Debug)]
pub(crate) struct Cache<T> {
    most_bytes: u64,
    /// The latest is last.
    entries: Mutex<VecDeque<Entry<T>>>,
}

#[derive(Debug)]
struct Entry<T> {
    key: u64,
    bytes: u64,
    value: Arc<Mutex<Option<T>>>,
}

impl<T: Clone> Cache<T> {
    pub(crate) fn new(most_bytes: u64) -> Self {
        Self {
            most_bytes,
            entries: Mutex::new(VecDeque::new()),
        }
    }

    /// An error is not kept.
    pub(crate) fn get<E>(
        &self,
        key: u64,
        bytes: u64,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let place = self.place_of(key, bytes);
        let mut value = lock(&place);
        match &*value {
            Some(made) => Ok(made.clone()),
            None => Ok(value.insert(make()?).clone()),
        }
    }

    fn place_of(&self, key: u64, bytes: u64) -> Arc<Mutex<Option<T>>> {
        let mut entries = lock(&self.entries);
        let known = entries.iter().rposition(|entry| entry.key == key);
        let value = match known.and_then(|at| entries.remove(at)) {
            Some(entry) => entry.value,
            None => Arc::new(Mutex::new(None)),
        };
        let mut total = bytes + entries.iter().map(|entry| entry.bytes).sum::<u64>();
        while total > self.most_bytes
            && let Some(oldest) = entries.pop_front()
        {
            total -= oldest.bytes;
        }
        let place = value.clone();
        entries.push_back(Entry { key, bytes, value });
        place
    }
}

/// Counts distinct keys in a bit each, and keeps the notes of the first few. A key is a group and a number in it.
#[derive(Debug)]
pub(crate) struct Tally<G, T> {
    most_notes: usize,
    state: Mutex<Tallied<G, T>>,
}

#[derive(Debug)]
struct Tallied<G, T> {
    seen: HashMap<(G, usize), u64>,
    count: u64,
    notes: Vec<T>,
}

impl<G: Copy + Eq + Hash, T: Clone> Tally<G, T> {
    pub(crate) fn new(most_notes: usize) -> Self {
        let state = Mutex::new(Tallied {
            seen: HashMap::new(),
            count: 0,
            notes: Vec::new(),
        });
        Self { most_notes, state }
    }

    pub(crate) fn add(&self, group: G, number: usize, note: T) {
        let Tallied { seen, count, notes } = &mut *lock(&self.state);
        let (word, bit) = (seen.entry((group, number / 64)).or_default(), number % 64);
        if *word >> bit & 1 == 0 {
            *word |= 1 << bit;
            *count += 1;
            if notes.len() < self.most_notes {
                notes.push(note);
            }
        }
    }

    /// The numbers below `end` that a group has, in order.
    pub(crate) fn numbers(&self, group: G, end: usize) -> Vec<usize> {
        let (state, mut numbers) = (lock(&self.state), Vec::new());
        for first in (0..end).step_by(64) {
            if let Some(word) = state.seen.get(&(group, first / 64)) {
                numbers
                    .extend((first..end.min(first + 64)).filter(|it| word >> (it % 64) & 1 == 1));
            }
        }
        numbers
    }

    pub(crate) fn count(&self) -> u64 {
        lock(&self.state).count
    }

    pub(crate) fn notes(&self) -> Vec<T> {
        lock(&self.state).notes.clone()
    }
}
