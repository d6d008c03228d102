//! Writes edited chunks to storage. A chunk stays in memory until its last edit is there.

use std::collections::{BTreeMap, BTreeSet};

use voxweir_chunks::Revision;
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, RequestId};
use voxweir_voxel::{ChunkKey, Generator};

use crate::jobs::{Job, Jobs, request};
use crate::loading::{Hold, Loading};

#[derive(Default)]
pub(crate) struct Saving {
    /// Each chunk with edits that are not in storage, and its newest write if that is under way.
    unsaved: BTreeMap<ChunkKey, Option<(RequestId, Revision)>>,
    queue: BTreeSet<ChunkKey>,
    writes: usize,
}

impl Saving {
    pub(crate) fn note_edited(&mut self, key: ChunkKey) {
        self.unsaved.entry(key).or_default();
    }

    pub(crate) fn save(&mut self, key: ChunkKey) {
        if self.is_unsaved(key) {
            self.queue.insert(key);
        }
    }

    pub(crate) fn save_all(&mut self) {
        self.queue.extend(self.unsaved.keys());
    }

    /// Starts one write. Returns false if none can be.
    pub(crate) fn request_one<G: Generator, M: Mesher>(
        &mut self,
        loading: &mut Loading<G>,
        jobs: &mut Jobs<G, M>,
    ) -> bool {
        if self.queue.is_empty() || !jobs.has_room(true) {
            return false;
        }
        if let Some(key) = self.queue.pop_first()
            && let Some(write) = self.unsaved.get_mut(&key)
            && let Some(chunk) = loading.store.snapshot(&key)
            && write.is_none_or(|(_, revision)| revision != chunk.revision())
        {
            let revision = chunk.revision();
            let id = jobs.submit(
                request(Kind::WRITE, key, false),
                Job::Write {
                    key,
                    chunk,
                    error: None,
                },
            );
            self.writes += 1;
            // This is the only place that cancels a write, and its replacement is already queued.
            if let Some((older, _)) = write.replace((id, revision)) {
                jobs.scheduler.cancel(older);
            }
        }
        true
    }

    /// Ends a write, with the revision that it stored if it succeeded.
    pub(crate) fn finish<G: Generator, M: Mesher>(
        &mut self,
        key: ChunkKey,
        id: RequestId,
        stored: Option<Revision>,
        loading: &mut Loading<G>,
        jobs: &mut Jobs<G, M>,
    ) {
        self.writes -= 1;
        if stored.is_some() && stored == loading.store.revision(&key) {
            self.unsaved.remove(&key);
            loading.release(key, Hold::Edits, jobs);
        } else if let Some(write) = self.unsaved.get_mut(&key) {
            write.take_if(|(newest, _)| *newest == id);
        }
    }

    pub(crate) fn is_unsaved(&self, key: ChunkKey) -> bool {
        self.unsaved.contains_key(&key)
    }

    pub(crate) fn unsaved(&self) -> usize {
        self.unsaved.len()
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.writes == 0
    }
}
