//! The naive design's planner. It compares each view with the last, so that the main thread visits
//! only the chunks that change.

use std::mem::{replace, take};
use std::sync::{Arc, Mutex, OnceLock};

use hashbrown::{HashMap, HashSet};
use voxweir_terrain::{Terrain, TerrainRegion};
use voxweir_voxel::{Chunk, ChunkKey, FaceSet, Generator};

use crate::wanted::Wanted;

pub(crate) type Shared = Arc<Mutex<Chunk>>;
pub(crate) type Region = Arc<OnceLock<TerrainRegion>>;

pub(crate) struct Plan {
    /// Nearest first.
    pub(crate) new_chunks: Vec<(ChunkKey, Shared, Region)>,
    pub(crate) dropped_chunks: Vec<ChunkKey>,
    /// The chunks to draw that are new, or have other seams.
    pub(crate) changed_leaves: Vec<(ChunkKey, FaceSet)>,
    pub(crate) dropped_leaves: Vec<ChunkKey>,
}

pub(crate) struct Planner {
    terrain: Terrain,
    leaves: HashMap<ChunkKey, FaceSet>,
    chunks: HashSet<ChunkKey>,
    regions: HashMap<ChunkKey, Region>,
}

impl Planner {
    pub(crate) fn new(terrain: Terrain) -> Self {
        Self {
            terrain,
            leaves: HashMap::new(),
            chunks: HashSet::new(),
            regions: HashMap::new(),
        }
    }

    pub(crate) fn plan(&mut self, position: [f64; 3]) -> Plan {
        let Wanted { leaves, chunks } = Wanted::around(position, &self.terrain);
        let (mut old_chunks, mut old_regions) = (take(&mut self.chunks), take(&mut self.regions));
        let mut new_chunks = Vec::new();
        for key in chunks {
            let region = self.regions.entry(self.terrain.region_of(key));
            let region =
                region.or_insert_with_key(|key| old_regions.remove(key).unwrap_or_default());
            if !old_chunks.remove(&key) {
                new_chunks.push((key, Shared::default(), Arc::clone(region)));
            }
            self.chunks.insert(key);
        }
        let mut old_leaves = replace(&mut self.leaves, leaves);
        let leaves = self.leaves.iter().map(|(&key, &seams)| (key, seams));
        let changed = leaves.filter(|(key, seams)| old_leaves.remove(key) != Some(*seams));
        Plan {
            new_chunks,
            dropped_chunks: old_chunks.into_iter().collect(),
            changed_leaves: changed.collect(),
            dropped_leaves: old_leaves.into_keys().collect(),
        }
    }
}
