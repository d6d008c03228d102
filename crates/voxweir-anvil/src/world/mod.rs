//! One dimension of a world.

mod assemble;
mod base;
mod damage;
mod index;
mod lone;
mod open;
mod regions;
mod scenery;
mod stairs;
mod start;
mod survey;

use std::fmt;
use std::ops::Range;

use voxweir_voxel::{BlockBox, BlockPos};

pub use self::base::Column;
pub use self::damage::Damage;
use self::index::Index;
pub use self::open::OpenOptions;
use self::regions::{Regions, chunk_in, region_of};
pub use self::scenery::Scenery;
use crate::shared::{Pool, Tally};
use crate::sync::{self, Arc};
use crate::{Decoder, Dimension, Fault, GameChunk, Level, ReadError, StoredChunk, StoredLight};

/// One dimension of a Minecraft Java world, read in place. It is a [`BaseWorld`](voxweir_voxel::BaseWorld).
///
/// It never writes, and holds no file open between calls. A clone is cheap and shares everything, so keep one to
/// ask for the [damage](Self::damage) while a world has another.
///
/// Blocks keep their coordinates. A damaged chunk is air, and is noted. So is a region that could never be opened. One
/// that the system stops reading later is a failure, so its blocks are unknown.
///
/// The game may have the world open. A chunk is then read whole, as it was at some moment, or is
/// [not there yet](voxweir_voxel::BaseError::NotYet). Land that the game adds later needs the world opened again.
#[derive(Clone)]
pub struct AnvilWorld(Arc<Shared>);

struct Shared {
    level: Option<Level>,
    dimension: Dimension,
    dimensions: Vec<Dimension>,
    regions: Regions,
    index: Index,
    /// Counting them reads files, and a world asks for its loading threads with every request.
    cores: usize,
    decoders: Pool<Decoder>,
    damage: Tally<[i32; 2], Damage>,
}

impl Shared {
    fn new(regions: Regions, index: Index, dimension: Dimension) -> Self {
        Self {
            level: None,
            dimensions: vec![dimension.clone()],
            dimension,
            regions,
            index,
            cores: sync::parallelism(),
            decoders: Pool::new(),
            damage: Tally::new(AnvilWorld::MAX_LISTED_DAMAGE),
        }
    }

    /// Reads one chunk, and leaves it to the caller to note any damage.
    fn read<T>(
        &self,
        chunk: [i32; 2],
        decode: fn(&mut Decoder, &StoredChunk) -> Result<Option<T>, Fault>,
    ) -> Result<Option<T>, ReadError> {
        if !self.index.has_region(region_of(chunk)) {
            return Ok(None);
        }
        let mut region = self.regions.open(region_of(chunk))?;
        (self.decoders).with(|decoder| region.read(chunk, |stored| decode(decoder, stored)))
    }
}

impl AnvilWorld {
    /// What `level.dat` says. A lone region has none.
    pub fn level(&self) -> Option<&Level> {
        self.0.level.as_ref()
    }

    /// The dimension that it reads.
    pub fn dimension(&self) -> &Dimension {
        &self.0.dimension
    }

    /// All the world's dimensions that have regions.
    pub fn dimensions(&self) -> &[Dimension] {
        &self.0.dimensions
    }

    /// The spawn point, if it is in this dimension. There may be nothing there: [`start`](Self::start) checks.
    pub fn spawn(&self) -> Option<BlockPos> {
        let level = self.level()?;
        level
            .spawn
            .filter(|_| level.spawn_dimension == self.0.dimension)
    }

    /// The heights that it reads: the game's own for the dimension, and those of a few of its chunks.
    pub fn heights(&self) -> Range<i32> {
        self.0.index.heights.clone()
    }

    /// A box around every block, or `None` if there are no chunks. It also covers air and unfinished chunks.
    pub fn bounds(&self) -> Option<BlockBox> {
        self.0.index.bounds
    }

    /// How many regions may have chunks. Of a world's thousands, far ones that are empty may be counted.
    pub fn region_count(&self) -> usize {
        self.0.index.regions().len()
    }

    /// The x and z of those regions, each 512 blocks wide, in an order that keeps neighbours together.
    pub fn regions(&self) -> impl ExactSizeIterator<Item = [i32; 2]> {
        self.0.index.regions().iter().map(|region| region.at)
    }

    /// The x and z of the game's chunks in a region, finished or not. It reads the region's header.
    ///
    /// # Errors
    /// If that cannot be read. Damage is also noted.
    pub fn chunks_in(&self, region: [i32; 2]) -> Result<Vec<[i32; 2]>, ReadError> {
        if !self.0.index.has_region(region) {
            return Ok(Vec::new());
        }
        let chunks = (self.0.regions.open(region)).and_then(|mut region| region.chunks());
        let chunks = self.0.noted(chunk_in(region, 0), chunks)?;
        Ok(chunks.into_iter().map(|(chunk, _)| chunk).collect())
    }

    /// Reads the game's chunk at an x and a z that are counted in 16 blocks. `None` if it is absent or unfinished.
    /// Stairs from before 1.13 get their corners, for which it may read the chunks beside this one.
    ///
    /// # Errors
    /// If it cannot be read. Damage is also noted.
    pub fn game_chunk(&self, chunk: [i32; 2]) -> Result<Option<GameChunk>, ReadError> {
        let mut read = [self.0.noted(chunk, self.0.read(chunk, Decoder::decode))?];
        self.0.bend_stairs(&[chunk], &mut read)?;
        let [read] = read;
        Ok(read)
    }

    /// Reads the light that the game saved with that chunk.
    ///
    /// # Errors
    /// As [`game_chunk`](Self::game_chunk).
    pub fn stored_light(&self, chunk: [i32; 2]) -> Result<Option<StoredLight>, ReadError> {
        let mut light = (self.0).noted(chunk, self.0.read(chunk, Decoder::decode_light))?;
        if let Some(light) = &mut light {
            light.is_under_sky = !matches!(self.0.dimension, Dimension::Nether | Dimension::End);
        }
        Ok(light)
    }
}

impl fmt::Debug for AnvilWorld {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("AnvilWorld"))
            .field("dimension", self.dimension())
            .field("regions", &self.region_count())
            .field("heights", &self.heights())
            .finish_non_exhaustive()
    }
}
