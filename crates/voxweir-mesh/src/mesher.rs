//! The seam between a world and its mesher.

use voxweir_voxel::{BlockId, BlockRegistry, CHUNK_SIZE, Face, FaceSet, Opacity};

use crate::Neighbourhood;

/// Turns a chunk into something to draw. One mesher is shared by all worker threads.
pub trait Mesher: Send + Sync + 'static {
    /// The mesh of one chunk.
    type Output: MeshData;

    /// Working memory. Each thread keeps one, and passes it to every call.
    type Scratch: Default + Send + 'static;

    /// Meshes the centre of `chunks`. `out` is a recycled mesh, and must be overwritten.
    fn mesh(
        &self,
        chunks: &Neighbourhood<'_>,
        blocks: &BlockRegistry,
        scratch: &mut Self::Scratch,
        out: &mut Self::Output,
    );

    /// How many voxels past its chunk's border [`mesh`](Self::mesh) reads, from 0 to 32. A world
    /// meshes a chunk again when an edit lies within this reach of it. The default of 1 suits hiding
    /// faces and ambient occlusion; smoothing needs more. The [light](MeshData::TAKES_LIGHT) that a world adds does not count.
    fn reach(&self) -> usize {
        1
    }

    /// Whether a chunk that is all `centre` is sure to have an empty mesh, so that the caller need
    /// not gather its neighbourhood or mesh it. `false` is always a safe answer.
    ///
    /// `uniform_neighbour` gives the one block of the chunk across a face, or `None` if that chunk
    /// is mixed or unknown. By default, a chunk is empty if its block is invisible.
    fn is_certainly_empty(
        &self,
        centre: BlockId,
        uniform_neighbour: impl FnMut(Face) -> Option<BlockId>,
        seams: FaceSet,
        blocks: &BlockRegistry,
    ) -> bool {
        let _ = (uniform_neighbour, seams);
        blocks.opacity(centre) == Opacity::Invisible
    }
}

/// What a world needs to know about a mesh. The default value must be empty.
pub trait MeshData: Default + Send + 'static {
    /// Whether a world lights each full-detail mesh that is not empty, and calls
    /// [`set_light`](Self::set_light). It then also hands a mesh out again when only its light has changed.
    const TAKES_LIGHT: bool = false;

    /// Whether there is nothing to draw.
    fn is_empty(&self) -> bool;

    /// The bytes that drawing it takes, which count against budgets.
    fn byte_len(&self) -> usize;

    /// The voxels whose light it needs, as boxes of a lowest and a highest voxel, counted from the chunk's
    /// lowest. By default that is the whole chunk and a border of one voxel, which is the most that there is.
    fn lit_voxels(&self) -> impl Iterator<Item = [[i32; 3]; 2]> {
        std::iter::once([[-1; 3], [CHUNK_SIZE as i32; 3]])
    }

    /// Takes the light, on the thread that has just made the mesh. `ChunkLight` in `voxweir-light` gives the
    /// layout of the words, and its `from_mesh_words` reads them. A mesh that gets no call, or no words, is
    /// under the open sky.
    fn set_light(&mut self, words: &[u32]) {
        let _ = words;
    }
}
