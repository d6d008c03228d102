//! The patches that have been made, within a cap on their memory.

use std::collections::VecDeque;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_voxel::{ChunkKey, MAX_LEVEL};

use super::Patch;
use crate::sync::Arc;

/// Past this the finest patches are forgotten first, as they are the most and the cheapest to make again.
const MAX_BYTES: usize = 16 << 20;

/// What the tables take for a patch, with its share of their spare capacity.
const TABLE_BYTES_A_PATCH: usize = 160;

pub(super) struct Known {
    pub(super) patch: Arc<Patch>,
    pub(super) stamp: u64,
    pub(super) is_stale: bool,
}

#[derive(Default)]
pub(super) struct KnownPatches {
    known: HashMap<ChunkKey, Known>,
    /// The keys of `known`, by level, oldest first.
    ages: [VecDeque<ChunkKey>; MAX_LEVEL as usize + 1],
    bytes: usize,
}

impl KnownPatches {
    pub(super) fn get(&self, key: &ChunkKey) -> Option<&Known> {
        self.known.get(key)
    }

    pub(super) fn mark_stale(&mut self, key: ChunkKey) {
        self.known.entry(key).and_modify(|it| it.is_stale = true);
    }

    pub(super) fn insert(&mut self, key: ChunkKey, known: Known) {
        let bytes = |known: &Known| TABLE_BYTES_A_PATCH + known.patch.heap_bytes();
        self.bytes += bytes(&known);
        match self.known.entry(key) {
            Entry::Occupied(mut entry) => self.bytes -= bytes(&entry.insert(known)),
            Entry::Vacant(entry) => {
                entry.insert(known);
                self.ages[usize::from(key.level())].push_back(key);
            }
        }
        while self.bytes > MAX_BYTES
            && let Some(oldest) = self.ages.iter_mut().find_map(VecDeque::pop_front)
        {
            self.bytes -= self.known.remove(&oldest).as_ref().map_or(0, bytes);
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }
}
