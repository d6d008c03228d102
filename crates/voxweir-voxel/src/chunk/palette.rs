//! A growing palette, which finds the indices of a whole row at once.

use fearless_simd::{prelude::*, u8x32};

use super::lanes::{TABLE, Table, load_blocks, look_up, split_bytes};
use super::{CHUNK_SIZE, Row};
use crate::BlockId;
use crate::voxel_set::set_bits;

/// With more, a row takes as long as it does block by block.
const MOST_SHELVES: usize = 16;

/// Blocks in the order in which they were first seen.
///
/// They are also in a hash table that vector instructions can read. A block's key is the low four bits
/// of its number, and it sits on the first shelf where that key was free.
pub(super) struct PaletteBuilder {
    blocks: Vec<BlockId>,
    shelves: [Shelf; MOST_SHELVES],
    /// How many shelves hold a block.
    shelves_used: usize,
    /// For each low byte of a block's number, the index of the last block that was looked up singly.
    recent: [u8; 256],
}

#[derive(Clone, Copy, Default)]
struct Shelf {
    low_bytes: Table,
    high_bytes: Table,
    /// One more than each block's index, or zero where the key is free.
    ordinals: Table,
}

impl Shelf {
    /// Zero for a block that is not on this shelf.
    #[inline(always)]
    fn ordinals_of<S: Simd>(&self, [low, high]: [u8x32<S>; 2]) -> u8x32<S> {
        let (keys, zero) = (low & (TABLE as u8 - 1), u8x32::splat(low.simd, 0));
        let differences =
            (look_up(&self.low_bytes, keys) ^ low) | (look_up(&self.high_bytes, keys) ^ high);
        (differences.simd_eq(zero)).select(look_up(&self.ordinals, keys), zero)
    }
}

impl PaletteBuilder {
    /// Starts from up to 256 distinct blocks.
    pub(super) fn new(blocks: &[BlockId]) -> Self {
        let mut palette = Self {
            blocks: Vec::new(),
            shelves: Default::default(),
            shelves_used: 0,
            recent: [0; 256],
        };
        blocks.iter().for_each(|&block| palette.push(block));
        palette
    }

    pub(super) fn into_blocks(self) -> Vec<BlockId> {
        self.blocks
    }

    /// The indices of a row's blocks, in the lanes that have a bit in `wanted`. Fails if a block is new and
    /// the palette is full.
    #[inline(always)]
    pub(super) fn indices_of<S: Simd>(
        &mut self,
        simd: S,
        row: &Row,
        wanted: u32,
    ) -> Option<u8x32<S>> {
        let bytes = split_bytes(load_blocks(simd, row));
        let (mut ordinals, mut next) = (self.shelves[0].ordinals_of(bytes), 1);
        loop {
            let missing = ordinals.simd_eq(0).to_bitmask() as u32 & wanted;
            if missing == 0 {
                return Some(ordinals - 1);
            } else if next >= self.shelves_used {
                let mut indices = (ordinals - 1).to_array();
                self.find_singly(row, missing, &mut indices)?;
                return Some(u8x32::from_slice(simd, &indices));
            }
            ordinals |= self.shelves[next].ordinals_of(bytes);
            next += 1;
        }
    }

    #[cold]
    fn find_singly(&mut self, row: &Row, lanes: u32, indices: &mut [u8; CHUNK_SIZE]) -> Option<()> {
        for x in set_bits(lanes) {
            let (block, low_byte) = (row[x], usize::from(row[x].get() as u8));
            if self.blocks.get(usize::from(self.recent[low_byte])) != Some(&block) {
                let known = self.blocks.iter().position(|&entry| entry == block);
                self.recent[low_byte] = known.unwrap_or(self.blocks.len()).try_into().ok()?;
                if known.is_none() {
                    self.push(block);
                }
            }
            indices[x] = self.recent[low_byte];
        }
        Some(())
    }

    /// A block that finds no shelf, or whose ordinal is too large for a byte, is always looked up singly.
    fn push(&mut self, block: BlockId) {
        self.blocks.push(block);
        let [low, high] = block.get().to_le_bytes();
        let key = usize::from(low) % TABLE;
        let free = self.shelves.iter().position(|it| it.ordinals[key] == 0);
        if let (Some(number), Ok(ordinal)) = (free, u8::try_from(self.blocks.len())) {
            let shelf = &mut self.shelves[number];
            (shelf.low_bytes[key], shelf.high_bytes[key]) = (low, high);
            shelf.ordinals[key] = ordinal;
            self.shelves_used = self.shelves_used.max(number + 1);
        }
    }
}
