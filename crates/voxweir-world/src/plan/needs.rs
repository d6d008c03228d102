//! Which chunks the leaves need in memory.

use std::mem;

use voxweir_voxel::{BaseWorld, ChunkKey};

use super::Step;
use crate::chunk_map::ChunkMap;
use crate::haste::Haste;
use crate::occupancy::Occupancy;

#[derive(Default)]
pub(super) struct Needs {
    needs: ChunkMap<Need>,
}

struct Need {
    /// How many leaves need it.
    leaves: u8,
    /// False while the chunk is known to be air.
    is_loaded: bool,
    haste: Haste,
}

impl Need {
    /// Counts one more leaf that needs a chunk. Returns the need if it is a new one.
    #[inline]
    fn add<G: BaseWorld>(
        (key, need): (ChunkKey, Option<&mut Self>),
        haste: Haste,
        occupancy: &Occupancy<G>,
        steps: &mut Vec<Step>,
    ) -> Option<Self> {
        if let Some(need) = need {
            need.leaves += 1;
            if haste > need.haste {
                need.hasten(key, steps);
            }
            return None;
        }
        let is_loaded = !occupancy.is_air(key);
        steps.extend(is_loaded.then_some(Step::Load(key, haste)));
        Some(Self {
            leaves: 1,
            is_loaded,
            haste,
        })
    }

    fn hasten(&mut self, key: ChunkKey, steps: &mut Vec<Step>) {
        if mem::replace(&mut self.haste, Haste::Early) == Haste::Normal && self.is_loaded {
            steps.push(Step::Hasten(key));
        }
    }

    /// Counts one leaf fewer. Returns whether that was the last.
    fn release(&mut self, key: ChunkKey, steps: &mut Vec<Step>) -> bool {
        self.leaves -= 1;
        steps.extend((self.leaves == 0 && self.is_loaded).then_some(Step::Unload(key)));
        self.leaves == 0
    }
}

impl Needs {
    /// For a leaf that is not meshed, and so needs only itself.
    pub(super) fn add<G: BaseWorld>(
        &mut self,
        key: ChunkKey,
        occupancy: &Occupancy<G>,
        steps: &mut Vec<Step>,
    ) {
        let chunk = (key, self.needs.get_mut(key));
        if let Some(new) = Need::add(chunk, Haste::Normal, occupancy, steps) {
            self.needs.insert(key, new);
        }
    }

    /// For a leaf that is meshed, and so needs the chunks around it too.
    pub(super) fn add_around<G: BaseWorld>(
        &mut self,
        leaf: ChunkKey,
        haste: Haste,
        occupancy: &Occupancy<G>,
        steps: &mut Vec<Step>,
    ) {
        (self.needs).change_around(leaf, |key, need| {
            Need::add((key, need), haste, occupancy, steps)
        });
    }

    pub(super) fn hasten_around(&mut self, leaf: ChunkKey, steps: &mut Vec<Step>) {
        self.needs.change_around(leaf, |key, need| {
            need?.hasten(key, steps);
            None
        });
    }

    /// The chunk is no longer known to be air.
    pub(super) fn note_filled(&mut self, key: ChunkKey, steps: &mut Vec<Step>) {
        if let Some(need) = self.needs.get_mut(key)
            && !mem::replace(&mut need.is_loaded, true)
        {
            steps.push(Step::Fill(key, need.haste));
        }
    }

    pub(super) fn release(&mut self, key: ChunkKey, steps: &mut Vec<Step>) {
        if (self.needs.get_mut(key)).is_some_and(|need| need.release(key, steps)) {
            self.needs.remove(key);
        }
    }

    pub(super) fn release_around(&mut self, leaf: ChunkKey, steps: &mut Vec<Step>) {
        (self.needs).retain_around(leaf, |key, need| !need.release(key, steps));
    }
}
