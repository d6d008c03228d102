//! A patch of real terrain.

use std::collections::HashMap;

use voxweir_mesh::{GreedyMesher, MeshChange, Mesher, Neighbourhood, QuadMesh};
use voxweir_terrain::Terrain;
use voxweir_voxel::{BlockBox, BlockPos, BlockRegistry, Chunk, ChunkKey, Face, Generator};

use crate::scenery::scramble;

/// Full detail in a square around the origin, with a strip at the next level along its +x side.
pub(crate) struct Land {
    pub(crate) blocks: BlockRegistry,
    pub(crate) chunks: HashMap<ChunkKey, Chunk>,
}

pub(crate) fn keys(level: u8, margin: i32) -> impl Iterator<Item = ChunkKey> {
    let (low, high) = [
        ([-96, -128, -96], [63, 127, 63]),
        ([64, -128, -128], [127, 127, 63]),
    ][usize::from(level)];
    let margin = margin << level;
    let [low, high] = [low.map(|c| c - margin), high.map(|c| c + margin)];
    ChunkKey::covering(BlockBox::new(low.into(), high.into()), level)
}

impl Land {
    pub(crate) fn new(seed: u64) -> Self {
        let mut blocks = BlockRegistry::new();
        let terrain = Terrain::new(seed, &mut blocks).unwrap();
        let mut regions = HashMap::new();
        let generate = |key| {
            let region = regions.entry(terrain.region_of(key));
            (
                key,
                terrain.generate(
                    key,
                    region.or_insert_with_key(|&it| terrain.generate_region(it)),
                ),
            )
        };
        let chunks = keys(0, 1).chain(keys(1, 1)).map(generate).collect();
        Self { blocks, chunks }
    }

    pub(crate) fn all_meshes(&self) -> Vec<MeshChange<QuadMesh>> {
        self.meshes(keys(0, 0).chain(keys(1, 0)))
    }

    pub(crate) fn meshes(&self, keys: impl Iterator<Item = ChunkKey>) -> Vec<MeshChange<QuadMesh>> {
        let mut scratch = Default::default();
        let set = |key: ChunkKey| {
            let seam = match (key.level(), key.origin().x) {
                (0, 32) => Some(Face::PosX),
                (1, _) => Some(Face::NegX),
                _ => None,
            };
            let chunks = Neighbourhood::from_fn(key, |offset| &self.chunks[&key.offset(offset)]);
            let (chunks, mut mesh) = (
                chunks.with_seams(seam.into_iter().collect()),
                QuadMesh::default(),
            );
            GreedyMesher::new().mesh(&chunks, &self.blocks, &mut scratch, &mut mesh);
            MeshChange::Set { key, mesh }
        };
        keys.map(set).collect()
    }

    pub(crate) fn is_air(&self, at: BlockPos) -> bool {
        self.chunks[&ChunkKey::containing(at, 0)]
            .get(at.in_chunk())
            .is_air()
    }

    /// Places, always the same ones, that are air or not and in a range of heights.
    pub(crate) fn places(
        &self,
        is_air: bool,
        [low, high]: [i32; 2],
        count: usize,
    ) -> Vec<BlockPos> {
        let pick = |n, axis, length: i32| (scramble([n, axis]) % length as u32) as i32;
        let places = (0..100_000).map(|n| {
            BlockPos::new(
                pick(n, 0, 160) - 96,
                low + pick(n, 1, high - low),
                pick(n, 2, 160) - 96,
            )
        });
        let places: Vec<_> = places
            .filter(|&at| self.is_air(at) == is_air)
            .take(count)
            .collect();
        assert_eq!(places.len(), count);
        places
    }
}
