//! Writes edited chunks to storage. A chunk stays in memory until its last edit is there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, RequestId};
use voxweir_voxel::{BlockRegistry, ChunkKey, Generator};

use crate::edits::Serial;
use crate::jobs::{Haste, Job, Jobs, request};
use crate::loading::{Hold, Loading};

#[derive(Default)]
pub(crate) struct Saving {
    unsaved: BTreeMap<ChunkKey, Unsaved>,
    queue: BTreeSet<ChunkKey>,
    /// Chunks whose last write failed.
    failed: BTreeSet<ChunkKey>,
    writes: usize,
}

/// A chunk with edits that are not in storage.
#[derive(Default)]
struct Unsaved {
    /// The oldest edit that no write under way holds.
    unwritten: Option<Serial>,
    /// The writes under way, oldest first, each with the oldest edit that no earlier one holds.
    writes: Vec<(RequestId, Serial)>,
}

impl Unsaved {
    fn note(&mut self, serial: Serial) {
        self.unwritten = Some(self.unwritten.map_or(serial, |oldest| oldest.min(serial)));
    }

    fn serials(&self) -> impl Iterator<Item = Serial> {
        let written = self.writes.iter().map(|&(_, oldest)| oldest);
        written.chain(self.unwritten)
    }
}

impl Saving {
    /// Returns whether the chunk had been saved until now.
    pub(crate) fn note_edited(&mut self, key: ChunkKey, serial: Serial) -> bool {
        let before = self.unsaved.len();
        self.unsaved.entry(key).or_default().note(serial);
        self.unsaved.len() > before
    }

    pub(crate) fn save(&mut self, key: ChunkKey) {
        if self.is_unsaved(key) {
            self.queue.insert(key);
        }
    }

    /// Queues every chunk, and gives those that have failed a fresh start.
    pub(crate) fn save_all(&mut self) {
        self.failed.clear();
        self.save_all_but_failed();
    }

    pub(crate) fn save_all_but_failed(&mut self) {
        self.queue
            .extend(self.unsaved.keys().filter(|key| !self.failed.contains(key)));
    }

    /// Starts one write. Returns false if none can be.
    pub(crate) fn request_one<G: Generator, M: Mesher>(
        &mut self,
        blocks: &Arc<BlockRegistry>,
        loading: &mut Loading<G>,
        jobs: &mut Jobs<G, M>,
    ) -> bool {
        if self.queue.is_empty() || !jobs.has_room(Haste::Urgent) {
            return false;
        }
        if let Some(key) = self.queue.pop_first()
            && let Some(unsaved) = self.unsaved.get_mut(&key)
            && let Some(oldest) = unsaved.unwritten.take()
        {
            // This is the only place that cancels a write, and the one below replaces it.
            if let Some(&(older, _)) = unsaved.writes.last() {
                jobs.scheduler.cancel(older);
            }
            let chunk = loading
                .store
                .snapshot(&key)
                .expect("an unsaved chunk is loaded");
            let job = Job::Write {
                key,
                chunk,
                blocks: Arc::clone(blocks),
                error: None,
            };
            let id = jobs.submit(request(Kind::WRITE, key, Haste::Normal), job);
            unsaved.writes.push((id, oldest));
            self.writes += 1;
        }
        true
    }

    /// Ends a write. One that was replaced too late to stop it still saves the edits that it holds.
    pub(crate) fn finish<G: Generator, M: Mesher>(
        &mut self,
        key: ChunkKey,
        id: RequestId,
        is_stored: bool,
        loading: &mut Loading<G>,
        jobs: &mut Jobs<G, M>,
    ) {
        self.writes -= 1;
        let Some(unsaved) = self.unsaved.get_mut(&key) else {
            return;
        };
        let Some(index) = unsaved.writes.iter().position(|&(write, _)| write == id) else {
            return;
        };
        if !is_stored {
            let (_, oldest) = unsaved.writes.remove(index);
            if let Some((_, replacement)) = unsaved.writes.get_mut(index) {
                *replacement = oldest.min(*replacement);
            } else {
                unsaved.note(oldest);
                self.failed.insert(key);
            }
            return;
        }
        unsaved.writes.drain(..=index);
        self.failed.remove(&key);
        if unsaved.serials().next().is_none() {
            self.unsaved.remove(&key);
            loading.release(key, Hold::Edits, jobs);
        }
    }

    pub(crate) fn has_any_before(&self, serial: Serial) -> bool {
        self.unsaved
            .values()
            .flat_map(Unsaved::serials)
            .any(|oldest| oldest < serial)
    }

    pub(crate) fn is_unsaved(&self, key: ChunkKey) -> bool {
        self.unsaved.contains_key(&key)
    }

    pub(crate) fn unsaved(&self) -> usize {
        self.unsaved.len()
    }

    pub(crate) fn has_failures(&self) -> bool {
        !self.failed.is_empty()
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.writes == 0
    }
}
