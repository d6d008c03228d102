//! Carries out the main thread's orders.

use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, BlockId, BlockRegistry, ChunkKey};

use super::loading::Hold;
use super::{Requests, View};
use crate::haste::Haste;
use crate::occupancy::with_face_neighbours;
use crate::protocol::Order;
use crate::touched::Touched;
use crate::voxels::Voxels;

impl<G: BaseWorld, M: Mesher> View<G, M> {
    pub(super) fn obey(&mut self, order: Order, requests: &mut Requests<G, M>) {
        match order {
            Order::Follow {
                viewers,
                keeps_moving,
            } => {
                self.meshing.follow_viewers(&viewers);
                self.planning.follow(viewers, keeps_moving);
            }
            Order::Rank(sights) => {
                (requests.scheduler).set_viewers_with_gazes(sights.iter().copied());
                self.planning.sights = sights;
            }
            Order::Hold(key, haste) => self.loading.hold(key, Hold::Main, haste, requests),
            Order::Release(key) => self.loading.release(key, Hold::Main, requests),
            Order::Edited(key, chunk, touched) => {
                self.loading
                    .set_loaded(key, Voxels::shared(chunk), requests);
                if !self.loading.reach.contains(key) {
                    self.loading.reach.note_edited(key);
                    if self.note_filled(key) {
                        self.hold_until_planned(key, requests);
                    }
                }
                self.note_changed_for_coarse(key);
                self.meshing.note_touched(key, touched);
            }
            Order::Filled(key) => {
                self.loading.filled.insert(key);
                self.note_filled(key);
            }
            Order::Rebased(key, chunk, touched) => {
                let is_unmeshed = self.loading.is_awaited_by_view(key);
                self.loading
                    .set_loaded(key, Voxels::shared(chunk), requests);
                if self.planning.is_behind_edits() {
                    self.hold_until_planned(key, requests);
                }
                self.loading.acknowledge_rebase(key);
                if let Some(touched) = touched.or((!is_unmeshed).then_some(Touched::ALL)) {
                    self.meshing.note_touched(key, touched);
                }
            }
            Order::RebasedCoarse(key, chunk) if self.loading.holds(key) => {
                (self.loading).set_loaded(key, Voxels::new(chunk, key.level()), requests);
            }
            Order::RebasedCoarse(..) => {}
            Order::Saved => self.caching.has_unsaved_edits = false,
            Order::Remesh(blocks) => self.meshing.remesh(blocks),
            Order::RetryFailed => {
                self.loading.retry_failed(requests);
                self.pyramid.retry_failed();
                self.meshing.retry_failed();
            }
            Order::AskAgain => self.ask_again(requests),
            Order::GiveUp => self.loading.give_up(),
            // Every round looks at the registry, and errands are not the view's.
            Order::Restyled | Order::Run(..) => {}
        }
    }

    /// Counts a frame for what the base world has put off.
    pub(super) fn ask_again(&mut self, requests: &mut Requests<G, M>) {
        self.loading.ask_again(requests);
        self.to_ask_again.extend(self.unanswered.advance());
    }

    /// Tells the plan of the air and the buried rock that blocks in this chunk bring into view. Returns whether they may show.
    fn note_filled(&mut self, key: ChunkKey) -> bool {
        let occupancy = &mut self.loading.occupancy;
        let Some(&finest) = occupancy.note_edited(key).first() else {
            return false;
        };
        let may_show = (finest == key || occupancy.touches_buried(key))
            && (self.planning.has_viewers() || self.meshing.has_leaves());
        self.planning.note_filled(key, may_show);
        if may_show {
            with_face_neighbours(key).for_each(|key| self.meshing.note_unplanned(key));
        }
        may_show
    }

    /// Otherwise the leaves around it would take it for air if it were dropped, and the main thread would see it leave and come back.
    fn hold_until_planned(&mut self, key: ChunkKey, requests: &mut Requests<G, M>) {
        self.loading
            .hold(key, Hold::Unplanned, Haste::Urgent, requests);
        self.unplanned.push(key);
    }

    /// Meshes again what holds a block whose look has changed.
    pub(super) fn restyle(&mut self, old: &BlockRegistry, new: &BlockRegistry) {
        let pairs = (0..=u16::MAX).zip(old.as_slice().iter().zip(new.as_slice()));
        let changed = pairs.filter(|(_, (old, new))| old != new);
        let changed: Vec<_> = changed.map(|(id, _)| BlockId::new(id)).collect();
        self.forget_coarse();
        let holds = |voxels: &Voxels| changed.iter().any(|&block| voxels.may_hold(block));
        let mut chunks: Vec<_> =
            (self.loading.loaded().map(|(key, it)| (key, holds(it)))).collect();
        chunks.sort_unstable();
        for (key, holds) in chunks {
            if holds {
                self.meshing.note_replaced(key);
            }
            // A cell's summary depends on which of its blocks are opaque.
            if self.loading.is_made_by_pyramid(key) {
                self.refresh(key);
            }
        }
    }
}
