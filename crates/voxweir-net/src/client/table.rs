//! What the client's thread and the world's threads share.

use hashbrown::{HashMap, HashSet};
use voxweir_voxel::ChunkKey;
use voxweir_world::EditReach;

use crate::sync::{Mutex, lock};

/// Where a chunk's voxels come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    /// No edit has reached it.
    Base,
    /// The client gives it to the world.
    Client,
    /// The server cannot send it.
    Nowhere,
}

/// Each call takes effect at one moment.
#[derive(Default)]
pub(crate) struct Table(Mutex<State>);

#[derive(Default)]
struct State {
    /// The client writes these three, and the world's workers read them.
    edited: EditReach,
    predicted: HashSet<ChunkKey>,
    failed: HashSet<ChunkKey>,
    /// The streamer writes whether it now holds each of these, and the client takes them.
    uses: HashMap<ChunkKey, bool>,
}

impl State {
    fn source(&self, key: ChunkKey) -> Source {
        if self.failed.contains(&key) {
            Source::Nowhere
        } else if self.edited.contains(key) || self.predicted.contains(&key) {
            Source::Client
        } else {
            Source::Base
        }
    }

    fn note_edited(&mut self, keys: &mut Vec<ChunkKey>) {
        keys.retain(|&key| {
            let is_news = !self.edited.contains(key);
            if is_news {
                self.edited.note_edited(key);
            }
            is_news
        });
    }

    fn forget(&mut self, key: ChunkKey) {
        self.predicted.remove(&key);
        self.failed.remove(&key);
    }

    fn take_uses(&mut self) -> Vec<Use> {
        let uses = std::mem::take(&mut self.uses).into_iter();
        Vec::from_iter(uses.map(|(key, is_held)| Use {
            key,
            is_held,
            is_edited: self.edited.contains(key),
        }))
    }
}

/// The streamer has taken up a chunk, or let it go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Use {
    pub(crate) key: ChunkKey,
    pub(crate) is_held: bool,
    pub(crate) is_edited: bool,
}

impl Table {
    pub(crate) fn source(&self, key: ChunkKey) -> Source {
        lock(&self.0).source(key)
    }

    pub(crate) fn note_held(&self, key: ChunkKey, is_held: bool) {
        lock(&self.0).uses.insert(key, is_held);
    }

    pub(crate) fn has_uses(&self) -> bool {
        !lock(&self.0).uses.is_empty()
    }

    /// In the order of their keys.
    pub(crate) fn take_uses(&self) -> Vec<Use> {
        let mut uses = lock(&self.0).take_uses();
        uses.sort_unstable();
        uses
    }

    pub(crate) fn is_edited(&self, key: ChunkKey) -> bool {
        lock(&self.0).edited.contains(key)
    }

    /// Leaves in `keys` those that are news.
    pub(crate) fn note_edited(&self, keys: &mut Vec<ChunkKey>) {
        lock(&self.0).note_edited(keys);
    }

    pub(crate) fn note_predicted(&self, key: ChunkKey) {
        lock(&self.0).predicted.insert(key);
    }

    pub(crate) fn note_failed(&self, key: ChunkKey) {
        lock(&self.0).failed.insert(key);
    }

    pub(crate) fn note_sent(&self, key: ChunkKey) {
        lock(&self.0).failed.remove(&key);
    }

    /// Ends a chunk's prediction and its failure.
    pub(crate) fn forget(&self, key: ChunkKey) {
        lock(&self.0).forget(key);
    }
}
