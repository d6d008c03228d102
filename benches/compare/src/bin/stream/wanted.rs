//! The chunks that a viewer wants, found the plain way: by walking the whole octree.

use hashbrown::{HashMap, HashSet};

use voxweir_mesh::Neighbourhood;
use voxweir_terrain::Terrain;
use voxweir_voxel::{BlockBox, ChunkKey, Face, FaceSet, Generator, MAX_LEVEL};

use crate::scene::{DETAIL_DISTANCE, VIEW_DISTANCE};

#[derive(Default)]
pub(crate) struct Wanted {
    /// The chunks to draw, with their seams.
    pub(crate) leaves: HashMap<ChunkKey, FaceSet>,
    /// Those and their neighbours, but for known air, nearest first.
    pub(crate) chunks: Vec<ChunkKey>,
}

impl Wanted {
    pub(crate) fn around(position: [f64; 3], terrain: &Terrain) -> Self {
        let corner = |reach: f64| position.map(|c| (c + reach) as i32).into();
        let reach = BlockBox::new(corner(-VIEW_DISTANCE), corner(VIEW_DISTANCE));
        let mut to_visit: Vec<_> = ChunkKey::covering(reach, MAX_LEVEL).collect();
        let (mut leaves, mut splits) = (HashSet::new(), HashSet::new());
        while let Some(key) = to_visit.pop() {
            let distance = key.distance_squared(position).sqrt();
            if distance > VIEW_DISTANCE || terrain.is_buried(key) || terrain.is_air(key) {
                continue;
            }
            let splits_within = DETAIL_DISTANCE * f64::from(key.voxel_width()) / 2.0;
            if let Some(children) = key.children().filter(|_| distance <= splits_within) {
                splits.insert(key);
                to_visit.extend(children);
            } else {
                leaves.insert(key);
            }
        }

        let is_at_another_level = |key: ChunkKey| {
            !leaves.contains(&key)
                && (splits.contains(&key) || key.ancestors().any(|key| leaves.contains(&key)))
        };
        let seams = |key: ChunkKey| {
            let faces = Face::ALL.into_iter();
            faces
                .filter(|&face| is_at_another_level(key.neighbour(face)))
                .collect()
        };
        let touched: HashSet<_> = leaves.iter().flat_map(|&key| around(key)).collect();
        let mut chunks: Vec<_> = touched
            .into_iter()
            .filter(|&key| !terrain.is_air(key))
            .collect();
        chunks.sort_by_cached_key(|&key| (key.distance_squared(position) as u64, key));
        Self {
            leaves: leaves.iter().map(|&key| (key, seams(key))).collect(),
            chunks,
        }
    }
}

pub(crate) fn around(key: ChunkKey) -> [ChunkKey; 27] {
    Neighbourhood::OFFSETS.map(|offset| key.offset(offset))
}
