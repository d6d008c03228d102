//! Reads a box out of the chunks that it spans.

use std::borrow::Borrow;

use fearless_simd::Level;

use super::{Volume, VolumeError, check_length};
use crate::chunk::Window;
use crate::{BlockBox, BlockId, BlockPos, Chunk, ChunkKey, GameData};

/// Fills an array with every block of a box, in the order of [`Volume::blocks`]. `chunk_at` answers
/// `None` for a full-detail chunk that it does not know.
///
/// # Errors
/// If the array's length does not fit the box, or a chunk is unknown. The array is then as it was.
pub fn read_blocks<C: Borrow<Chunk>>(
    blocks: BlockBox,
    target: &mut [BlockId],
    chunk_at: impl FnMut(ChunkKey) -> Option<C>,
) -> Result<(), VolumeError> {
    check_length(blocks.size(), target.len())?;
    unpack(blocks, &chunks_of(blocks, chunk_at)?, target);
    Ok(())
}

impl Volume {
    /// Copies every block of a box, with its data, and the data of each chunk that is wholly inside.
    /// `chunk_at` answers `None` for a full-detail chunk that it does not know.
    ///
    /// # Errors
    /// If the box has more than [`MAX_BLOCKS`](Self::MAX_BLOCKS), or a chunk is unknown.
    pub fn read<C: Borrow<Chunk>>(
        blocks: BlockBox,
        chunk_at: impl FnMut(ChunkKey) -> Option<C>,
    ) -> Result<Self, VolumeError> {
        Self::block_count(blocks.size())?;
        let chunks = chunks_of(blocks, chunk_at)?;
        let mut volume = Self::new(blocks.size().map(|length| length as u32))?;
        unpack(blocks, &chunks, &mut volume.blocks);
        for (key, chunk) in &chunks {
            let chunk = chunk.borrow();
            for (voxel, data) in chunk.blocks_with_data() {
                let position = key.block_at(voxel);
                if blocks.contains(position) {
                    let index = volume.index_of(within(blocks, position));
                    volume.block_data.insert(index, data.clone());
                }
            }
            let is_whole = blocks.intersection(key.bounds()) == Some(key.bounds());
            if is_whole && !chunk.chunk_data().is_empty() {
                let data = GameData::new(chunk.chunk_data());
                volume.chunk_data.insert(within(blocks, key.origin()), data);
            }
        }
        Ok(volume)
    }
}

/// A position inside a box, counted from its lowest corner.
fn within(blocks: BlockBox, position: BlockPos) -> BlockPos {
    let min = blocks.min();
    BlockPos::new(position.x - min.x, position.y - min.y, position.z - min.z)
}

/// They come in the order of the array, which is then written from its start to its end.
fn chunks_of<C>(
    blocks: BlockBox,
    mut chunk_at: impl FnMut(ChunkKey) -> Option<C>,
) -> Result<Vec<(ChunkKey, C)>, VolumeError> {
    let find = |key| Ok((key, chunk_at(key).ok_or(VolumeError::Unknown(key))?));
    let mut chunks = (ChunkKey::covering(blocks, 0).map(find)).collect::<Result<Vec<_>, _>>()?;
    chunks.sort_unstable_by_key(|(key, _)| {
        let [x, y, z] = key.coords();
        [y, z, x]
    });
    Ok(chunks)
}

fn unpack(blocks: BlockBox, chunks: &[(ChunkKey, impl Borrow<Chunk>)], target: &mut [BlockId]) {
    let [width, _, depth] = blocks.size().map(|length| length as usize);
    for (key, chunk) in chunks {
        let part = blocks.intersection(key.bounds());
        let part = part.expect("the box reaches each of its chunks");
        let [low, high] = [part.min(), part.max()].map(|corner| corner.in_chunk().to_array());
        let [x, y, z] = within(blocks, part.min()).to_array().map(|c| c as usize);
        chunk.borrow().unpack_into(
            Level::new(),
            Window {
                ranges: std::array::from_fn(|axis| low[axis]..high[axis] + 1),
                target,
                first: x + width * (z + depth * y),
                y_stride: width * depth,
                z_stride: width,
            },
        );
    }
}
