//! One of the game's chunks, and the steps from its NBT to its blocks.

mod biome_cells;
mod decoder;
mod light;
mod numeric;
mod outline;
mod section;
mod states;
mod unpack;

use voxweir_voxel::{Block, BlockPos};

use self::biome_cells::BiomeCells;
pub use self::decoder::Decoder;
pub use self::light::StoredLight;
pub(crate) use self::outline::Outline;
pub(crate) use self::section::is_air;
pub use self::section::{Indices, SECTION_VOLUME, Section};

/// A finished chunk of the game's: a column 16 blocks wide, unpacked.
///
/// A method that takes a block's position in the world uses only the low four bits of its x and z.
#[derive(Clone, Debug)]
pub struct GameChunk {
    position: Option<[i32; 2]>,
    data_version: Option<i32>,
    /// Whether its blocks were saved as numbers, as they were before 1.13.
    pub(crate) is_numeric: bool,
    pub(crate) sections: Vec<Section>,
    pub(crate) biomes: BiomeCells,
}

impl GameChunk {
    /// The x and z at which it says that it is, counted in chunks.
    pub fn position(&self) -> Option<[i32; 2]> {
        self.position
    }

    /// The `DataVersion` of the game that saved it. There is none before 1.9.
    pub fn data_version(&self) -> Option<i32> {
        self.data_version
    }

    /// The sections that it has, in order of height. The others are air.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// The section at a height that is counted in sections.
    pub fn section(&self, y: i32) -> Option<&Section> {
        let at = self.sections.binary_search_by_key(&y, Section::y).ok()?;
        Some(&self.sections[at])
    }

    /// The block at a position, or `None` for air.
    pub fn block(&self, at: BlockPos) -> Option<&Block> {
        Some(self.section(at.y >> 4)?.block(at.to_array())).filter(|block| !is_air(block))
    }

    /// The name of the biome at a position, if the chunk has one.
    pub fn biome(&self, BlockPos { x, y, z }: BlockPos) -> Option<&str> {
        let cell = x >> 2 & 3 | z & 12 | (y & 12) << 2;
        self.biomes.name(self.biomes.near(y >> 4)?[cell as usize])
    }
}
