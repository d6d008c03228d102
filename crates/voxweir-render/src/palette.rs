//! The colour of each block.

use voxweir_voxel::{Block, BlockId, BlockRegistry};

/// A copy of a registry's colours. Like the registry, it only grows.
#[derive(Default)]
pub(crate) struct Palette(Vec<[u8; 4]>);

impl Palette {
    pub(crate) const CAPACITY: usize = 1 << u16::BITS;
    /// Magenta, so that a block that nobody registered shows.
    pub(crate) const UNKNOWN: [u8; 4] = [255, 0, 255, 255];

    pub(crate) fn catch_up(&mut self, blocks: &BlockRegistry) {
        let added = blocks.as_slice().get(self.0.len()..).unwrap_or_default();
        self.0.extend(added.iter().map(Block::colour));
    }

    pub(crate) fn colours(&self) -> &[[u8; 4]] {
        &self.0
    }

    pub(crate) fn colour(&self, block: BlockId) -> [u8; 4] {
        self.0
            .get(usize::from(block.get()))
            .copied()
            .unwrap_or(Self::UNKNOWN)
    }
}
