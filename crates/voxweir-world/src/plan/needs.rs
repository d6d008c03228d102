//! Which chunks the leaves need in memory.

use std::mem;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_voxel::{BaseWorld, ChunkKey};

use super::Step;
use crate::haste::Haste;
use crate::occupancy::Occupancy;

#[derive(Default)]
pub(super) struct Needs {
    needs: HashMap<ChunkKey, Need>,
    /// At full detail, and at the other levels.
    loaded: [usize; 2],
}

struct Need {
    /// How many leaves need it.
    leaves: u8,
    /// False while the chunk is known to be air.
    is_loaded: bool,
    haste: Haste,
}

impl Needs {
    /// How many of the chunks are not known to be air: at full detail, and at the other levels.
    pub(super) fn loaded(&self) -> [usize; 2] {
        self.loaded
    }

    /// Terrain needs about two chunks for each leaf, air included.
    pub(super) fn make_room_for(&mut self, leaves: usize) {
        (self.needs).reserve((2 * leaves).saturating_sub(self.needs.len()));
    }

    pub(super) fn add<G: BaseWorld>(
        &mut self,
        key: ChunkKey,
        haste: Haste,
        occupancy: &Occupancy<G>,
        steps: &mut Vec<Step>,
    ) {
        let need = self.needs.entry(key).or_insert_with(|| {
            let is_loaded = !occupancy.is_air(key);
            self.loaded[usize::from(key.level() > 0)] += usize::from(is_loaded);
            steps.extend(is_loaded.then_some(Step::Load(key, haste)));
            Need {
                leaves: 0,
                is_loaded,
                haste,
            }
        });
        need.leaves += 1;
        if haste > need.haste {
            self.hasten(key, steps);
        }
    }

    pub(super) fn hasten(&mut self, key: ChunkKey, steps: &mut Vec<Step>) {
        if let Some(need) = self.needs.get_mut(&key)
            && mem::replace(&mut need.haste, Haste::Early) == Haste::Normal
            && need.is_loaded
        {
            steps.push(Step::Hasten(key));
        }
    }

    /// The chunk is no longer known to be air.
    pub(super) fn note_filled(&mut self, key: ChunkKey, steps: &mut Vec<Step>) {
        if let Some(need) = self.needs.get_mut(&key)
            && !mem::replace(&mut need.is_loaded, true)
        {
            self.loaded[usize::from(key.level() > 0)] += 1;
            steps.push(Step::Fill(key, need.haste));
        }
    }

    pub(super) fn release(&mut self, key: ChunkKey, steps: &mut Vec<Step>) {
        if let Entry::Occupied(mut need) = self.needs.entry(key) {
            need.get_mut().leaves -= 1;
            if need.get().leaves == 0 && need.remove().is_loaded {
                self.loaded[usize::from(key.level() > 0)] -= 1;
                steps.push(Step::Unload(key));
            }
        }
    }
}
