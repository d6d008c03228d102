//! Gives passages to a mesh that another mesher made.

use voxweir_voxel::BlockRegistry;

use super::{GreedyMesher, GreedyScratch};
use crate::walls::Walls;
use crate::{Mesher, Neighbourhood, QuadMesh};

impl GreedyMesher {
    /// Gives [passages](QuadMesh::passages) to a mesh that you made from `chunks`, so that caves
    /// behind it are culled. It takes about as long as meshing the chunk.
    ///
    /// The mesh gets them if [`mesh`](Mesher::mesh) would give some, and its opaque quads cover every
    /// face of an opaque cube that shows, the walls on seams included. They may be merged in any way, be of
    /// other blocks, and cover more. A mesh with a gap gets none, and so hides nothing.
    ///
    /// ```
    /// use voxweir_mesh::voxel::{Block, BlockRegistry, Chunk, ChunkKey, Face, VoxelPos};
    /// use voxweir_mesh::{CaveCuller, GreedyMesher, GreedyScratch, Neighbourhood, Quad, QuadMesh};
    ///
    /// let mut blocks = BlockRegistry::new();
    /// let stone = blocks.register(Block::opaque("stone", [128; 3]))?;
    /// let (key, rock) = (ChunkKey::new(0, [0, -1, 0]), Chunk::uniform(stone));
    /// let chunks = Neighbourhood::from_fn(key, |[_, y, _]| if y > 0 { &Chunk::AIR } else { &rock });
    ///
    /// let planks = (0..32).map(|z| Quad::new(VoxelPos::new(0, 31, z), Face::PosY, [32, 1], stone));
    /// let mut mesh = QuadMesh::from_quads(planks, &blocks);
    /// GreedyMesher::new().trace_passages(&chunks, &blocks, &mut GreedyScratch::default(), &mut mesh);
    ///
    /// let mut culler = CaveCuller::new();
    /// culler.set(key, mesh.passages().cloned());
    /// assert!(culler.hidden_from([16.0, 10.0, 16.0], 0.1)(key.offset([0, -1, 0])));
    /// # Ok::<(), voxweir_voxel::RegistryError>(())
    /// ```
    pub fn trace_passages(
        &self,
        chunks: &Neighbourhood<'_>,
        blocks: &BlockRegistry,
        scratch: &mut GreedyScratch,
        mesh: &mut QuadMesh,
    ) {
        mesh.passages = None;
        if chunks.key().level() > 0 {
            return;
        }
        let mut reference = std::mem::take(&mut scratch.reference);
        let plain = self.with_ambient_occlusion(false).with_passages(true);
        plain.mesh(chunks, blocks, scratch, &mut reference);
        mesh.passages = (reference.passages.take())
            .filter(|_| Walls::of(&reference, blocks).all_stand_in(mesh, blocks));
        scratch.reference = reference;
    }
}
