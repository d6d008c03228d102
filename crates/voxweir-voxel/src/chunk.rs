//! The palette-compressed chunk.

mod compressed;
mod extras;
mod indices;
mod lanes;
mod layers;
mod packing;
mod palette;
mod rows;
mod writing;

use std::fmt;

use self::extras::SharedExtras;
use crate::{BlockId, VoxelPos};

pub use compressed::CompressedChunk;
pub(crate) use rows::Window;
pub(crate) use writing::Source;

/// The number of voxels along a chunk's edge.
pub const CHUNK_SIZE: usize = 32;

/// The number of voxels in a chunk.
pub const CHUNK_VOLUME: usize = CHUNK_SIZE * CHUNK_SIZE * CHUNK_SIZE;

const MAX_PALETTE: usize = 256;

/// The rows along x in a chunk. The one at y and z is number 32y + z.
pub(crate) const ROWS: usize = CHUNK_SIZE * CHUNK_SIZE;

type Row = [BlockId; CHUNK_SIZE];

/// 32³ voxels, at 0, 1, 2, 4, 8 or 16 bits each, as the number of different blocks requires.
///
/// A chunk may carry an [`Attachment`](crate::Attachment), and [`GameData`](crate::GameData) for itself and
/// its blocks. Two chunks are equal if they hold the same of those, and the same blocks however they are packed.
#[derive(Clone)]
pub struct Chunk(Repr);

/// Each form holds the extras itself, which keeps a chunk to two words.
#[derive(Clone)]
enum Repr {
    Uniform(BlockId, SharedExtras),
    Indexed(Box<Indexed>),
    Direct(Box<Direct>),
}

#[derive(Clone)]
struct Indexed {
    palette: Vec<BlockId>,
    bits: usize,
    indices: Box<[u8]>,
    extras: SharedExtras,
}

#[derive(Clone)]
struct Direct {
    blocks: [BlockId; CHUNK_VOLUME],
    extras: SharedExtras,
}

/// A chunk's voxels as they are packed, for code that reads them in bulk.
#[derive(Clone, Copy, Debug)]
pub enum ChunkData<'a> {
    /// Every voxel is this block.
    Uniform(BlockId),
    /// Each voxel is an index into a palette.
    Indexed {
        /// Distinct blocks. Some may be unused.
        palette: &'a [BlockId],
        /// The bits of one index: 1, 2, 4 or 8.
        bits: usize,
        /// The indices in [`VoxelPos::index`] order, from the low bits of each byte up.
        indices: &'a [u8],
    },
    /// Each voxel's block, in [`VoxelPos::index`] order.
    Direct(&'a [BlockId; CHUNK_VOLUME]),
}

impl Chunk {
    /// All air. `&Chunk::AIR` is a `&'static Chunk`, to stand in for one that is not stored.
    pub const AIR: Self = Self(Repr::Uniform(BlockId::AIR, None));

    /// A chunk of one block. It allocates nothing.
    pub const fn uniform(block: BlockId) -> Self {
        Self(Repr::Uniform(block, None))
    }

    /// Packs the block that a function gives for each voxel.
    pub fn from_fn(mut block_at: impl FnMut(VoxelPos) -> BlockId) -> Self {
        let mut blocks = [BlockId::AIR; CHUNK_VOLUME];
        VoxelPos::all().for_each(|voxel| blocks[voxel.index()] = block_at(voxel));
        Self::from_blocks(&blocks)
    }

    /// The block of one voxel.
    #[inline]
    pub fn get(&self, voxel: VoxelPos) -> BlockId {
        match &self.0 {
            Repr::Uniform(block, _) => *block,
            Repr::Indexed(indexed) => indexed.get(voxel),
            Repr::Direct(direct) => direct.blocks[voxel.index()],
        }
    }

    /// Changes one voxel, and returns the block that it held.
    pub fn set(&mut self, voxel: VoxelPos, block: BlockId) -> BlockId {
        let old = self.get(voxel);
        let stored = old == block
            || match &mut self.0 {
                Repr::Uniform(..) => false,
                Repr::Indexed(indexed) => indexed.try_set(voxel, block),
                Repr::Direct(direct) => {
                    direct.blocks[voxel.index()] = block;
                    true
                }
            };
        if !stored {
            self.replace_blocks(self.repacked_with(voxel, block));
        }
        old
    }

    /// The chunk with one voxel changed to a block that its palette has no room for. Repacking also
    /// drops the palette entries that earlier edits left unused.
    #[cold]
    fn repacked_with(&self, voxel: VoxelPos, block: BlockId) -> Self {
        let (mut palette, mut indices) = match &self.0 {
            Repr::Uniform(old, _) => (vec![*old], [0; CHUNK_VOLUME]),
            Repr::Indexed(indexed) if indexed.palette.len() < MAX_PALETTE => {
                (indexed.palette.clone(), indexed.unpack())
            }
            _ => return Self::from_fn(|at| if at == voxel { block } else { self.get(at) }),
        };
        indices[voxel.index()] = palette.len() as u8;
        palette.push(block);
        Self::from_indices(&palette, &indices)
    }

    /// The one block of a chunk that is packed as uniform.
    #[inline]
    pub fn as_uniform(&self) -> Option<BlockId> {
        match self.0 {
            Repr::Uniform(block, _) => Some(block),
            _ => None,
        }
    }

    /// The voxels as they are packed.
    #[inline]
    pub fn data(&self) -> ChunkData<'_> {
        match &self.0 {
            Repr::Uniform(block, _) => ChunkData::Uniform(*block),
            Repr::Indexed(indexed) => ChunkData::Indexed {
                palette: &indexed.palette,
                bits: indexed.bits,
                indices: &indexed.indices,
            },
            Repr::Direct(direct) => ChunkData::Direct(&direct.blocks),
        }
    }

    /// Every voxel that is not air, in index order.
    pub fn non_air(&self) -> impl Iterator<Item = (VoxelPos, BlockId)> {
        let count = if self.as_uniform() == Some(BlockId::AIR) {
            0
        } else {
            CHUNK_VOLUME
        };
        let voxels = VoxelPos::all()
            .take(count)
            .map(|voxel| (voxel, self.get(voxel)));
        voxels.filter(|(_, block)| !block.is_air())
    }

    /// The highest number among its blocks, and the unused entries of its palette.
    pub fn highest_block(&self) -> BlockId {
        let highest = |blocks: &[BlockId]| blocks.iter().copied().max().unwrap_or_default();
        match &self.0 {
            Repr::Uniform(block, _) => *block,
            Repr::Indexed(indexed) => highest(&indexed.palette),
            Repr::Direct(direct) => highest(&direct.blocks),
        }
    }

    /// Whether the block may be in the chunk. Only the palette is read, so `false` is certain, and
    /// `true` is not: an entry may be unused, and a chunk of over 256 kinds of block has no palette.
    pub fn may_hold(&self, block: BlockId) -> bool {
        match &self.0 {
            Repr::Uniform(only, _) => *only == block,
            Repr::Indexed(indexed) => indexed.palette.contains(&block),
            Repr::Direct(_) => true,
        }
    }

    /// The bytes that the chunk holds on the heap, with its attachment's and its game data's.
    pub fn heap_bytes(&self) -> usize {
        let voxels = match &self.0 {
            Repr::Uniform(..) => 0,
            Repr::Indexed(indexed) => {
                size_of::<Indexed>()
                    + indexed.palette.capacity() * size_of::<BlockId>()
                    + indexed.indices.len()
            }
            Repr::Direct(_) => size_of::<Direct>(),
        };
        voxels + self.extras().as_ref().map_or(0, |it| it.heap_bytes())
    }
}

impl Indexed {
    #[inline]
    fn mask(&self) -> u8 {
        u8::MAX >> (8 - self.bits)
    }

    #[inline]
    fn get(&self, voxel: VoxelPos) -> BlockId {
        let bit = voxel.index() * self.bits;
        self.palette[usize::from(self.indices[bit / 8] >> (bit % 8) & self.mask())]
    }

    /// Fails if the block is new and the palette has no room for it at this width.
    fn try_set(&mut self, voxel: VoxelPos, block: BlockId) -> bool {
        let index = match self.palette.iter().position(|&entry| entry == block) {
            Some(index) => index,
            None if self.palette.len() == 1 << self.bits => return false,
            None => {
                self.palette.push(block);
                self.palette.len() - 1
            }
        };
        let (bit, mask) = (voxel.index() * self.bits, self.mask());
        let byte = &mut self.indices[bit / 8];
        *byte = *byte & !(mask << (bit % 8)) | (index as u8) << (bit % 8);
        true
    }
}

impl Default for Chunk {
    /// All air.
    fn default() -> Self {
        Self::AIR
    }
}

impl PartialEq for Chunk {
    fn eq(&self, other: &Self) -> bool {
        self.extras() == other.extras() && self.has_same_blocks(other)
    }
}

impl Eq for Chunk {}

impl fmt::Debug for Chunk {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Repr::Uniform(block, _) => write!(formatter, "Chunk(all {block:?}")?,
            Repr::Indexed(indexed) => write!(formatter, "Chunk(of {:?}", indexed.palette)?,
            Repr::Direct(_) => formatter.write_str("Chunk(unpacked")?,
        }
        if self.has_game_data() {
            formatter.write_str(", with game data")?;
        }
        match self.attached() {
            Some(attachment) => write!(formatter, ", {attachment:?})"),
            None => formatter.write_str(")"),
        }
    }
}
