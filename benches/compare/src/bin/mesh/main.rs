//! Races the greedy mesher, from padded voxels to quads.
//!
//! Every side meshes one whole scene in chunks of its own best size, into buffers that it reuses,
//! and its time is divided by the scene's voxels. Rows that end in `-avx2` or `-portable` hold our
//! mesher to that SIMD level.

mod binary_greedy;
mod block_mesh_greedy;

use std::hint::black_box;

use voxweir_benches::mesh::{Scene, blocks};
use voxweir_compare::{Suite, TimeUnit};
use voxweir_mesh::{GreedyMesher, GreedyScratch, PADDED_VOLUME, QuadMesh, SimdLevel};
use voxweir_voxel::{BlockId, BlockRegistry, CHUNK_SIZE, FaceSet};

use crate::binary_greedy::BinaryGreedy;
use crate::block_mesh_greedy::BlockMeshGreedy;

/// A whole number of the peers' 62³ chunks. Ours overhang it, and mesh 10% more voxels.
const SCENE_SIZE: [i32; 3] = [248, 62, 248];

/// Padded copies of a scene's chunks, and a mesher for them.
trait Contender {
    /// Meshes every chunk, and shows `visit` the block and area of each quad.
    fn mesh_scene(&mut self, visit: Option<&mut dyn FnMut(u16, usize)>);

    /// The number of quads, and the area that they cover of each block.
    fn census(&mut self) -> (usize, [usize; 256]) {
        let (mut quads, mut areas) = (0, [0; 256]);
        self.mesh_scene(Some(&mut |block, area| {
            quads += 1;
            areas[usize::from(block)] += area;
        }));
        (quads, areas)
    }
}

struct Ours {
    chunks: Vec<Box<[BlockId; PADDED_VOLUME]>>,
    blocks: BlockRegistry,
    mesher: GreedyMesher,
    scratch: GreedyScratch,
    out: QuadMesh,
}

impl Ours {
    fn new(scene: &Scene) -> Self {
        let padded = |cube| {
            scene
                .padded(cube, CHUNK_SIZE)
                .try_into()
                .expect("a padded chunk")
        };
        Self {
            chunks: scene.cubes(CHUNK_SIZE).map(padded).collect(),
            blocks: blocks(),
            mesher: GreedyMesher::new(),
            scratch: GreedyScratch::default(),
            out: QuadMesh::default(),
        }
    }
}

impl Contender for Ours {
    fn mesh_scene(&mut self, mut visit: Option<&mut dyn FnMut(u16, usize)>) {
        for voxels in &self.chunks {
            self.mesher.mesh_padded(
                voxels,
                FaceSet::EMPTY,
                &self.blocks,
                &mut self.scratch,
                &mut self.out,
            );
            let quads = black_box(self.out.quads());
            if let Some(visit) = &mut visit {
                quads
                    .iter()
                    .for_each(|quad| visit(quad.block().get(), quad.area()));
            }
        }
    }
}

fn main() {
    let mut suite = Suite::from_arguments("mesh");
    for (name, make) in [
        ("hills", Scene::hills as fn(_) -> _),
        ("caves", Scene::caves),
    ] {
        let scene = make(SCENE_SIZE);
        let mut ours = Ours::new(&scene);
        let peers: [(_, _, _, &mut dyn Contender); 2] = [
            (
                name.to_owned(),
                false,
                "binary-greedy-meshing",
                &mut BinaryGreedy::new(&scene),
            ),
            (
                format!("{name}-ao"),
                true,
                "block-mesh",
                &mut BlockMeshGreedy::new(&scene),
            ),
        ];
        for (case, ambient_occlusion, peer_name, peer) in peers {
            let mesher = GreedyMesher::new().with_ambient_occlusion(ambient_occlusion);
            ours.mesher = mesher;
            let ((our_quads, our_areas), (their_quads, their_areas)) =
                (ours.census(), peer.census());
            assert_eq!(
                our_areas, their_areas,
                "{case}: both sides cover the same faces"
            );
            assert!(
                ambient_occlusion || our_quads * 100 <= their_quads * 105,
                "{case}: {our_quads} quads is over 5% more than {their_quads}"
            );
            suite.row(&format!("{case}-quads"), peer_name).exact(
                "quads",
                our_quads as f64,
                their_quads as f64,
            );

            for (suffix, level) in [
                ("", mesher.simd_level()),
                ("-avx2", SimdLevel::Avx2),
                ("-portable", SimdLevel::Portable),
            ] {
                ours.mesher = mesher.with_simd_limit(level);
                let unit = TimeUnit::nanoseconds().per(scene.volume(), "voxel");
                let case = format!("{case}{suffix}");
                let row = suite.row(&case, peer_name);
                if ours.mesher.simd_level() == level {
                    row.time(unit, || ours.mesh_scene(None), || peer.mesh_scene(None));
                } else {
                    row.missing(unit.name(), "this processor lacks the instructions");
                }
            }
        }
    }
    suite.finish();
}
