//! One chunk's worth of a model, kept as a list while that is smaller than a packed chunk.

use std::borrow::Cow;

use crate::{BlockId, CHUNK_VOLUME, Chunk, VoxelPos};

/// The most blocks kept as a list. It bounds a model's memory by its blocks, not by its chunks.
const MAX_LISTED: usize = CHUNK_VOLUME / 8;

/// The number of writes that fill as many bytes as an unpacked chunk.
const MAX_LOGGED: usize = CHUNK_VOLUME / 2;

/// The blocks of a model that lie in one chunk. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    /// In index order, without air.
    Listed(Box<[(VoxelPos, BlockId)]>),
    Packed(Chunk),
}

impl Piece {
    pub(crate) fn get(&self, voxel: VoxelPos) -> BlockId {
        match self {
            Self::Listed(list) => list
                .binary_search_by_key(&voxel, |&(listed, _)| listed)
                .map_or(BlockId::AIR, |found| list[found].1),
            Self::Packed(chunk) => chunk.get(voxel),
        }
    }

    /// Every voxel that is not air, in index order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (VoxelPos, BlockId)> {
        let (list, chunk) = match self {
            Self::Listed(list) => (&list[..], None),
            Self::Packed(chunk) => (&[][..], Some(chunk)),
        };
        let packed = chunk.into_iter().flat_map(Chunk::non_air);
        list.iter().copied().chain(packed)
    }

    pub(crate) fn to_chunk(&self) -> Cow<'_, Chunk> {
        match self {
            Self::Listed(list) => Cow::Owned(Chunk::from_blocks(&replay(list))),
            Self::Packed(chunk) => Cow::Borrowed(chunk),
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        match self {
            Self::Listed(list) => size_of_val(&**list),
            Self::Packed(chunk) => chunk.heap_bytes(),
        }
    }
}

/// A piece that is still being written.
#[derive(Clone, Debug)]
pub(crate) enum Draft {
    /// Every write, in order.
    Logged(Vec<(VoxelPos, BlockId)>),
    Unpacked(Box<[BlockId; CHUNK_VOLUME]>),
}

impl Draft {
    pub(crate) const EMPTY: Self = Self::Logged(Vec::new());

    #[inline]
    pub(crate) fn set(&mut self, voxel: VoxelPos, block: BlockId) {
        match self {
            Self::Logged(log) => {
                log.push((voxel, block));
                if log.len() == MAX_LOGGED {
                    *self = Self::Unpacked(replay(log));
                }
            }
            Self::Unpacked(blocks) => blocks[voxel.index()] = block,
        }
    }

    /// `None` if only air is left. Equal blocks give equal pieces, however they were written.
    pub(crate) fn finish(self) -> Option<Piece> {
        let mut list = match self {
            Self::Logged(mut log) if log.len() <= MAX_LISTED => {
                // The sort is stable, so this keeps the last write to each voxel.
                log.reverse();
                log.sort_by_key(|&(voxel, _)| voxel);
                log.dedup_by_key(|&mut (voxel, _)| voxel);
                log
            }
            Self::Logged(log) => return Self::Unpacked(replay(&log)).finish(),
            Self::Unpacked(blocks) => {
                if blocks.iter().filter(|block| !block.is_air()).count() > MAX_LISTED {
                    return Some(Piece::Packed(Chunk::from_blocks(&blocks)));
                }
                VoxelPos::all().zip(blocks.iter().copied()).collect()
            }
        };
        list.retain(|(_, block)| !block.is_air());
        (!list.is_empty()).then(|| Piece::Listed(list.into()))
    }
}

fn replay(writes: &[(VoxelPos, BlockId)]) -> Box<[BlockId; CHUNK_VOLUME]> {
    let mut blocks = Box::new([BlockId::AIR; CHUNK_VOLUME]);
    for &(voxel, block) in writes {
        blocks[voxel.index()] = block;
    }
    blocks
}
