//! Runs the pyramid's tasks, and puts the coarse chunks that they make in memory.

use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, Lane};
use voxweir_voxel::{BaseWorld, ChunkKey};

use super::loading::{Hold, Need};
use super::{Requests, View};
use crate::coarse::{self, Patch, Task};
use crate::error::Failure;
use crate::haste::Haste;
use crate::jobs::{CoarseJob, CoarseSource, Job, Refusal};
use crate::sync::Arc;

/// Stands for the inputs of a chunk that came from the storage, which are not known.
const RECALLED_STAMP: u64 = u64::MAX;

impl<G: BaseWorld, M: Mesher> View<G, M> {
    /// Notes that a full-detail chunk has changed.
    pub(super) fn note_changed_for_coarse(&mut self, key: ChunkKey) {
        self.caching.touched.note_edited(key);
        self.caching.has_unsaved_edits = true;
        let has_views = self.loading.has_coarse() || !self.caching.unwritten.is_empty();
        if has_views || !self.pyramid.is_empty() {
            self.pyramid.note_changed(key);
        }
    }

    /// Takes one coarse chunk a step nearer to having its edits. Returns false if none can be.
    pub(super) fn coarsen_one(&mut self, requests: &mut Requests<G, M>) -> bool {
        if let Some(keys) = self.pyramid.pop_stale() {
            for key in keys {
                self.caching.unwritten.remove(&key);
                self.refresh(key);
            }
            return true;
        } else if !requests.has_room(Haste::Normal) {
            return false;
        } else if let Some(job) = self.to_ask_again.pop() {
            match self.pyramid.is_wanted(job.key) {
                true => self.submit_coarse(job, requests),
                false => self.pyramid.abandon(job.key),
            }
            return true;
        }
        let sources = |key| self.loading.sources(key);
        let may_be_cached = |key| self.caching.may_have(key);
        let Some((key, haste, task)) =
            self.pyramid
                .next_task(self.loading.unanswered(), sources, may_be_cached)
        else {
            if !self.loading.has_coarse() && self.pyramid.bytes() > 0 && self.pyramid.is_idle() {
                self.forget_coarse();
            }
            return false;
        };
        if let Some((stamp, source)) = self.run_task(key, haste, task, requests) {
            let job = CoarseJob {
                key,
                haste,
                stamp,
                source,
                refusals: 0,
                made: None,
            };
            self.submit_coarse(job, requests);
        }
        true
    }

    /// Returns the stamp and the source of a job, if the task needs one.
    fn run_task(
        &mut self,
        key: ChunkKey,
        haste: Haste,
        task: Task,
        requests: &mut Requests<G, M>,
    ) -> Option<(u64, CoarseSource)> {
        match task {
            Task::Wait => {}
            Task::Recall => match self.caching.unwritten.get(&key) {
                Some(view) => self.pyramid.note_recalled(key, Some(view.clone())),
                None => {
                    let job = Job::Recall { key, view: None };
                    requests.submit(haste.request(Kind::READ, key), job);
                }
            },
            Task::Adopt(voxels) => {
                // A base with a coarse form has an attachment to add, which only a worker may ask it for.
                if !self.loading.occupancy.base.has_coarse_form()
                    && let Some(is_stale) = self.pyramid.finish_unless_awaited(key)
                {
                    (self.loading).install_coarse(key, voxels, RECALLED_STAMP, requests);
                    if is_stale {
                        self.refresh(key);
                    }
                } else {
                    return Some((RECALLED_STAMP, CoarseSource::Recalled(voxels.into_plain())));
                }
            }
            Task::Load => {
                self.loading.hold(key, Hold::Pyramid, haste, requests);
                if self.loading.voxels(key).is_some() || self.loading.has_failed(key) {
                    self.pyramid.note_arrived(key);
                }
            }
            Task::Compare => {
                let chunk = self.loading.voxels(key).cloned();
                self.loading.release(key, Hold::Pyramid, requests);
                match chunk {
                    Some(chunk) => return Some((0, CoarseSource::FullDetail(chunk.into_plain()))),
                    // Its failure has been reported. It must not hide the edits around it.
                    None => _ = self.pyramid.finish(key, 0, None),
                }
            }
            Task::Build {
                inputs,
                stamp,
                patch,
                is_recalled,
            } => {
                if inputs.is_empty() {
                    self.loading.ask_base_if_awaited(key, requests);
                }
                let is_needed = match self.loading.need(key) {
                    Need::Nothing => false,
                    Need::Edits => true,
                    Need::NewerThan(loaded) => loaded != stamp,
                };
                let Some(patch) = patch.filter(|_| !is_needed) else {
                    return Some((stamp, CoarseSource::Patches(inputs)));
                };
                if self.finish_with_patch(key, stamp, patch) {
                    self.refresh(key);
                } else if stamp == 0 && !is_recalled {
                    self.keep_view(key, coarse::View::AsGenerated);
                }
            }
        }
        None
    }

    pub(super) fn forget_coarse(&mut self) {
        self.pyramid.forget();
        self.caching.unwritten.clear();
    }

    /// Has a coarse chunk made again, if it is in use.
    pub(super) fn refresh(&mut self, key: ChunkKey) {
        if key.level() > 0 && self.loading.need(key) != Need::Nothing {
            self.pyramid.ask_for_view(key, Haste::Normal);
        }
    }

    fn submit_coarse(&mut self, job: CoarseJob, requests: &mut Requests<G, M>) {
        let calls_base = self.loading.occupancy.base.has_coarse_form();
        let lane = if calls_base {
            self.loading.base_lane()
        } else {
            Lane::Pool
        };
        let kind = Kind::new(lane, Kind::GENERATE.priority());
        requests.submit(job.haste.request(kind, job.key), Job::Coarse(Box::new(job)));
    }

    /// Ends a task, and returns whether an edit has made it stale already.
    ///
    /// A patch over air matters only to its parent. Once that is among the storage's views, only an edit asks
    /// for the patch again, so it is not kept. The memory to cache a world then does not grow with the world.
    fn finish_with_patch(&mut self, key: ChunkKey, stamp: u64, patch: Arc<Patch>) -> bool {
        let base = &self.loading.occupancy.base;
        let is_last_use = self.pyramid.is_awaited(key)
            && key.parent().is_some_and(|it| self.caching.will_have(it))
            && (!base.has_coarse_form() || base.is_known_air(key));
        match is_last_use {
            true => self.pyramid.pass_on(key, &patch),
            false => self.pyramid.finish(key, stamp, Some(patch)),
        }
    }

    pub(super) fn finish_coarse(
        &mut self,
        mut job: CoarseJob,
        panic: Option<Failure>,
        requests: &mut Requests<G, M>,
    ) {
        let CoarseJob { key, stamp, .. } = job;
        let made = panic.map(Refusal::Failed).map(Err).or(job.made.take());
        let is_stale = match made.unwrap_or(Err(Refusal::NotYet)) {
            Err(Refusal::NotYet) => {
                let refusals = job.refusals;
                job.refusals = refusals.saturating_add(1);
                return self.unanswered.put_off(job, refusals);
            }
            Err(Refusal::Failed(failure)) => {
                self.loading.fail_coarse(key, failure.of_generating(key));
                self.pyramid.finish(key, stamp, None)
            }
            Ok((patch, voxels)) => {
                let is_stale = self.finish_with_patch(key, stamp, Arc::new(patch));
                if let Some(voxels) = voxels {
                    if stamp != RECALLED_STAMP && !is_stale {
                        let mut kept = voxels.clone();
                        kept.drop_plain();
                        self.keep_view(key, coarse::View::Edited(kept));
                    }
                    self.loading.install_coarse(key, voxels, stamp, requests);
                }
                is_stale
            }
        };
        if is_stale {
            self.refresh(key);
        }
    }
}
