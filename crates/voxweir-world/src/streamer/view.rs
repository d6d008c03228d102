//! The streamer's state, its work in a round, and what it can tell of a chunk.

use tracing::trace_span;
use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, Chunk, ChunkKey};

use super::back_off::BackOff;
use super::caching::Caching;
use super::loading::{Event, Hold, Loading};
use super::meshing::Meshing;
use super::planning::Planning;
use super::{ITEMS_A_ROUND, Requests};
use crate::coarse::{Pyramid, Reach};
use crate::haste::Haste;
use crate::jobs::CoarseJob;
use crate::occupancy::Occupancy;
use crate::plan::{Planner, Step};
use crate::protocol::{Report, Reports, ViewStatus};
use crate::shared_blocks::SharedBlocks;
use crate::sync::Arc;
use crate::voxels::Scratch;
use crate::{ChunkStage, WorldOptions};

/// They are cheap, and no region is asked for until all are applied.
const STEPS_A_ROUND: usize = 2048;
const COLUMNS_A_ROUND: usize = 256;

/// What the tables of the streamer and the planner take for a chunk in memory, with its share of their
/// spare capacity.
const TABLE_BYTES_A_CHUNK: usize = 768;

pub(crate) struct View<G: BaseWorld, M: Mesher> {
    pub(super) blocks: Arc<SharedBlocks>,
    pub(super) planning: Planning<G>,
    pub(super) loading: Loading<G>,
    pub(super) meshing: Meshing<M>,
    pub(super) pyramid: Pyramid,
    pub(super) caching: Caching,
    /// Coarse jobs to which the base world has said "not yet", and those of them to run again now.
    pub(super) unanswered: BackOff<CoarseJob>,
    pub(super) to_ask_again: Vec<CoarseJob>,
    /// Edited chunks that are held until a plan has taken them in.
    pub(super) unplanned: Vec<ChunkKey>,
    pub(super) generated: u64,
    pub(super) meshed: u64,
}

impl<G: BaseWorld, M: Mesher> View<G, M> {
    pub(super) fn new(
        base: &Arc<G>,
        mesher: Arc<M>,
        blocks: &Arc<SharedBlocks>,
        mut stored: Vec<ChunkKey>,
        options: &WorldOptions,
    ) -> Self {
        let mut reach = Reach::default();
        stored.iter().for_each(|&key| reach.note_edited(key));
        let mut occupancy = Occupancy::new(Arc::clone(base));
        stored.retain(|&key| !occupancy.note_edited(key).is_empty());
        let planner = Planner::new(
            Occupancy::new(Arc::clone(base)),
            options.hysteresis,
            options.max_chunks_in_view,
        );
        Self {
            planning: Planning::new(planner, stored),
            loading: Loading::new(occupancy, reach),
            meshing: Meshing::new(mesher, blocks.current()),
            blocks: Arc::clone(blocks),
            pyramid: Pyramid::default(),
            caching: Caching::default(),
            unanswered: BackOff::default(),
            to_ask_again: Vec::new(),
            unplanned: Vec::new(),
            generated: 0,
            meshed: 0,
        }
    }

    /// Does a little of every kind of work, so that none starves. Returns whether there was any.
    pub(super) fn work(
        &mut self,
        requests: &mut Requests<G, M>,
        reports: &mut Reports<M::Output>,
    ) -> bool {
        let mut has_worked = repeat(STEPS_A_ROUND, || self.apply_one_step(requests));
        has_worked |= repeat(ITEMS_A_ROUND, || {
            self.follow_loading(requests);
            self.coarsen_one(requests)
        });
        self.follow_loading(requests);
        if !self.planning.is_behind_edits() {
            self.meshing.note_planned();
            for key in self.unplanned.drain(..) {
                self.loading.release(key, Hold::Unplanned, requests);
            }
        }
        // Once a plan is applied, the columns ask for their chunks before any region is asked for.
        let columns = if self.planning.has_steps() {
            0
        } else {
            COLUMNS_A_ROUND
        };
        has_worked |= self.meshing.shade(columns, &mut self.loading, requests);
        has_worked |= self.meshing.start_batches(&self.loading, requests);
        has_worked |= self
            .meshing
            .swap_ready(!self.planning.keeps_moving, requests);
        has_worked |= self.planning.request_if_due(&mut self.meshing, requests);
        has_worked |= self.cache_if_due(requests);
        has_worked |= repeat(ITEMS_A_ROUND, || {
            let is_planned = !self.planning.has_steps();
            self.meshing.request_one(&self.loading, requests)
                | self.loading.request_one(is_planned, requests)
        });

        self.loading.drop_plain_voxels(self.meshing.is_idle());
        // A failure comes before the news of its chunk, so that a flush that it ends can give the cause.
        let errors = self.loading.errors.drain(..);
        reports.list.extend(errors.map(Box::new).map(Report::Error));
        let news = self.loading.news.drain(..);
        reports.list.extend(news.map(Report::Chunk));
        self.meshing.hand_out(&mut reports.groups, requests);
        has_worked
    }

    fn apply_one_step(&mut self, requests: &mut Requests<G, M>) -> bool {
        match self.planning.next_step() {
            None => return false,
            Some(Step::Load(key, haste)) => self.loading.hold(key, Hold::View, haste, requests),
            Some(Step::Fill(key, haste)) => self.loading.hold_filled(key, haste, requests),
            Some(Step::Hasten(key)) => self.loading.hasten(key, Haste::Early, requests),
            Some(Step::Show(key, want)) => self.meshing.show(key, want),
            Some(Step::Hide(key)) => self.meshing.hide(key),
            Some(Step::Unload(key)) => self.loading.release(key, Hold::View, requests),
            Some(Step::Resume) => self.meshing.swaps.resume(),
            Some(Step::BeginSwaps) => self.meshing.swaps.expect(self.planning.take_swaps()),
        }
        true
    }

    /// Tells the pyramid and the leaves what has become of the chunks that they wait for.
    pub(super) fn follow_loading(&mut self, requests: &mut Requests<G, M>) {
        while let Some((key, event)) = self.loading.pop_event() {
            match event {
                Event::AwaitsEdits(haste) => self.pyramid.ask_for_view(key, haste),
                Event::Loaded => {
                    self.pyramid.note_loaded(key);
                    self.meshing.note_loaded(key, &self.loading);
                }
                Event::Failed => {
                    self.pyramid.note_arrived(key);
                    self.meshing.note_loaded(key, &self.loading);
                }
                Event::Dropped => {
                    for key in self.pyramid.withdraw(key) {
                        self.loading.release(key, Hold::Pyramid, requests);
                    }
                }
                Event::Replaced => self.meshing.note_replaced(key),
            }
        }
    }

    /// Takes the registry that the results to be collected were made with.
    pub(super) fn renew_blocks(&mut self, reports: &mut Reports<M::Output>) {
        let new = self.blocks.current();
        if Arc::ptr_eq(&new, &self.meshing.blocks) {
            return;
        }
        let old = self.meshing.follow_blocks(Arc::clone(&new));
        if old.restyles() != new.restyles() {
            let _span = trace_span!("restyle").entered();
            self.restyle(&old, &new);
        }
        reports.blocks = Some(new);
    }

    pub(super) fn status(&self) -> ViewStatus {
        let (leaves, chunks) = (self.meshing.counts(), self.loading.counts());
        let is_planned = self.planning.is_current();
        ViewStatus {
            generated: self.generated,
            meshed: self.meshed,
            coarse_chunks: chunks.coarse,
            coarse_bytes: chunks.coarse_bytes,
            overhead_bytes: chunks.loaded * TABLE_BYTES_A_CHUNK
                + self.loading.region_bytes()
                + self.pyramid.bytes()
                + self.meshing.sky_bytes()
                + self.meshing.swaps.held_bytes(),
            in_view: leaves.in_view,
            missing: leaves.missing,
            failed: self.loading.failed() + self.meshing.failed(),
            shortfall: 1.0 - self.planning.reach,
            edited_leaves: self.meshing.edited_leaves(),
            is_planned,
            is_complete: is_planned
                && self.planning.is_final()
                && self.loading.is_idle()
                && self.pyramid.is_idle()
                && self.meshing.is_idle(),
            is_coarse_current: self.pyramid.is_idle(),
            has_unanswered: self.loading.unanswered() + self.unanswered.len() > 0,
            has_views_to_cache: !self.caching.unwritten.is_empty(),
        }
    }

    /// How far a leaf has got, given how many groups the main thread has handed out.
    pub(crate) fn stage(&self, key: ChunkKey, groups: u64) -> Option<ChunkStage> {
        let stage = self.meshing.stage(key, groups)?;
        Some(self.loading.stage(key).unwrap_or(stage))
    }

    pub(crate) fn copy_of_chunk(&self, key: ChunkKey) -> Option<Chunk> {
        let voxels = self.loading.voxels(key)?;
        Some(voxels.read(&mut Scratch::default()).clone())
    }

    pub(crate) fn is_in_view(&self, key: ChunkKey) -> bool {
        self.meshing.is_in_view(key)
    }

    pub(crate) fn in_view(&self) -> impl Iterator<Item = ChunkKey> {
        self.meshing.in_view()
    }
}

/// Returns whether there was anything to do.
fn repeat(most: usize, mut do_one: impl FnMut() -> bool) -> bool {
    (0..most).take_while(|_| do_one()).count() > 0
}
