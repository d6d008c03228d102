//! Finding a value by a block's name, with or without its states.

use std::collections::BTreeMap;

/// A name without its brackets, and the `key=value` pairs in them, sorted and in lower case.
pub(crate) fn split(name: &str) -> (String, Vec<String>) {
    let name = name.trim().to_ascii_lowercase();
    let Some((base, states)) = name.strip_suffix(']').and_then(|it| it.split_once('[')) else {
        return (name, Vec::new());
    };
    let states = states.split(',').map(|it| it.split_whitespace().collect());
    let mut states: Vec<String> = states.filter(|it: &String| !it.is_empty()).collect();
    states.sort_unstable();
    states.dedup();
    (base.trim_end().into(), states)
}

/// Values under names such as `log` or `log[axis=x]`. A pattern matches a block of the same base name
/// that has all of the pattern's states.
#[derive(Clone, Debug)]
pub(crate) struct Patterns<T>(BTreeMap<String, Vec<(Vec<String>, T)>>);

impl<T> Patterns<T> {
    pub(crate) fn insert(&mut self, pattern: &str, value: T) {
        let (base, states) = split(pattern);
        let entries = self.0.entry(base).or_default();
        entries.retain(|(other, _)| *other != states);
        entries.push((states, value));
    }

    /// Removes every pattern that has this name's base.
    pub(crate) fn remove_all_states(&mut self, name: &str) {
        self.0.remove(&split(name).0);
    }

    /// The match with the most states, and of those the latest.
    pub(crate) fn find(&self, name: &str) -> Option<&T> {
        if self.0.is_empty() {
            return None;
        }
        let (base, states) = split(name);
        let matches = (self.0.get(&base)?.iter())
            .filter(|(wanted, _)| wanted.iter().all(|state| states.contains(state)));
        let best = matches.max_by_key(|(wanted, _)| wanted.len());
        best.map(|(_, value)| value)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &T> {
        self.0.values().flatten().map(|(_, value)| value)
    }

    pub(crate) fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Patterns<U> {
        let bases = self.0.iter().map(|(base, entries)| {
            let entries = entries.iter().map(|(key, it)| (key.clone(), change(it)));
            (base.clone(), entries.collect())
        });
        Patterns(bases.collect())
    }
}

impl<T> Default for Patterns<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}
