//! The game's data for the whole world, all of which is in memory.

use std::collections::BTreeMap;

use voxweir_voxel::GameData;

use crate::edits::Entries;
use crate::sync::Arc;

/// What an entry takes beside its key and its data.
const ENTRY_BYTES: usize = 96;

/// It has every edit that has been accepted.
#[derive(Default)]
pub(crate) struct WorldData {
    /// No entry is empty.
    values: BTreeMap<Arc<str>, GameData>,
    bytes: usize,
}

impl WorldData {
    pub(crate) fn new(stored: BTreeMap<String, GameData>) -> Self {
        let mut all = Self::default();
        for (key, data) in stored {
            all.set(key.into(), data);
        }
        all
    }

    pub(crate) fn get(&self, key: &str) -> Option<&GameData> {
        self.values.get(key)
    }

    pub(crate) fn starting_with(&self, prefix: &str) -> impl Iterator<Item = (&str, &[u8])> {
        use std::ops::Bound::{Included, Unbounded};
        let from_there = self.values.range::<str, _>((Included(prefix), Unbounded));
        let entries = from_there.map(|(key, data)| (&**key, &**data));
        entries.take_while(move |(key, _)| key.starts_with(prefix))
    }

    /// Returns what was there.
    pub(crate) fn set(&mut self, key: Arc<str>, data: GameData) -> GameData {
        let key_bytes = key.len();
        self.bytes += bytes_of(key_bytes, &data);
        let old = match data.is_empty() {
            true => self.values.remove(&key),
            false => self.values.insert(key, data),
        };
        let old = old.unwrap_or_default();
        self.bytes -= bytes_of(key_bytes, &old);
        old
    }

    /// Whether these changes would make it larger, and larger than `most` bytes.
    pub(crate) fn would_outgrow(&self, changes: &Entries, most: usize) -> bool {
        let after = changes.iter().fold(self.bytes, |bytes, (key, data)| {
            let old = self.get(key).map_or(0, |old| bytes_of(key.len(), old));
            bytes + bytes_of(key.len(), data) - old
        });
        after > self.bytes.max(most)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}

fn bytes_of(key_bytes: usize, data: &GameData) -> usize {
    match data.len() {
        0 => 0,
        bytes => ENTRY_BYTES + key_bytes + bytes,
    }
}

pub(crate) fn heap_bytes(entries: &Entries) -> usize {
    let bytes = |(key, data): &(Arc<str>, GameData)| ENTRY_BYTES + key.len() + data.len();
    entries.iter().map(bytes).sum()
}
