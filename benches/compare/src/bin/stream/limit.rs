//! The least work that a view takes: each region, chunk and mesh once, in a bare loop on one thread.

use std::time::{Duration, Instant};

use hashbrown::HashMap;
use voxweir_mesh::{GreedyMesher, Mesher, Neighbourhood, QuadMesh};
use voxweir_voxel::{Chunk, Generator};

use crate::scene::Scene;
use crate::wanted::{Wanted, around};

#[derive(Default)]
pub(crate) struct Work {
    /// Regions included.
    pub(crate) generating: Duration,
    pub(crate) meshing: Duration,
    /// The chunks that hold more than one kind of block.
    pub(crate) surface_chunks: usize,
    /// The chunks that had to be meshed.
    pub(crate) meshes: usize,
    pub(crate) quads: usize,
}

impl Work {
    pub(crate) fn measure(scene: &Scene, wanted: &Wanted) -> Self {
        let Scene {
            terrain, blocks, ..
        } = scene;
        let mut work = Self::default();
        let (mut regions, mut chunks) = (HashMap::new(), HashMap::new());
        for &key in &wanted.chunks {
            let entry = regions.entry(terrain.region_of(key));
            let start = Instant::now();
            let region = entry.or_insert_with_key(|&key| terrain.generate_region(key));
            let chunk = terrain.generate(key, region);
            work.generating += start.elapsed();
            work.surface_chunks += usize::from(chunk.as_uniform().is_none());
            chunks.insert(key, chunk);
        }

        let (mesher, mut scratch) = (GreedyMesher::new(), Default::default());
        let mut mesh = QuadMesh::default();
        let chunk = |key| chunks.get(&key).unwrap_or(&Chunk::AIR);
        let leaves = wanted
            .chunks
            .iter()
            .filter_map(|key| wanted.leaves.get_key_value(key));
        for (&key, &seams) in leaves {
            let across = |face| chunk(key.neighbour(face)).as_uniform();
            let is_empty = |centre| mesher.is_certainly_empty(centre, across, seams, blocks);
            if !chunk(key).as_uniform().is_some_and(is_empty) {
                let neighbourhood =
                    Neighbourhood::new(key, around(key).map(chunk)).with_seams(seams);
                let start = Instant::now();
                mesher.mesh(&neighbourhood, blocks, &mut scratch, &mut mesh);
                work.meshing += start.elapsed();
                work.meshes += 1;
                work.quads += mesh.quads().len();
            }
        }
        work
    }
}
