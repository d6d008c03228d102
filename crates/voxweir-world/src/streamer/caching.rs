//! When coarse chunks are read from the storage's views, and when they are written there.

use hashbrown::HashMap;
use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, ChunkKey};

use super::{Requests, View};
use crate::coarse::{self, Reach};
use crate::haste::Haste;
use crate::jobs::{Job, write_request};
use crate::sync::Arc;

/// The most views that wait to be written. They are compressed, to a few KiB each as a rule.
const MOST_UNWRITTEN: usize = 512;

#[derive(Default)]
pub(super) struct Caching {
    /// What this world's edits reach. The storage may not have those edits yet, so its views of these
    /// chunks are not read.
    pub(super) touched: Reach,
    /// Views that no edit has changed since they were made.
    pub(super) unwritten: HashMap<ChunkKey, coarse::View>,
    pub(super) is_due: bool,
    /// No view is written meanwhile, since it would be stamped without them.
    pub(super) has_unsaved_edits: bool,
    is_writing: bool,
    /// Whether the storage has turned out to keep no views, or has failed to.
    is_off: bool,
}

impl Caching {
    pub(super) fn may_have(&self, key: ChunkKey) -> bool {
        !self.is_off && !self.touched.contains(key)
    }

    /// Whether a view that is made now is likely to be kept.
    pub(super) fn will_have(&self, key: ChunkKey) -> bool {
        self.may_have(key) && !self.has_unsaved_edits && self.unwritten.len() < MOST_UNWRITTEN
    }

    pub(super) fn finish_writing(&mut self, has_succeeded: bool) {
        (self.is_writing, self.is_off) = (false, !has_succeeded);
    }
}

impl<G: BaseWorld, M: Mesher> View<G, M> {
    /// Queues a view to be written. One that a failure reaches is left out, so the next world meets that failure too.
    pub(super) fn keep_view(&mut self, key: ChunkKey, view: coarse::View) {
        let caching = &mut self.caching;
        if !caching.is_off
            && caching.unwritten.len() < MOST_UNWRITTEN
            && !self.pyramid.is_spoilt(key)
        {
            caching.unwritten.insert(key, view);
        }
    }

    /// Writes the views after a save, or when there are many, if the storage has just the edits that
    /// they were made from. A later edit's write waits behind them. Returns whether it did.
    pub(super) fn cache_if_due(&mut self, requests: &mut Requests<G, M>) -> bool {
        let caching = &mut self.caching;
        let is_due = caching.is_due || caching.unwritten.len() >= MOST_UNWRITTEN / 2;
        let starts = is_due
            && !caching.unwritten.is_empty()
            && !caching.is_writing
            && !caching.has_unsaved_edits
            && self.pyramid.has_marked_all_stale()
            && requests.has_room(Haste::Normal);
        if starts {
            (caching.is_due, caching.is_writing) = (false, true);
            let job = Job::Cache {
                views: caching.unwritten.drain().collect(),
                blocks: Arc::clone(&self.meshing.blocks),
                has_succeeded: false,
            };
            requests.submit(write_request(), job);
        }
        starts
    }

    pub(super) fn cache_for_the_last_time(&mut self, requests: &mut Requests<G, M>) {
        while let Some(keys) = self.pyramid.pop_stale() {
            keys.iter()
                .for_each(|key| _ = self.caching.unwritten.remove(key));
        }
        (self.caching.is_due, self.caching.is_writing) = (true, false);
        self.cache_if_due(requests);
    }
}
