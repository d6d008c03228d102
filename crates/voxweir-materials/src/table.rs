//! From a registry's block numbers to surfaces.

use bytemuck::{Pod, Zeroable};
use voxweir_voxel::{Block, BlockId, BlockRegistry};

use crate::{Materials, Surface};

/// How one kind of block looks, as two little-endian words for a shader.
///
/// | Word | Bits | Field |
/// |---|---|---|
/// | 0 | 0–31 | the block's flat colour: red, green, blue and alpha, from the lowest byte |
/// | 1 | 0–19 | the index of its first [`Surface`] |
/// | 1 | 20–27 | its last slot, or 0 if it has no material |
/// | 1 | 28–31 | the brightest channel of its emission, by which a flat colour glows |
///
/// A slot's surface is `first + min(slot, last)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct BlockLook {
    colour: [u8; 4],
    material: u32,
}

impl BlockLook {
    /// Flat magenta, so that a block that nobody registered shows.
    pub const UNKNOWN: Self = Self {
        colour: [255, 0, 255, 255],
        material: 0,
    };

    fn new(block: &Block, materials: &Materials) -> Self {
        let (first, last_slot) = materials.find(block.name()).unwrap_or_default();
        let emission = block.emission().into_iter().fold(0, u8::max);
        Self {
            colour: block.colour(),
            material: first | u32::from(last_slot) << 20 | u32::from(emission) << 28,
        }
    }

    /// The block's flat colour.
    pub fn colour(self) -> [u8; 4] {
        self.colour
    }

    /// Where a slot's surface is in [`Materials::surfaces`], if the block has a material.
    pub fn surface_index(self, slot: u8) -> Option<usize> {
        let (first, last_slot) = (self.material & 0xf_ffff, (self.material >> 20) as u8);
        (last_slot > 0).then(|| first as usize + usize::from(slot.min(last_slot)))
    }
}

/// The look of each block of one registry, which it follows as that grows.
#[derive(Clone, Debug, Default)]
pub struct BlockTable {
    materials: Materials,
    looks: Vec<BlockLook>,
    restyles: u64,
}

impl BlockTable {
    /// A table that knows no blocks yet.
    pub fn new(materials: Materials) -> Self {
        Self {
            materials,
            looks: Vec::new(),
            restyles: 0,
        }
    }

    /// Learns what the registry has gained or changed since the last call, which costs nothing if
    /// that is nothing. It must be the same registry each time, or a copy.
    ///
    /// Returns the number of the first block whose look has to be uploaded again.
    #[inline]
    pub fn catch_up(&mut self, blocks: &BlockRegistry) -> usize {
        if self.restyles != blocks.restyles() {
            self.restyles = blocks.restyles();
            self.looks.clear();
        }
        let known = self.looks.len();
        let added = blocks.as_slice().get(known..).unwrap_or_default();
        (self.looks).extend(added.iter().map(|it| BlockLook::new(it, &self.materials)));
        known
    }

    /// The materials that it points into.
    pub fn materials(&self) -> &Materials {
        &self.materials
    }

    /// Every block's look, indexed by its number.
    pub fn looks(&self) -> &[BlockLook] {
        &self.looks
    }

    /// One block's look.
    pub fn look(&self, block: BlockId) -> BlockLook {
        let look = self.looks.get(usize::from(block.get()));
        look.copied().unwrap_or(BlockLook::UNKNOWN)
    }

    /// The surface in a slot of a block, if that has a material. A cube's slot is its face's index.
    pub fn surface(&self, block: BlockId, slot: u8) -> Option<&Surface> {
        Some(&self.materials.surfaces()[self.look(block).surface_index(slot)?])
    }
}
