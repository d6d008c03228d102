//! When coarse chunks are read from the storage's views, and when they are written there.

use std::sync::Arc;

use hashbrown::HashMap;
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, Request};
use voxweir_voxel::{ChunkKey, Generator};

use super::World;
use crate::coarse::{Reach, View};
use crate::jobs::{CacheJob, Haste, Job, RecallJob, request};

/// The most views that wait to be written. Each is at most 32 KiB, and a tenth of that as a rule.
const MOST_UNWRITTEN: usize = 512;

#[derive(Default)]
pub(super) struct Caching {
    /// What this world's edits reach. The storage may not have those edits yet, so its views of these
    /// chunks are not read.
    pub(super) touched: Reach,
    /// Views that no edit has changed since they were made.
    pub(super) unwritten: HashMap<ChunkKey, View>,
    pub(super) is_due: bool,
    /// No chunk is written meanwhile, or the views would be stamped with it.
    pub(super) is_writing: bool,
    /// Whether the storage has turned out to keep no views, or has failed to.
    is_off: bool,
}

impl Caching {
    pub(super) fn may_have(&self, key: ChunkKey) -> bool {
        !self.is_off && !self.touched.contains(key)
    }

    pub(super) fn keep(&mut self, key: ChunkKey, view: impl FnOnce() -> View) {
        if !self.is_off && self.unwritten.len() < MOST_UNWRITTEN {
            self.unwritten.insert(key, view());
        }
    }

    pub(super) fn finish_writing(&mut self, has_succeeded: bool) {
        (self.is_writing, self.is_off) = (false, !has_succeeded);
    }
}

impl<G: Generator, M: Mesher> World<G, M> {
    pub(super) fn recall(&mut self, key: ChunkKey, haste: Haste) {
        let job = RecallJob {
            key,
            blocks: Arc::clone(&self.meshing.blocks),
            view: None,
        };
        let request = request(Kind::READ, key, haste);
        self.jobs.submit(request, Job::Recall(Box::new(job)));
    }

    /// Writes the views after a save, or when there are many, if the storage has just the edits that
    /// they were made from. Returns whether it did.
    pub(super) fn cache_if_due(&mut self) -> bool {
        let caching = &mut self.caching;
        let is_due = caching.is_due || caching.unwritten.len() >= MOST_UNWRITTEN / 2;
        let starts = is_due
            && !caching.unwritten.is_empty()
            && !caching.is_writing
            && self.saving.unsaved() == 0
            && self.saving.writing().is_none()
            && self.pyramid.is_trustworthy()
            && self.jobs.has_room(Haste::Normal);
        if starts {
            (caching.is_due, caching.is_writing) = (false, true);
            let job = CacheJob {
                views: caching.unwritten.drain().collect(),
                blocks: Arc::clone(&self.meshing.blocks),
                has_succeeded: false,
            };
            let job = Job::Cache(Box::new(job));
            self.jobs.submit(Request::new(Kind::WRITE), job);
        }
        starts
    }
}
