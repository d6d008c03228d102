//! The world's work in one frame.

use std::time::{Duration, Instant};

use tracing::trace_span;
use voxweir_chunks::Loan;
use voxweir_mesh::{MeshData, Mesher, SwapGroup};
use voxweir_scheduler::{Finished, Outcome};
use voxweir_voxel::{Chunk, ChunkKey, Generator};

use super::World;
use crate::jobs::{Haste, Job};
use crate::loading::{Arrival, Hold};
use crate::plan::Step;
use crate::{Budget, StreamError, Viewer};

/// How many items of each kind of work are done between two readings of the clock.
const ITEMS_A_ROUND: usize = 16;

const STEPS_A_ROUND_IN_A_PAUSE: usize = 256;

const MAX_ERRORS: usize = 256;

impl<G: Generator, M: Mesher> World<G, M> {
    /// Follows the viewers, exchanges work with the other threads under one lock, and returns the
    /// mesh changes that are ready, oldest first. Call it once a frame. It never blocks.
    ///
    /// No mesh that it returns is empty: a chunk that loses its last face is removed. A mesh is of
    /// its chunk's voxels, so scale it by [`ChunkKey::voxel_width`] and move it to [`ChunkKey::origin`].
    #[must_use = "each mesh change is handed out only once"]
    pub fn update(&mut self, viewers: &[Viewer], budget: Budget) -> Vec<SwapGroup<M::Output>> {
        let _span = trace_span!("update world").entered();
        let start = Instant::now();
        self.meshing.set_budget(budget.mesh_bytes);
        // A swap can take most of a budget. If the last update had no time for one, it goes first.
        let has_swapped = self.has_work_left && self.meshing.swap_ready();
        self.planning
            .follow(viewers, &mut self.meshing, &mut self.jobs);
        if !self.planning.is_behind_edits() {
            self.meshing
                .start_edit_batch(&mut self.loading, &mut self.jobs);
        }
        self.autosave_if_due(start);
        self.write_if_due();
        self.jobs.return_spent_meshes();
        trace_span!("exchange").in_scope(|| self.jobs.scheduler.exchange());
        loop {
            self.has_work_left = self.work_one_round(false);
            if !self.has_work_left || start.elapsed() >= budget.time {
                break;
            }
        }
        self.has_work_left |= has_swapped;
        if !self.has_work_left {
            self.meshing.swap_ready();
        }
        self.notice_ready_areas();
        self.meshing.hand_out(&mut self.jobs)
    }

    /// Gives back a mesh that is no longer needed, so that a later one can reuse its memory. A few
    /// hundred are kept. The rest are dropped: within a few updates, or at once past a thousand.
    pub fn recycle(&mut self, mesh: M::Output) {
        self.jobs.recycle(mesh);
    }

    /// Sleeps until a worker has something for the next update, or for `timeout`. It returns at once
    /// if there is nothing to wait for. This is for programs that have no frames to pace them.
    pub fn wait(&mut self, timeout: Duration) {
        if !self.has_work_left {
            self.jobs.scheduler.wait_timeout(timeout);
        }
    }

    /// With [`Threads::Stepped`](crate::Threads::Stepped), runs on this thread one job and one batch
    /// of storage work, from those that updates have handed over. Returns whether anything ran.
    pub fn step(&mut self) -> bool {
        self.jobs.scheduler.step()
    }

    /// Does a little of every kind of work, so that a short budget starves none. Returns whether
    /// there was any. A flush starts no mesh batch, so it cannot wait for room in one.
    pub(super) fn work_one_round(&mut self, is_flushing: bool) -> bool {
        let has_edited =
            (is_flushing || !self.meshing.is_next_batch_full()) && self.apply_some(ITEMS_A_ROUND);
        // Nothing new is drawn during a pause, so the steps that end it go ahead. They are cheap.
        let steps = (0..STEPS_A_ROUND_IN_A_PAUSE)
            .take_while(|_| self.meshing.swaps.is_paused() && self.apply_one_step())
            .count();
        let items = (0..ITEMS_A_ROUND).take_while(|_| {
            self.collect_one()
                | self.admit_one()
                | self.write_if_due()
                | self.park_if_due()
                | self.coarsen_one()
                | self.cache_if_due()
                | self.apply_one_step()
                | self.meshing.request_one(&mut self.loading, &mut self.jobs)
                | self.loading.request_one(&mut self.jobs)
        });
        items.count() + steps > 0 || has_edited
    }

    fn apply_one_step(&mut self) -> bool {
        if !self.jobs.has_room(Haste::Normal) {
            return false;
        }
        let jobs = &mut self.jobs;
        match self.planning.next_step() {
            None => return false,
            Some(Step::Load(key, haste)) => self.loading.hold(key, Hold::View, haste, jobs),
            Some(Step::Hasten(key)) => self.loading.hasten(key, Haste::Early, jobs),
            Some(Step::Show(key, want)) => self.meshing.show(key, want),
            Some(Step::Hide(key)) => self.meshing.hide(key),
            Some(Step::Unload(key)) => {
                if self.saving.is_unsaved(key) {
                    self.saving.want(self.next_serial);
                }
                self.loading.release(key, Hold::View, jobs);
            }
            Some(Step::Resume) => self.meshing.swaps.resume(),
            Some(Step::BeginSwaps) => self.meshing.swaps.expect(self.planning.take_swaps()),
        }
        true
    }

    fn collect_one(&mut self) -> bool {
        let Some(Finished {
            id, outcome, job, ..
        }) = self.jobs.scheduler.pop_finished()
        else {
            return false;
        };
        let is_done = outcome == Outcome::Done;
        let panic = if let Outcome::Failed(message) = outcome {
            Some(message)
        } else {
            None
        };
        match job {
            Job::Plan(job) if is_done => {
                self.loading.make_room_for(job.plan.chunks);
                self.meshing.make_room_for(job.plan.leaves);
                self.planning.finish(*job);
            }
            Job::Plan(_) => {
                self.meshing.swaps.resume();
                self.report(panic.map(|cause| StreamError::Plan { cause }));
            }
            Job::Region { key, region } => {
                for chunk in self.loading.finish_region(key, id, region) {
                    self.note_failed(chunk);
                    self.report(
                        panic
                            .clone()
                            .map(|cause| StreamError::Generate { key: chunk, cause }),
                    );
                }
            }
            Job::Generate { loan, .. } => {
                self.generated += u64::from(is_done);
                self.take_back(loan, panic, |key, cause| StreamError::Generate {
                    key,
                    cause,
                });
            }
            Job::Read { loan, error } => self.take_back(loan, error.or(panic), |key, cause| {
                StreamError::Read { key, cause }
            }),
            Job::Write(job) => self.finish_write(*job, panic),
            Job::Park { lot, error } => self.finish_parking(lot, error.or(panic)),
            Job::Fetch(job) => self.finish_fetch(*job),
            Job::Coarse(job) => self.finish_coarse(*job, panic),
            Job::Recall(job) => self.pyramid.note_recalled(job.key, job.view),
            Job::Cache(job) => self.caching.finish_writing(job.has_succeeded),
            Job::Move(job) => self.finish_move(*job, panic),
            Job::Mesh(mut job) => {
                self.meshed += u64::from(is_done);
                if is_done && job.mesh.is_empty() {
                    // An empty mesh is never handed out, so the caller cannot recycle its buffer.
                    self.recycle(std::mem::take(&mut job.mesh));
                }
                self.report(panic.map(|cause| StreamError::Mesh {
                    key: job.key,
                    cause,
                }));
                self.meshing.finish(id, *job, is_done);
            }
        }
        true
    }

    fn take_back(
        &mut self,
        loan: Loan<ChunkKey, Chunk>,
        failure: Option<String>,
        as_error: fn(ChunkKey, String) -> StreamError,
    ) {
        let key = *loan.key();
        match self.loading.finish_chunk(loan, failure.is_some()) {
            Arrival::Loaded => {
                self.pending.note_loaded(key);
                self.pyramid.note_loaded(key);
                self.meshing.note_loaded(key);
                if key.level() > 0 && self.drawn_as_air.remove(&key) {
                    self.meshing.note_replaced(key);
                }
            }
            Arrival::Failed => {
                self.note_failed(key);
                self.report(failure.map(|cause| as_error(key, cause)));
            }
            Arrival::Nothing => {}
        }
    }

    fn note_failed(&mut self, key: ChunkKey) {
        self.pending.note_failed(key);
        self.pyramid.note_arrived(key);
        self.meshing.note_loaded(key);
    }

    pub(super) fn report(&mut self, error: Option<StreamError>) {
        self.errors.extend(error);
        if self.errors.len() > MAX_ERRORS {
            self.errors.pop_front();
        }
    }
}
