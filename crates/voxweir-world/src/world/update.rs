//! The world's work in one frame.

use std::mem;
use std::time::{Duration, Instant};

use tracing::trace_span;
use voxweir_mesh::{Mesher, SwapGroup};
use voxweir_voxel::BaseWorld;

use super::World;
use crate::jobs::Errand;
use crate::protocol::{ChunkNews, MOST_SPENT_MESHES, Order, Report};
use crate::resident::Arrival;
use crate::{Budget, StreamError, Viewer};

/// How many items of each kind of work are done between two readings of the clock.
const ITEMS_A_ROUND: usize = 16;

/// Edits that wait stop being applied once about this many meshes are due, so that no group is too large
/// for a frame.
const MOST_IN_A_BATCH: usize = 256;

/// What part of its time an update gives to chunks that only the view has asked for. In motion they
/// are at its rim. At rest the view is filling, and a loading screen may be waiting for the last.
const DIVISOR_IN_MOTION: u32 = 32;
const DIVISOR_AT_REST: u32 = 4;

const MAX_ERRORS: usize = 256;

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// Follows the viewers, exchanges work with the other threads under one lock, and returns the
    /// mesh changes that are ready, oldest first. Call it once a frame. It never blocks.
    ///
    /// No mesh that it returns is empty: a chunk that loses its last face is removed. A mesh is of
    /// its chunk's voxels, so scale it by [`voxel_width`](voxweir_voxel::ChunkKey::voxel_width) and
    /// move it to [`origin`](voxweir_voxel::ChunkKey::origin).
    #[must_use = "each mesh change is handed out only once"]
    pub fn update(&mut self, viewers: &[Viewer], budget: Budget) -> Vec<SwapGroup<M::Output>> {
        let _span = trace_span!("update world").entered();
        let start = Instant::now();
        if let Some(order) = self.following.follow(viewers) {
            self.link.order(self.following.rank(viewers));
            self.link.order(order);
            self.progress.note_viewers(self.link.orders_given());
        } else if !self.link.status.view.is_complete && self.following.has_turned(viewers) {
            self.link.order(self.following.rank(viewers));
        }
        self.trim_events();
        self.autosave_if_due(start);
        // An edit that needs no chunk to load leaves with this exchange.
        self.work_one_round(false);
        self.send_edits();
        if !self.link.is_in_step() || !self.link.status.view.is_complete {
            self.link.orders.frame = Some(budget.mesh_bytes);
        }
        self.link.trade();
        let most_unread = self.link.reports.list.len() * 15 / 16;
        let leisurely_divisor = if self.following.keeps_moving() {
            DIVISOR_IN_MOTION
        } else {
            DIVISOR_AT_REST
        };
        loop {
            self.has_work_left = self.work_one_round(false);
            // A plan brings chunks in bursts. If nothing waits for them, they are spread over a few frames.
            let is_leisurely = self.pending.is_idle()
                && self.awaited_areas.is_empty()
                && !self.is_light_awaited()
                && self.link.reports.list.len() <= most_unread;
            let time = budget.time / if is_leisurely { leisurely_divisor } else { 1 };
            if !self.has_work_left || start.elapsed() >= time {
                break;
            }
        }
        self.notice_ready_areas();
        self.make_awaited_light(start, budget.time);
        (self.progress).end_update(self.link.status, self.link.reports.list.is_empty());
        self.groups_handed_out += self.link.reports.groups.len() as u64;
        mem::take(&mut self.link.reports.groups)
    }

    /// Gives back a mesh that is no longer needed, so that a later one can reuse its memory. A few
    /// hundred are kept. The rest are dropped: by another thread, or at once past a few thousand.
    pub fn recycle(&mut self, mesh: M::Output) {
        let spent = &mut self.link.orders.spent_meshes;
        spent.extend((spent.len() < MOST_SPENT_MESHES).then_some(mesh));
    }

    /// Sleeps until a worker has something for the next update, or for `timeout`. It returns at once
    /// if there is nothing to wait for. This is for programs that have no frames to pace them.
    pub fn wait(&mut self, timeout: Duration) {
        if !self.has_work_left {
            self.trade();
            if !self.link.reports.has_work() {
                self.link.wait(timeout);
            }
        }
    }

    /// With [`Threads::Stepped`](crate::Threads::Stepped), does on this thread a little of the work of
    /// each thread that there would be, from what updates have handed over: one job of each kind, and
    /// the streaming around them. Returns whether there was any.
    pub fn step(&mut self) -> bool {
        self.link.step()
    }

    /// The streamer must have an edit no later than the write that saves it.
    pub(super) fn trade(&mut self) {
        self.send_edits();
        self.link.trade();
    }

    fn send_edits(&mut self) {
        let changes_view = self.has_unsent_edits_to_show();
        self.has_sent_unsaved_edits |= self.resident.unsent_edits() > 0;
        self.resident.send_edits(&mut self.link.orders);
        if changes_view {
            self.note_change_of_view();
        }
        if self.saving.unsaved() == 0 && mem::take(&mut self.has_sent_unsaved_edits) {
            self.link.order(Order::Saved);
        }
    }

    pub(super) fn has_unsent_edits_to_show(&self) -> bool {
        self.resident.unsent_edits() > 0
            && (self.following.has_meshed_viewers() || self.has_coarse_areas())
    }

    /// The view is not complete until the streamer has taken the orders so far.
    pub(super) fn note_change_of_view(&mut self) {
        self.progress.note_change(self.link.orders_given());
    }

    /// Does a little of every kind of work, so that a short budget starves none. Returns whether
    /// there was any. A flush hands out no meshes, so it cannot wait for room among them.
    pub(super) fn work_one_round(&mut self, is_flushing: bool) -> bool {
        self.renew_blocks();
        self.prefetch_reports();
        let items = (0..ITEMS_A_ROUND).take_while(|_| {
            self.read_one_report() | self.admit_one() | self.write_if_due() | self.park_if_due()
        });
        let has_worked = items.count() > 0;
        let due = self.resident.unsent_edits() + self.link.status.view.edited_leaves;
        let is_batch_full = self.following.has_meshed_viewers() && due >= MOST_IN_A_BATCH;
        (is_flushing || !is_batch_full) && self.apply_some(ITEMS_A_ROUND) || has_worked
    }

    /// Other threads have had the caches since the last frame, so nearly every report would miss them.
    fn prefetch_reports(&self) {
        if !self.link.reports.list.is_empty() {
            let reports = self.link.reports.list.next_few().take(2 * ITEMS_A_ROUND);
            self.resident
                .prefetch(reports.filter_map(|report| match report {
                    Report::Chunk(news) => Some(news.key),
                    _ => None,
                }));
        }
    }

    fn read_one_report(&mut self) -> bool {
        match self.link.pop_report() {
            None => return false,
            Some(Report::Chunk(news)) => self.receive(news),
            Some(Report::Error(error)) => self.report(Some(*error)),
            Some(Report::Ran(ran)) => match *ran {
                (Errand::Write(job), panic) => self.finish_write(*job, panic),
                (Errand::Park { lot, failure }, panic) => {
                    self.finish_parking(lot, failure.or(panic))
                }
                (Errand::Fetch(job), _) => self.finish_fetch(*job),
                (Errand::Move(job), panic) => self.finish_move(*job, panic),
            },
            Some(Report::Halted) => {
                for key in self.resident.cut_off() {
                    self.pending.note_failed(key);
                }
            }
        }
        true
    }

    fn receive(&mut self, news: ChunkNews) {
        let key = news.key;
        if self.resident.leaves_view(&news) && self.saving.is_unsaved(key) {
            self.saving.want(self.next_serial);
        }
        match self.resident.receive(news, &mut self.link.orders) {
            Arrival::Loaded => self.pending.note_loaded(key),
            Arrival::Failed => self.pending.note_failed(key),
            Arrival::Nothing => {}
        }
    }

    pub(super) fn report(&mut self, error: Option<StreamError>) {
        self.errors.extend(error);
        if self.errors.len() > MAX_ERRORS {
            self.errors.pop_front();
        }
    }
}
