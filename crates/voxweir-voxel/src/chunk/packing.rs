//! Chooses a palette and packs the indices.
//!
//! Most rows of 32 voxels hold one block, and each step here takes such a row whole.

use super::{CHUNK_SIZE, CHUNK_VOLUME, Chunk, Direct, Indexed, MAX_PALETTE, Repr};
use crate::BlockId;

impl Chunk {
    /// Packs blocks given in [`VoxelPos::index`](crate::VoxelPos::index) order.
    pub fn from_blocks(blocks: &[BlockId; CHUNK_VOLUME]) -> Self {
        let mut palette = PaletteBuilder::new(blocks[0]);
        let mut indices = [[0; CHUNK_SIZE]; CHUNK_VOLUME / CHUNK_SIZE];
        let all_fit =
            indices
                .iter_mut()
                .zip(blocks.as_chunks().0)
                .try_for_each(|(indices, row)| {
                    if is_one_block(row) {
                        indices.fill(palette.index_of(row[0])?);
                    } else {
                        for (index, &block) in indices.iter_mut().zip(row) {
                            *index = palette.index_of(block)?;
                        }
                    }
                    Some(())
                });
        match all_fit {
            Some(()) => Self::pack(palette.blocks, &indices, |index| index),
            None => Self(Repr::Direct(Box::new(Direct {
                blocks: *blocks,
                extras: None,
            }))),
        }
    }

    /// Packs a byte for each voxel, in [`VoxelPos::index`](crate::VoxelPos::index) order, that
    /// indexes `palette`. This is quicker than [`from_blocks`](Self::from_blocks). Unused and
    /// repeated entries are dropped.
    ///
    /// # Panics
    /// If an index is past the end of the palette.
    pub fn from_indices(palette: &[BlockId], indices: &[u8; CHUNK_VOLUME]) -> Self {
        let rows = indices.as_chunks().0;
        let mut used = [false; MAX_PALETTE];
        for row in rows {
            if is_uniform(row) {
                used[usize::from(row[0])] = true;
            } else {
                row.iter()
                    .for_each(|&index| used[usize::from(index)] = true);
            }
        }
        let mut kept = Vec::new();
        let mut renumbered = [0; MAX_PALETTE];
        for old in (0..MAX_PALETTE).filter(|&old| used[old]) {
            renumbered[old] = find_or_push(&mut kept, palette[old]) as u8;
        }
        Self::pack(kept, rows, |index| renumbered[usize::from(index)])
    }

    /// Takes voxels that are packed already, as [`ChunkData::Indexed`](super::ChunkData::Indexed)
    /// gives them. `None` unless they are: if the width or a length is wrong, a block is in the
    /// palette twice, or an index is past its end.
    pub fn from_packed(palette: Vec<BlockId>, bits: usize, indices: Box<[u8]>) -> Option<Self> {
        let has_shape = matches!(bits, 1 | 2 | 4 | 8)
            && indices.len() == CHUNK_VOLUME / 8 * bits
            && palette.len() <= 1 << bits;
        if !has_shape || (1..palette.len()).any(|i| palette[..i].contains(&palette[i])) {
            return None;
        }
        // Each place in a byte takes its own pass, which compiles to vector instructions.
        let highest_at = |shift: usize| {
            let mask = u8::MAX >> (8 - bits) << shift;
            indices
                .iter()
                .fold(0, |highest, byte| highest.max(byte & mask))
                >> shift
        };
        let fits = palette.len() == 1 << bits
            || (0..8)
                .step_by(bits)
                .all(|shift| usize::from(highest_at(shift)) < palette.len());
        fits.then(|| {
            Self(Repr::Indexed(Box::new(Indexed {
                palette,
                bits,
                indices,
                extras: None,
            })))
        })
    }

    /// The chunk with each block replaced by what a function gives for it. The function is called
    /// once for each entry of a palette, used or not.
    #[must_use]
    pub fn map_blocks(&self, mut replace: impl FnMut(BlockId) -> BlockId) -> Self {
        let mapped = match &self.0 {
            Repr::Uniform(block, _) => Self::uniform(replace(*block)),
            Repr::Indexed(indexed) => {
                let palette: Vec<_> = indexed.palette.iter().copied().map(replace).collect();
                Self::from_packed(palette.clone(), indexed.bits, indexed.indices.clone())
                    // Two blocks have become one.
                    .unwrap_or_else(|| Self::from_indices(&palette, &indexed.unpack()))
            }
            Repr::Direct(direct) => Self::from_blocks(&direct.blocks.map(replace)),
        };
        mapped.with_extras(self.extras().clone())
    }

    /// The same blocks in the smallest palette, without the entries that edits have left unused.
    #[must_use]
    pub fn compacted(&self) -> Self {
        let compacted = match &self.0 {
            Repr::Uniform(block, _) => Self::uniform(*block),
            Repr::Indexed(indexed) => Self::from_indices(&indexed.palette, &indexed.unpack()),
            Repr::Direct(direct) => Self::from_blocks(&direct.blocks),
        };
        compacted.with_extras(self.extras().clone())
    }

    fn pack(palette: Vec<BlockId>, rows: &[[u8; CHUNK_SIZE]], renumber: impl Fn(u8) -> u8) -> Self {
        let (bits, indices) = match palette.len() {
            1 => return Self::uniform(palette[0]),
            2 => (1, pack_rows::<4>(rows, renumber)),
            3..=4 => (2, pack_rows::<8>(rows, renumber)),
            5..=16 => (4, pack_rows::<16>(rows, renumber)),
            _ => (8, pack_rows::<32>(rows, renumber)),
        };
        Self(Repr::Indexed(Box::new(Indexed {
            palette,
            bits,
            indices,
            extras: None,
        })))
    }
}

impl Indexed {
    /// A byte for each voxel's index.
    pub(super) fn unpack(&self) -> [u8; CHUNK_VOLUME] {
        match self.bits {
            1 => unpack_bytes::<8>(&self.indices),
            2 => unpack_bytes::<4>(&self.indices),
            4 => unpack_bytes::<2>(&self.indices),
            _ => unpack_bytes::<1>(&self.indices),
        }
    }
}

/// A growing palette that finds most blocks without a search.
struct PaletteBuilder {
    blocks: Vec<BlockId>,
    /// The last block seen, and its index, for each low byte of a block's number.
    recent: [(BlockId, u8); 256],
}

impl PaletteBuilder {
    fn new(first: BlockId) -> Self {
        Self {
            blocks: vec![first],
            recent: [(first, 0); 256],
        }
    }

    /// Fails if the block is new and the palette is full.
    #[inline]
    fn index_of(&mut self, block: BlockId) -> Option<u8> {
        let recent = &mut self.recent[usize::from(block.get() as u8)];
        if recent.0 != block {
            *recent = (
                block,
                u8::try_from(find_or_push(&mut self.blocks, block)).ok()?,
            );
        }
        Some(recent.1)
    }
}

#[cold]
fn find_or_push(palette: &mut Vec<BlockId>, block: BlockId) -> usize {
    palette
        .iter()
        .position(|&entry| entry == block)
        .unwrap_or_else(|| {
            palette.push(block);
            palette.len() - 1
        })
}

#[inline]
fn is_uniform(row: &[u8; CHUNK_SIZE]) -> bool {
    let first = u64::from_ne_bytes([row[0]; 8]);
    let words = row
        .as_chunks()
        .0
        .iter()
        .map(|&word| u64::from_ne_bytes(word));
    words.fold(0, |differences, word| differences | word ^ first) == 0
}

/// It has no early exit, so that it compiles to vector instructions.
#[inline]
fn is_one_block(row: &[BlockId; CHUNK_SIZE]) -> bool {
    row.iter().fold(0, |differences, block| {
        differences | block.get() ^ row[0].get()
    }) == 0
}

fn pack_rows<const ROW_BYTES: usize>(
    rows: &[[u8; CHUNK_SIZE]],
    renumber: impl Fn(u8) -> u8,
) -> Box<[u8]> {
    let per_byte = CHUNK_SIZE / ROW_BYTES;
    let ones = u8::MAX / (u8::MAX >> (8 - 8 / per_byte));
    let pack_byte = |group: &[u8]| {
        (0..per_byte).fold(0, |byte, i| {
            byte | renumber(group[i]) << (i * (8 / per_byte))
        })
    };
    let pack_row = |row: &[u8; CHUNK_SIZE]| {
        if is_uniform(row) {
            [renumber(row[0]) * ones; ROW_BYTES]
        } else {
            std::array::from_fn(|byte| pack_byte(&row[byte * per_byte..]))
        }
    };
    rows.iter()
        .map(pack_row)
        .collect::<Vec<_>>()
        .into_flattened()
        .into()
}

fn unpack_bytes<const PER_BYTE: usize>(packed: &[u8]) -> [u8; CHUNK_VOLUME] {
    let bits = 8 / PER_BYTE;
    let mut indices = [0; CHUNK_VOLUME];
    for (group, byte) in indices.as_chunks_mut::<PER_BYTE>().0.iter_mut().zip(packed) {
        *group = std::array::from_fn(|i| byte >> (i * bits) & u8::MAX >> (8 - bits));
    }
    indices
}
