//! 16³ blocks, unpacked.

use std::fmt;

use voxweir_voxel::Block;

use crate::sync::Arc;

/// The blocks in a section. In index order x runs fastest, then z, then y.
pub const SECTION_VOLUME: usize = 16 * 16 * 16;

/// One of the game's cubes of 16³ blocks: a palette, and an index into it for each block.
#[derive(Clone, Debug)]
pub struct Section {
    pub(crate) y: i32,
    pub(crate) palette: Vec<Arc<Block>>,
    pub(crate) indices: Indices,
}

/// An index into a section's palette for each of its blocks, in the order `x + 16 * z + 256 * y`.
#[derive(Clone, PartialEq, Eq)]
pub enum Indices {
    /// The palette has one entry.
    Uniform,
    /// It has up to 256.
    Narrow(Box<[u8; SECTION_VOLUME]>),
    /// It has more.
    Wide(Box<[u16; SECTION_VOLUME]>),
}

impl Indices {
    pub(crate) fn from_wide(wide: &[u16; SECTION_VOLUME], entries: usize) -> Self {
        match entries {
            1 => Self::Uniform,
            ..=256 => Self::Narrow(Box::new(wide.map(|index| index as u8))),
            _ => Self::Wide(Box::new(*wide)),
        }
    }

    /// One block's index into the palette.
    ///
    /// # Panics
    /// If `block` is [`SECTION_VOLUME`] or more.
    #[inline]
    pub fn get(&self, block: usize) -> usize {
        assert!(block < SECTION_VOLUME, "a section has 4,096 blocks");
        match self {
            Self::Uniform => 0,
            Self::Narrow(indices) => indices[block].into(),
            Self::Wide(indices) => indices[block].into(),
        }
    }
}

impl fmt::Debug for Indices {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Uniform => "Uniform",
            Self::Narrow(_) => "Narrow(..)",
            Self::Wide(_) => "Wide(..)",
        })
    }
}

impl Section {
    /// Its height, counted in sections: its lowest block has sixteen times this y.
    pub fn y(&self) -> i32 {
        self.y
    }

    /// Its states. Some may be unused or repeated. Each of the game's three kinds of air is named `air`.
    pub fn palette(&self) -> impl ExactSizeIterator<Item = &Block> {
        self.palette.iter().map(|block| &**block)
    }

    /// The place of each block in the palette.
    pub fn indices(&self) -> &Indices {
        &self.indices
    }

    /// The block at a position, of which only the low four bits of each coordinate count.
    pub fn block(&self, position: [i32; 3]) -> &Block {
        &self.palette[self.indices.get(index_in_section(position))]
    }

    /// Whether any block is not air.
    pub fn has_blocks(&self) -> bool {
        let is_block = |entry: usize| !is_air(&self.palette[entry]);
        (0..self.palette.len()).any(is_block)
            && (0..SECTION_VOLUME).any(|block| is_block(self.indices.get(block)))
    }
}

pub(crate) fn index_in_section([x, y, z]: [i32; 3]) -> usize {
    (x & 15 | (z & 15) << 4 | (y & 15) << 8) as usize
}

/// The name of a registry's block 0. Every other name from a palette has a namespace.
pub(super) const AIR: &str = "air";

pub(crate) fn is_air(block: &Block) -> bool {
    block.name() == AIR
}
