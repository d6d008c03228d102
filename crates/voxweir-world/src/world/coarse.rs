//! Runs the pyramid's tasks, and puts the coarse chunks that they make in memory.

use std::sync::Arc;

use voxweir_mesh::Mesher;
use voxweir_scheduler::Kind;
use voxweir_voxel::{Chunk, ChunkKey, Generator};

use super::World;
use crate::StreamError;
use crate::coarse::{Task, View};
use crate::jobs::{CoarseJob, CoarseSource, Haste, Job, request};
use crate::loading::{Hold, Need};

/// Stands for the inputs of a chunk that came from the storage, which are not known.
const RECALLED_STAMP: u64 = u64::MAX;

impl<G: Generator, M: Mesher> World<G, M> {
    /// Notes that a full-detail chunk has changed.
    pub(super) fn note_changed_for_coarse(&mut self, key: ChunkKey) {
        self.caching.touched.note_edited(key);
        if self.loading.has_coarse() || !self.pyramid.is_empty() {
            self.pyramid.note_changed(key);
        }
    }

    /// Takes one coarse chunk a step nearer to having its edits. Returns false if none can be.
    pub(super) fn coarsen_one(&mut self) -> bool {
        while let Some((key, haste)) = self.loading.pop_awaiting_edits() {
            self.pyramid.ask(key, haste);
        }
        if !self.jobs.has_room(Haste::Normal) {
            return false;
        }
        let may_be_cached = |key| self.caching.may_have(key);
        match self.pyramid.next_task(&self.loading.reach, may_be_cached) {
            None => {
                if !self.loading.has_coarse() && self.pyramid.bytes() > 0 && self.pyramid.is_idle()
                {
                    self.forget_coarse();
                }
                return false;
            }
            Some(Task::Nothing) => {}
            Some(Task::Refresh(keys)) => {
                for key in keys {
                    self.caching.unwritten.remove(&key);
                    self.refresh(key);
                }
            }
            Some(Task::Recall(key, haste)) => self.recall(key, haste),
            Some(Task::Adopt(key, haste, chunk)) => {
                self.submit_coarse(
                    key,
                    haste,
                    RECALLED_STAMP,
                    CoarseSource::Recalled,
                    Some(chunk),
                );
            }
            Some(Task::Load(key, haste)) => {
                self.loading.hold(key, Hold::Coarse, haste, &mut self.jobs);
                if self.loading.store.get(&key).is_some() || self.loading.has_failed(key) {
                    self.pyramid.note_arrived(key);
                }
            }
            Some(Task::Compare(key, haste)) => {
                match self.loading.store.snapshot(&key) {
                    Some(chunk) => {
                        self.submit_coarse(key, haste, 0, CoarseSource::Edited(chunk), None)
                    }
                    // Its failure has been reported. It must not hide the edits around it.
                    None => _ = self.pyramid.finish(key, 0, None),
                }
                self.loading.release(key, Hold::Coarse, &mut self.jobs);
            }
            Some(Task::Build {
                key,
                haste,
                inputs,
                stamp,
                patch,
                is_recalled,
            }) => {
                if inputs.is_empty() {
                    self.loading.generate_if_awaited(key);
                }
                let is_needed = match self.loading.need(key) {
                    Need::Nothing => false,
                    Need::Edits => true,
                    Need::NewerThan(loaded) => loaded != stamp,
                };
                if is_needed || patch.is_none() {
                    self.submit_coarse(key, haste, stamp, CoarseSource::Patches(inputs), None);
                } else if self.pyramid.finish(key, stamp, patch) {
                    self.refresh(key);
                } else if stamp == 0 && !is_recalled {
                    self.caching.keep(key, || View::AsGenerated);
                }
            }
        }
        true
    }

    pub(super) fn forget_coarse(&mut self) {
        self.pyramid.forget();
        self.caching.unwritten.clear();
    }

    /// Has a coarse chunk made again, if it is in use.
    pub(super) fn refresh(&mut self, key: ChunkKey) {
        if key.level() > 0 && self.loading.need(key) != Need::Nothing {
            self.pyramid.ask(key, Haste::Normal);
        }
    }

    fn submit_coarse(
        &mut self,
        key: ChunkKey,
        haste: Haste,
        stamp: u64,
        source: CoarseSource,
        chunk: Option<Chunk>,
    ) {
        let job = CoarseJob {
            key,
            stamp,
            source,
            blocks: Arc::clone(&self.meshing.blocks),
            chunk,
            patch: None,
        };
        let request = request(Kind::GENERATE, key, haste);
        self.jobs.submit(request, Job::Coarse(Box::new(job)));
    }

    pub(super) fn finish_coarse(&mut self, job: CoarseJob, panic: Option<String>) {
        let CoarseJob { key, stamp, .. } = job;
        let is_new = job.patch.is_some() && stamp != RECALLED_STAMP;
        let is_stale = self.pyramid.finish(key, stamp, job.patch.map(Arc::new));
        if let Some(chunk) = job.chunk.as_ref().filter(|_| is_new && !is_stale) {
            self.caching.keep(key, || View::Edited(chunk.clone()));
        }
        let was_awaited = self.loading.store.get(&key).is_none();
        let has_changed = match job.chunk {
            Some(chunk) => self.loading.install(key, chunk, stamp, &mut self.jobs),
            None => self.loading.fail_if_awaited(key),
        };
        if has_changed && was_awaited {
            self.meshing.note_loaded(key);
        }
        if has_changed && (self.drawn_as_air.remove(&key) || !was_awaited) {
            self.meshing.note_replaced(key);
        }
        if is_stale {
            self.refresh(key);
        }
        self.report(panic.map(|cause| StreamError::Generate { key, cause }));
    }
}
