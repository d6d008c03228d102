//! The colour of each block.

use voxweir_voxel::{Block, BlockId, BlockRegistry};

/// A copy of a registry's colours.
#[derive(Default)]
pub(crate) struct Palette {
    colours: Vec<[u8; 4]>,
    /// While this stays the same, colours are only added.
    pub(crate) restyles: u64,
}

impl Palette {
    pub(crate) const CAPACITY: usize = 1 << u16::BITS;
    /// Magenta, so that a block that nobody registered shows.
    pub(crate) const UNKNOWN: [u8; 4] = [255, 0, 255, 255];

    pub(crate) fn catch_up(&mut self, blocks: &BlockRegistry) {
        if self.restyles != blocks.restyles() {
            self.restyles = blocks.restyles();
            self.colours.clear();
        }
        let added = blocks
            .as_slice()
            .get(self.colours.len()..)
            .unwrap_or_default();
        self.colours.extend(added.iter().map(Block::colour));
    }

    pub(crate) fn colours(&self) -> &[[u8; 4]] {
        &self.colours
    }

    pub(crate) fn colour(&self, block: BlockId) -> [u8; 4] {
        self.colours
            .get(usize::from(block.get()))
            .copied()
            .unwrap_or(Self::UNKNOWN)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_that_is_registered_late_takes_its_new_colour() {
        let (mut palette, mut blocks) = (Palette::default(), BlockRegistry::new());
        let chest = blocks.remember(&Block::opaque("chest", [1; 3])).unwrap();
        palette.catch_up(&blocks);
        blocks.register(Block::opaque("chest", [2; 3])).unwrap();
        palette.catch_up(&blocks);
        assert_eq!(palette.colour(chest), [2, 2, 2, 255]);
    }
}
