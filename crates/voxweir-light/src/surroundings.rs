//! All that a chunk's light depends on.

use std::array;

use voxweir_voxel::{Chunk, ChunkKey};

use crate::SkyHeights;

/// A full-detail chunk to light, the 26 chunks around it, and the sky heights of their nine columns.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings<'a> {
    /// The y of the centre's lowest block.
    pub(crate) floor: i32,
    /// x runs fastest, then z, then y.
    pub(crate) chunks: [&'a Chunk; 27],
    pub(crate) heights: [&'a SkyHeights; 9],
}

impl<'a> Surroundings<'a> {
    /// How far from a chunk a block can change the chunk's light, other than through the sky heights.
    pub const REACH: usize = 15;

    /// Gathers the surroundings of `key`. `heights_at` is given the x and z of a column of chunks.
    pub fn from_fn(
        key: ChunkKey,
        chunk_at: impl FnMut(ChunkKey) -> &'a Chunk,
        mut heights_at: impl FnMut([i32; 2]) -> &'a SkyHeights,
    ) -> Self {
        let keys = Self::keys(key);
        Self {
            floor: key.origin().y,
            chunks: keys.map(chunk_at),
            heights: array::from_fn(|index| {
                let [x, _, z] = keys[index].coords();
                heights_at([x, z])
            }),
        }
    }

    /// A chunk and the 26 around it. x runs fastest, then z, then y.
    pub fn keys(centre: ChunkKey) -> [ChunkKey; 27] {
        array::from_fn(|index| centre.offset([1, 9, 3].map(|step| (index / step % 3) as i32 - 1)))
    }
}
