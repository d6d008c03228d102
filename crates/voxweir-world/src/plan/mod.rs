//! Works out which chunks the viewers want, and how that differs from the last time.
//!
//! This costs time in proportion to what is in view, so it runs on a worker. The main thread sees
//! only the differences.

mod cut;

use std::mem;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_mesh::Neighbourhood;
use voxweir_voxel::{ChunkKey, FaceSet, Generator};

use self::cut::{Cut, Limits};
use crate::Viewer;
use crate::occupancy::Occupancy;

/// How much the distances shrink each time they take in too many chunks.
const SHRINK: f64 = 0.75;

/// One difference between two plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// The chunk's voxels are needed, for its own mesh or a neighbour's.
    Load(ChunkKey),
    /// The chunk is to be drawn with these seams. It may be drawn with others already.
    Show(ChunkKey, FaceSet),
    Hide(ChunkKey),
    Unload(ChunkKey),
}

pub(crate) struct Planner<G> {
    occupancy: Occupancy<G>,
    limits: Limits,
    viewers: Vec<Viewer>,
    /// The share of the viewers' distances that fits within the limit on chunks.
    reach: f64,
    cuts: Cuts,
    /// The cuts before those, kept for their buffers.
    spare: Cuts,
    needs: HashMap<ChunkKey, Need>,
}

#[derive(Default)]
struct Cuts {
    shown: Cut,
    /// What the viewers without meshes load.
    unmeshed: Cut,
}

/// A chunk that is a leaf of either cut, or touches one that is shown.
struct Need {
    /// How many leaves need it.
    leaves: u8,
    /// False while the chunk is known to be air.
    is_loaded: bool,
}

impl<G: Generator> Planner<G> {
    pub(crate) fn new(occupancy: Occupancy<G>, hysteresis: f64, max_shown: usize) -> Self {
        Self {
            occupancy,
            limits: Limits {
                hysteresis,
                max_shown,
            },
            viewers: Vec::new(),
            reach: 1.0,
            cuts: Cuts::default(),
            spare: Cuts::default(),
            needs: HashMap::new(),
        }
    }

    pub(crate) fn reach(&self) -> f64 {
        self.reach
    }

    /// The steps from the last plan to this one. Loads and shows come first, nearest first, so
    /// that a replacement is known before what it replaces is hidden.
    pub(crate) fn plan(&mut self, viewers: &[Viewer], newly_edited: &[ChunkKey]) -> Vec<Step> {
        let mut steps = Vec::new();
        for &key in newly_edited {
            self.note_edited(key, &mut steps);
        }
        let mut next = mem::take(&mut self.spare);
        self.cut_within_limit(viewers, &mut next);
        let last = mem::take(&mut self.cuts);

        for leaf in next.shown.changed_since(&last.shown) {
            if last.shown.seams(leaf.key).is_none() {
                around(leaf.key).for_each(|key| self.need(key, &mut steps));
            }
            steps.push(Step::Show(leaf.key, leaf.seams));
        }
        for leaf in next.unmeshed.changed_since(&last.unmeshed) {
            self.need(leaf.key, &mut steps);
        }
        // Every hide precedes every unload, so nothing is unloaded under a chunk that is shown.
        steps.extend(last.shown.missing_from(&next.shown).map(Step::Hide));
        let released = last.shown.missing_from(&next.shown).flat_map(around);
        for key in released.chain(last.unmeshed.missing_from(&next.unmeshed)) {
            self.release(key, &mut steps);
        }

        (self.cuts, self.spare) = (next, last);
        steps
    }

    fn cut_within_limit(&mut self, viewers: &[Viewer], next: &mut Cuts) {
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
        loop {
            let scaled: Vec<_> = viewers
                .iter()
                .map(|viewer| viewer.scaled(self.reach))
                .collect();
            // Every viewer gets the chunk that it is in, whatever the limit.
            let is_smallest = scaled.iter().all(|viewer| viewer.view_distance() < 1.0);
            let limits = if is_smallest {
                Limits::NONE
            } else {
                self.limits
            };
            let (meshed, unmeshed): (Vec<_>, Vec<_>) =
                scaled.into_iter().partition(Viewer::is_meshed);
            if next
                .shown
                .rebuild(&self.cuts.shown, &meshed, &self.occupancy, limits)
                .is_continue()
                && next
                    .unmeshed
                    .rebuild(&self.cuts.unmeshed, &unmeshed, &self.occupancy, limits)
                    .is_continue()
            {
                return;
            }
            self.reach *= SHRINK;
        }
    }

    /// An edit can put blocks where there was only air, at every level above it.
    fn note_edited(&mut self, edited: ChunkKey, steps: &mut Vec<Step>) {
        self.occupancy.edited.insert(edited);
        for key in [edited].into_iter().chain(edited.ancestors()) {
            if let Some(need) = self.needs.get_mut(&key)
                && !mem::replace(&mut need.is_loaded, true)
            {
                steps.push(Step::Load(key));
            }
        }
    }

    fn need(&mut self, key: ChunkKey, steps: &mut Vec<Step>) {
        let need = self.needs.entry(key).or_insert_with(|| {
            let is_loaded = !self.occupancy.is_air(key);
            steps.extend(is_loaded.then_some(Step::Load(key)));
            Need {
                leaves: 0,
                is_loaded,
            }
        });
        need.leaves += 1;
    }

    fn release(&mut self, key: ChunkKey, steps: &mut Vec<Step>) {
        if let Entry::Occupied(mut need) = self.needs.entry(key) {
            need.get_mut().leaves -= 1;
            if need.get().leaves == 0 && need.remove().is_loaded {
                steps.push(Step::Unload(key));
            }
        }
    }
}

fn around(key: ChunkKey) -> impl Iterator<Item = ChunkKey> {
    Neighbourhood::OFFSETS
        .into_iter()
        .map(move |offset| key.offset(offset))
}
