//! The least work that a view takes: each region, chunk, mesh and light once, in a bare loop on one thread.

use std::time::{Duration, Instant};

use hashbrown::HashMap;
use voxweir_light::{ChunkLight, LightScratch, Lighter, SkyHeights, Surroundings};
use voxweir_mesh::{GreedyMesher, MeshData, Mesher, Neighbourhood, QuadMesh};
use voxweir_voxel::{Chunk, Generator};

use crate::scene::Scene;
use crate::wanted::{Wanted, around};

#[derive(Default)]
pub(crate) struct Work {
    /// Regions included.
    pub(crate) generating: Duration,
    pub(crate) meshing: Duration,
    /// The sky heights included, from the view's own chunks.
    pub(crate) lighting: Duration,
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

        let (lighter, start) = (Lighter::new(blocks), Instant::now());
        let (mut heights, open) = (HashMap::<_, SkyHeights>::new(), SkyHeights::open());
        let mut fine = Vec::from_iter(chunks.iter().filter(|(key, _)| key.level() == 0));
        fine.sort_unstable_by_key(|(key, _)| -key.coords()[1]);
        for (&key, chunk) in fine {
            let [x, _, z] = key.coords();
            lighter.shade(heights.entry([x, z]).or_default(), key, chunk);
        }
        work.lighting = start.elapsed();

        let (mut light, mut light_scratch) = (ChunkLight::default(), LightScratch::default());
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
                if key.level() == 0 && !mesh.is_empty() {
                    let start = Instant::now();
                    let column = |place: [i32; 2]| heights.get(&place).unwrap_or(&open);
                    let around = Surroundings::from_fn(key, chunk, column);
                    lighter.light(&around, &mut light_scratch, &mut light);
                    light.keep_only(mesh.lit_voxels());
                    mesh.set_light(&light.to_mesh_words());
                    work.lighting += start.elapsed();
                }
                work.meshes += 1;
                work.quads += mesh.quads().len();
            }
        }
        work
    }
}
