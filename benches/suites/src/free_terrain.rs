//! Terrain and its meshes, recorded once and then played back, so that streaming them costs nothing else.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use voxweir_mesh::{GreedyMesher, MeshData, Mesher, Neighbourhood};
use voxweir_terrain::Terrain;
use voxweir_voxel::{BlockId, BlockRegistry, Chunk, ChunkKey, Face, FaceSet, Generator, VoxelPos};

/// Which chunks the terrain made all of one block.
pub type Recording = HashMap<ChunkKey, Option<BlockId>>;

/// The real terrain, which notes what it makes.
#[derive(Debug)]
pub struct Recorder(pub Terrain, pub Arc<Mutex<Recording>>);

/// Gives the same view as the real terrain, and the same chunks of one block. The others are all alike,
/// and cost one allocation and one copy. Where the air and the rock are is still worked out.
#[derive(Debug)]
pub struct FreeTerrain {
    terrain: Terrain,
    recording: Arc<Recording>,
    mixed: Chunk,
}

impl FreeTerrain {
    /// Plays back what a [`Recorder`] of this terrain noted.
    pub fn new(terrain: Terrain, recording: Arc<Recording>) -> Self {
        let mut mixed = Chunk::AIR;
        mixed.set(VoxelPos::new(0, 0, 0), BlockId::new(1));
        Self {
            terrain,
            recording,
            mixed,
        }
    }
}

impl Generator for Recorder {
    type Region = <Terrain as Generator>::Region;

    fn is_air(&self, key: ChunkKey) -> bool {
        self.0.is_air(key)
    }

    fn is_buried(&self, key: ChunkKey) -> bool {
        self.0.is_buried(key)
    }

    fn generate_region(&self, region: ChunkKey) -> Self::Region {
        self.0.generate_region(region)
    }

    fn generate(&self, key: ChunkKey, region: &Self::Region) -> Chunk {
        let chunk = self.0.generate(key, region);
        self.1.lock().unwrap().insert(key, chunk.as_uniform());
        chunk
    }
}

impl Generator for FreeTerrain {
    type Region = ();

    fn is_air(&self, key: ChunkKey) -> bool {
        self.terrain.is_air(key)
    }

    fn is_buried(&self, key: ChunkKey) -> bool {
        self.terrain.is_buried(key)
    }

    fn generate_region(&self, _: ChunkKey) {}

    fn generate(&self, key: ChunkKey, (): &()) -> Chunk {
        let uniform = self.recording.get(&key).copied().flatten();
        uniform.map_or_else(|| self.mixed.clone(), Chunk::uniform)
    }
}

/// Is asked for the same meshes as [`GreedyMesher`], and reads no voxel.
#[derive(Debug)]
pub struct FreeMesher(pub GreedyMesher);

/// Whether the mesher has run. It counts as a mesh of the terrain's usual size.
#[derive(Debug, Default)]
pub struct FreeMesh(bool);

impl Mesher for FreeMesher {
    type Output = FreeMesh;
    type Scratch = ();

    fn mesh(&self, _: &Neighbourhood<'_>, _: &BlockRegistry, (): &mut (), out: &mut FreeMesh) {
        out.0 = true;
    }

    fn is_certainly_empty(
        &self,
        centre: BlockId,
        uniform_neighbour: impl FnMut(Face) -> Option<BlockId>,
        seams: FaceSet,
        blocks: &BlockRegistry,
    ) -> bool {
        (self.0).is_certainly_empty(centre, uniform_neighbour, seams, blocks)
    }
}

impl MeshData for FreeMesh {
    const TAKES_LIGHT: bool = true;

    fn is_empty(&self) -> bool {
        !self.0
    }

    fn byte_len(&self) -> usize {
        3000 * usize::from(self.0)
    }
}
