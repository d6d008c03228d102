//! A box of blocks as a plain array, with their game data.

mod reading;
mod turning;
mod writing;

use std::collections::BTreeMap;
use std::fmt;

use fearless_simd::{Level, dispatch};

pub use self::reading::read_blocks;
use crate::{BlockBox, BlockId, BlockPos, ChunkKey, GameData, GameDataError};

/// Every block of a box, air included, and their [`GameData`]. It is what a copy holds and a paste writes.
///
/// Positions in it count from its lowest corner, which is (0, 0, 0). It takes two bytes a block, so for
/// a few blocks that lie far apart use a [`Model`](crate::Model).
///
/// ```
/// use voxweir_voxel::{BlockId, BlockPos, BlockRegistry, Turn, Volume};
///
/// let (chest, corner) = (BlockId::new(1), BlockPos::new(0, 0, 0));
/// let mut room = Volume::new([4, 3, 2])?;
/// room.set(corner, chest);
/// room.set_block_data(corner, "3 apples")?;
///
/// let turned = room.turned(Turn::clockwise(1), &BlockRegistry::new())?;
/// assert_eq!(turned.size(), [2, 3, 4]);
/// assert_eq!(turned.get(BlockPos::new(1, 0, 0)), chest);
/// assert_eq!(turned.block_data(BlockPos::new(1, 0, 0)), b"3 apples");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Volume {
    size: [u32; 3],
    blocks: Vec<BlockId>,
    /// By index into `blocks`. No entry is empty.
    block_data: BTreeMap<usize, GameData>,
    /// By the lowest block of the chunk that it came from.
    chunk_data: BTreeMap<BlockPos, GameData>,
}

/// Why a box of blocks could not be made or read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VolumeError {
    /// A box of this size has no blocks, or more than [`Volume::MAX_BLOCKS`].
    #[error(
        "a volume holds from 1 to {most} blocks, and this one is {} by {} by {}", .0[0], .0[1], .0[2],
        most = Volume::MAX_BLOCKS
    )]
    Size([u64; 3]),
    /// An array does not have one place for each block of its box.
    #[error("the box has {expected} blocks, and the array has {found}")]
    #[non_exhaustive]
    Length {
        /// The blocks in the box.
        expected: usize,
        /// The length of the array.
        found: usize,
    },
    /// The box reaches a chunk whose blocks are not known.
    #[error("{0} is not loaded; load the box first")]
    Unknown(ChunkKey),
}

impl Volume {
    /// The most blocks in a volume, which take 512 MiB.
    pub const MAX_BLOCKS: u64 = 1 << 28;

    /// Air, of this size along x, y and z.
    ///
    /// # Errors
    /// If that is no blocks, or more than [`MAX_BLOCKS`](Self::MAX_BLOCKS).
    pub fn new(size: [u32; 3]) -> Result<Self, VolumeError> {
        let count = Self::block_count(size.map(u64::from))?;
        Self::from_blocks(size, vec![BlockId::AIR; count])
    }

    /// Takes an array in the order of [`blocks`](Self::blocks), without copying it.
    ///
    /// # Errors
    /// As [`new`](Self::new), or if the array's length does not fit the size.
    pub fn from_blocks(size: [u32; 3], blocks: Vec<BlockId>) -> Result<Self, VolumeError> {
        check_length(size.map(u64::from), blocks.len())?;
        Ok(Self {
            size,
            blocks,
            block_data: BTreeMap::new(),
            chunk_data: BTreeMap::new(),
        })
    }

    /// How many blocks a volume of this size has.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn block_count(size: [u64; 3]) -> Result<usize, VolumeError> {
        match size.into_iter().fold(1, u64::saturating_mul) {
            count @ 1..=Self::MAX_BLOCKS => Ok(count as usize),
            _ => Err(VolumeError::Size(size)),
        }
    }

    /// The number of blocks along x, y and z.
    pub fn size(&self) -> [u32; 3] {
        self.size
    }

    /// Its positions, from (0, 0, 0).
    pub fn bounds(&self) -> BlockBox {
        let highest = self.size.map(|length| length as i32 - 1);
        BlockBox::new(BlockPos::default(), highest.into())
    }

    /// Every block. As in a chunk, x runs fastest, then z, then y.
    pub fn blocks(&self) -> &[BlockId] {
        &self.blocks
    }

    /// Every block, to change in bulk. The data stays where it is.
    pub fn blocks_mut(&mut self) -> &mut [BlockId] {
        &mut self.blocks
    }

    /// Where a position is in [`blocks`](Self::blocks).
    ///
    /// # Panics
    /// If the position is outside the volume. So does every method that takes one.
    #[inline]
    pub fn index_of(&self, position: BlockPos) -> usize {
        let [x, y, z] = position.to_array().map(|c| c as u32 as usize);
        let [width, height, depth] = self.size.map(|length| length as usize);
        assert!(
            x < width && y < height && z < depth,
            "{position} is outside a volume of {:?}",
            self.size
        );
        x + width * (z + depth * y)
    }

    fn position_of(&self, index: usize) -> BlockPos {
        let [width, _, depth] = self.size.map(|length| length as usize);
        let coordinates = [index % width, index / width / depth, index / width % depth];
        coordinates.map(|c| c as i32).into()
    }

    /// The block at a position.
    #[inline]
    pub fn get(&self, position: BlockPos) -> BlockId {
        self.blocks[self.index_of(position)]
    }

    /// Changes one block. Its data stays.
    #[inline]
    pub fn set(&mut self, position: BlockPos, block: BlockId) {
        let index = self.index_of(position);
        self.blocks[index] = block;
    }

    /// The block with the highest number. A registry that holds it holds all the volume's blocks.
    pub fn highest_block(&self) -> BlockId {
        BlockId::new(dispatch!(Level::new(), _simd => highest_number(&self.blocks)))
    }

    /// Whether any block or chunk in it has data.
    pub fn has_game_data(&self) -> bool {
        !self.block_data.is_empty() || !self.chunk_data.is_empty()
    }

    /// One block's data. It is empty if there is none.
    pub fn block_data(&self, position: BlockPos) -> &[u8] {
        let data = self.block_data.get(&self.index_of(position));
        data.map_or(&[], |data| data)
    }

    /// Replaces one block's data.
    ///
    /// # Errors
    /// If it is more than [`GameData::MAX_BLOCK_BYTES`].
    pub fn set_block_data(
        &mut self,
        position: BlockPos,
        data: impl Into<GameData>,
    ) -> Result<(), GameDataError> {
        let (index, data) = (self.index_of(position), data.into());
        data.check_for_block()?;
        match data.is_empty() {
            true => self.block_data.remove(&index),
            false => self.block_data.insert(index, data),
        };
        Ok(())
    }

    /// The blocks that have data, of those inside a box, in the order of [`blocks`](Self::blocks).
    pub fn blocks_with_data(
        &self,
        within: BlockBox,
    ) -> impl Iterator<Item = (BlockPos, &GameData)> {
        let part = within.intersection(self.bounds());
        let part = part.filter(|_| !self.block_data.is_empty());
        let layers = part.into_iter().flat_map(move |part| {
            let (min, max) = (part.min(), part.max());
            (min.y..=max.y).map(move |y| {
                self.index_of(BlockPos { y, ..min })..=self.index_of(BlockPos { y, ..max })
            })
        });
        layers
            .flat_map(|layer| self.block_data.range(layer))
            .map(|(&index, data)| (self.position_of(index), data))
            .filter(move |&(position, _)| within.contains(position))
    }

    /// The data of the chunk whose lowest block is at this position. A copy takes that of each chunk
    /// which it holds whole, and a paste writes it if those blocks land on exactly one chunk.
    pub fn chunk_data(&self, corner: BlockPos) -> Option<&GameData> {
        self.chunk_data.get(&corner)
    }

    /// Every chunk that has data, by its lowest block.
    pub fn chunks_with_data(&self) -> impl Iterator<Item = (BlockPos, &GameData)> {
        self.chunk_data.iter().map(|(&corner, data)| (corner, data))
    }

    /// Replaces the data of the chunk whose lowest block is at this position.
    ///
    /// # Errors
    /// If it is more than [`GameData::MAX_CHUNK_BYTES`].
    ///
    /// # Panics
    /// If the 32³ blocks from that corner are not all in the volume.
    pub fn set_chunk_data(
        &mut self,
        corner: BlockPos,
        data: impl Into<GameData>,
    ) -> Result<(), GameDataError> {
        for inside in [corner, corner.offset(ACROSS_A_CHUNK)] {
            self.index_of(inside);
        }
        let data = data.into();
        data.check_for_chunk()?;
        match data.is_empty() {
            true => self.chunk_data.remove(&corner),
            false => self.chunk_data.insert(corner, data),
        };
        Ok(())
    }

    /// About how many bytes it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        let data = self.block_data.values().chain(self.chunk_data.values());
        let entry = 2 * size_of::<(usize, GameData)>();
        size_of_val(&*self.blocks) + data.map(|it| entry + it.heap_bytes()).sum::<usize>()
    }
}

/// From a chunk's lowest block to its highest.
const ACROSS_A_CHUNK: [i32; 3] = [crate::CHUNK_SIZE as i32 - 1; 3];

#[inline(always)]
fn highest_number(blocks: &[BlockId]) -> u16 {
    let mut highest = 0;
    for block in blocks {
        highest = highest.max(block.get());
    }
    highest
}

fn check_length(size: [u64; 3], found: usize) -> Result<(), VolumeError> {
    match Volume::block_count(size)? {
        expected if expected != found => Err(VolumeError::Length { expected, found }),
        _ => Ok(()),
    }
}

impl fmt::Debug for Volume {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Volume")
            .field("size", &self.size)
            .field("blocks_with_data", &self.block_data.len())
            .finish_non_exhaustive()
    }
}
