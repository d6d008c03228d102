//! The chunks that the viewers want, within the limit on their number.

use std::mem;

use voxweir_voxel::{BaseWorld, ChunkKey};

use super::cut::{Cut, Limits};
use crate::Viewer;
use crate::occupancy::Occupancy;

/// How much the distances shrink each time they take in too many chunks.
const SHRINK: f64 = 0.75;

pub(super) struct View {
    limits: Limits,
    viewers: Vec<Viewer>,
    /// The share of the viewers' distances that fits within the limit on chunks.
    reach: f64,
    cuts: Cuts,
    last: Cuts,
}

#[derive(Default)]
struct Cuts {
    meshed: Cut,
    /// What the viewers without meshes load.
    unmeshed: Cut,
}

impl View {
    pub(super) fn new(hysteresis: f64, max_shown: usize) -> Self {
        Self {
            limits: Limits {
                hysteresis,
                max_shown,
            },
            viewers: Vec::new(),
            reach: 1.0,
            cuts: Cuts::default(),
            last: Cuts::default(),
        }
    }

    pub(super) fn reach(&self) -> f64 {
        self.reach
    }

    pub(super) fn is_of(&self, viewers: &[Viewer]) -> bool {
        self.viewers == viewers
    }

    /// Whether any viewer accepts less than full detail. If none does, the base world is never asked for it.
    pub(super) fn has_levels(&self) -> bool {
        let has_levels = |viewer: &Viewer| viewer.detail_distance() < viewer.view_distance();
        self.viewers.iter().any(has_levels)
    }

    pub(super) fn meshed(&self) -> &Cut {
        &self.cuts.meshed
    }

    /// What the last [`follow`](Self::follow) added to the chunks that are loaded and not meshed.
    pub(super) fn newly_unmeshed(&self) -> impl Iterator<Item = ChunkKey> {
        self.cuts.unmeshed.missing_from(&self.last.unmeshed)
    }

    pub(super) fn no_longer_unmeshed(&self) -> impl Iterator<Item = ChunkKey> {
        self.last.unmeshed.missing_from(&self.cuts.unmeshed)
    }

    pub(super) fn follow<G: BaseWorld>(&mut self, viewers: &[Viewer], occupancy: &Occupancy<G>) {
        // A reduced reach stays until the distances change: growing it back would only thrash.
        let same_distances = viewers.len() == self.viewers.len()
            && viewers
                .iter()
                .zip(&self.viewers)
                .all(|(a, b)| a.sees_as_far_as(b));
        if !same_distances {
            self.reach = 1.0;
        }
        viewers.clone_into(&mut self.viewers);
        mem::swap(&mut self.cuts, &mut self.last);
        while !self.cut_within_limit(occupancy) {
            self.reach *= SHRINK;
        }
    }

    fn cut_within_limit<G: BaseWorld>(&mut self, occupancy: &Occupancy<G>) -> bool {
        let scaled = || self.viewers.iter().map(|viewer| viewer.scaled(self.reach));
        // Every viewer gets the chunk that it is in, whatever the limit.
        let is_smallest = scaled().all(|viewer| viewer.view_distance() < 1.0);
        let limits = if is_smallest {
            Limits::NONE
        } else {
            self.limits
        };
        let (meshed, unmeshed): (Vec<_>, Vec<_>) = scaled().partition(Viewer::is_meshed);
        [
            (&mut self.cuts.meshed, &self.last.meshed, meshed),
            (&mut self.cuts.unmeshed, &self.last.unmeshed, unmeshed),
        ]
        .into_iter()
        .all(|(cut, last, viewers)| cut.rebuild(last, &viewers, occupancy, limits).is_continue())
    }
}
