//! What a mesher reads.

use voxweir_voxel::{BlockId, CHUNK_SIZE, Chunk, ChunkKey, Face, FaceSet, VoxelPos};

/// A chunk to mesh, and the 26 chunks of the same level around it.
///
/// A *seam* is a face of the centre beyond which the world is drawn at another level of detail.
/// What is drawn there is not what the neighbour holds, so across a seam no opaque face is hidden:
/// the chunk gets a wall that closes the crack. Translucent faces and ambient occlusion ignore seams.
#[derive(Clone, Copy, Debug)]
pub struct Neighbourhood<'a> {
    key: ChunkKey,
    chunks: [&'a Chunk; 27],
    seams: FaceSet,
}

impl<'a> Neighbourhood<'a> {
    /// The offset of each chunk, in array order. As in a chunk, x runs fastest, then z, then y:
    /// offset `[x, y, z]` has index `(x + 1) + 3 * (z + 1) + 9 * (y + 1)`, and the centre has 13.
    pub const OFFSETS: [[i32; 3]; 27] = {
        let mut offsets = [[0; 3]; 27];
        let mut index = 0;
        while index < 27 {
            offsets[index as usize] = [index % 3 - 1, index / 9 - 1, index / 3 % 3 - 1];
            index += 1;
        }
        offsets
    };

    /// The chunks around `key`, in the order of [`OFFSETS`](Self::OFFSETS), with no seam.
    pub fn new(key: ChunkKey, chunks: [&'a Chunk; 27]) -> Self {
        Self {
            key,
            chunks,
            seams: FaceSet::EMPTY,
        }
    }

    /// The chunks that a function gives for each offset from `key`, with no seam.
    pub fn from_fn(key: ChunkKey, chunk_at: impl FnMut([i32; 3]) -> &'a Chunk) -> Self {
        Self::new(key, Self::OFFSETS.map(chunk_at))
    }

    /// One chunk with nothing but air around it.
    pub fn isolated(key: ChunkKey, centre: &'a Chunk) -> Self {
        Self::from_fn(key, |offset| {
            if offset == [0; 3] {
                centre
            } else {
                &Chunk::AIR
            }
        })
    }

    /// The same chunks, with these seams.
    #[must_use]
    pub fn with_seams(self, seams: FaceSet) -> Self {
        Self { seams, ..self }
    }

    /// The key of the centre.
    pub fn key(&self) -> ChunkKey {
        self.key
    }

    /// The faces of the centre that are seams.
    pub fn seams(&self) -> FaceSet {
        self.seams
    }

    /// The chunk to mesh.
    #[inline]
    pub fn centre(&self) -> &'a Chunk {
        self.chunk([0; 3])
    }

    /// The chunk across a face of the centre.
    #[inline]
    pub fn neighbour(&self, face: Face) -> &'a Chunk {
        self.chunk(face.normal())
    }

    /// The chunk at an offset from the centre.
    ///
    /// # Panics
    /// If a coordinate is not −1, 0 or 1.
    #[inline]
    pub fn chunk(&self, offset: [i32; 3]) -> &'a Chunk {
        assert!(
            offset.iter().all(|step| (-1..=1).contains(step)),
            "a neighbourhood reaches one chunk from its centre"
        );
        let [x, y, z] = offset.map(|step| (step + 1) as usize);
        self.chunks[x + 3 * z + 9 * y]
    }

    /// The block of a voxel, counted from the centre's lowest voxel.
    ///
    /// # Panics
    /// If a coordinate is outside `-32..64`.
    #[inline]
    pub fn block(&self, voxel: [i32; 3]) -> BlockId {
        let size = CHUNK_SIZE as i32;
        let [x, y, z] = voxel.map(|c| c.rem_euclid(size) as usize);
        self.chunk(voxel.map(|c| c.div_euclid(size)))
            .get(VoxelPos::new(x, y, z))
    }
}
