//! The world as it is before any edit, from a source that may be slow or may fail.

use std::error::Error;

use crate::{Block, BlockId, Chunk, ChunkKey, Extent, Generator, RegistryError};

/// Why a [`BaseWorld`] has not given a region or a chunk. Its blocks are then unknown, and never air.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BaseError {
    /// The answer is on its way, as from a server. A world asks again within 16 updates.
    #[error("the base world has not answered yet")]
    NotYet,
    /// A world reports this, and asks again only when it is told to.
    #[error(transparent)]
    Failed(Box<dyn Error + Send + Sync>),
}

impl BaseError {
    /// A failure with this cause, or this message.
    pub fn failed(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self::Failed(cause.into())
    }
}

impl From<std::io::Error> for BaseError {
    fn from(cause: std::io::Error) -> Self {
        Self::failed(cause)
    }
}

impl From<RegistryError> for BaseError {
    fn from(cause: RegistryError) -> Self {
        Self::failed(cause)
    }
}

/// Numbers the kinds of block that a [`BaseWorld`] meets as it is read.
pub trait BlockNames: Sync {
    /// The number of the block with this name, which is added if it is new. A block that the game has
    /// registered keeps the game's look. A number lasts as long as the world that gave it.
    ///
    /// # Errors
    /// If the name is new and the registry is full.
    fn id_of(&self, block: &Block) -> Result<BlockId, RegistryError>;
}

/// Where unedited chunks come from: files, a server, or any [`Generator`].
///
/// Unlike a generator it may block, fail, or say [not yet](BaseError::NotYet), and needs no coarse form.
/// Once it has given a chunk, it must give the same one for as long as a world uses it, unless the program
/// tells the world of each change with `World::rebase`. A chunk may
/// carry data for the mesher and the save, such as biomes, as its [attachment](Chunk::attachment).
///
/// ```
/// use voxweir_voxel::{BaseError, BaseWorld, Block, BlockNames, Chunk, ChunkKey};
///
/// /// A floor of tiles. Each is a file that names its one block.
/// struct Tiles(std::path::PathBuf);
///
/// impl BaseWorld for Tiles {
///     type Region = String;
///
///     fn is_known_air(&self, key: ChunkKey) -> bool {
///         let [x, y, z] = key.origin().to_array();
///         y != 0 || !(0..4096).contains(&x) || !(0..4096).contains(&z)
///     }
///
///     fn load_region(&self, region: ChunkKey, _: &dyn BlockNames) -> Result<String, BaseError> {
///         let [x, _, z] = region.coords();
///         Ok(std::fs::read_to_string(self.0.join(format!("{x}.{z}.txt")))?)
///     }
///
///     fn load_chunk(&self, _: ChunkKey, name: &String, names: &dyn BlockNames) -> Result<Chunk, BaseError> {
///         Ok(Chunk::uniform(names.id_of(&Block::opaque(name.trim(), [128; 3]))?))
///     }
/// }
/// ```
pub trait BaseWorld: Send + Sync + 'static {
    /// What a group of chunks shares and is worth loading once, such as a file.
    type Region: Send + Sync + 'static;

    /// Whether it can give chunks above level 0, as a generator does. By default it cannot: a world
    /// then builds them from every full-detail chunk beneath that is not [known to be
    /// air](Self::is_known_air), and caches them in its storage.
    fn has_coarse_form(&self) -> bool {
        false
    }

    /// How many threads of its own load it, so that it may block: four by default. With zero it
    /// shares a world's workers, as a generator does.
    fn loading_threads(&self) -> usize {
        4
    }

    /// As [`Generator::top`], on the terms of [`is_known_air`](Self::is_known_air). The default is 1,024.
    fn known_top(&self) -> i32 {
        Extent::Unbounded.top()
    }

    /// As [`Generator::is_air`], at every level. It must be quick, must not block, and must always
    /// give the same answer for a key.
    fn is_known_air(&self, key: ChunkKey) -> bool {
        let _ = key;
        false
    }

    /// As [`Generator::is_buried`], on the terms of [`is_known_air`](Self::is_known_air).
    fn is_known_buried(&self, key: ChunkKey) -> bool {
        let _ = key;
        false
    }

    /// As [`Generator::region_of`]: by default, a region is a column of chunks.
    fn region_key(&self, key: ChunkKey) -> ChunkKey {
        let [x, _, z] = key.coords();
        ChunkKey::new(key.level(), [x, 0, z])
    }

    /// Loads the region that [`region_key`](Self::region_key) named. A world keeps a few mebibytes of
    /// them, and loads one afresh after any of its chunks has been refused.
    ///
    /// # Errors
    /// If it cannot be had, or not yet.
    fn load_region(
        &self,
        region: ChunkKey,
        names: &dyn BlockNames,
    ) -> Result<Self::Region, BaseError>;

    /// The memory that a region takes. The default leaves out its heap.
    fn region_memory(&self, region: &Self::Region) -> usize {
        size_of_val(region)
    }

    /// Loads one chunk, given its region.
    ///
    /// # Errors
    /// If it cannot be had, or not yet.
    fn load_chunk(
        &self,
        key: ChunkKey,
        region: &Self::Region,
        names: &dyn BlockNames,
    ) -> Result<Chunk, BaseError>;

    /// Hears that a world has started to hold a chunk, before it is loaded, or that the world has let it go. A base
    /// that follows a server can then listen for changes to just those chunks. It must be quick, and must not block.
    fn note_held(&self, key: ChunkKey, is_held: bool) {
        let _ = (key, is_held);
    }

    /// The block that it gives under a name, if it can tell without reading a chunk. A cached coarse chunk
    /// keeps only its blocks' names and colours, so by default they are plain cubes until a chunk names them.
    fn block_named(&self, name: &str) -> Option<Block> {
        let _ = name;
        None
    }

    /// A number that differs from an earlier run's if any block in this coarse chunk does, such as a hash
    /// of its files' dates. A cached chunk with another stamp is made again. It may block. The default
    /// is for a base that never changes.
    fn stamp(&self, key: ChunkKey) -> u64 {
        let _ = key;
        0
    }
}

impl<G: Generator> BaseWorld for G {
    type Region = G::Region;

    fn has_coarse_form(&self) -> bool {
        true
    }

    fn loading_threads(&self) -> usize {
        0
    }

    fn known_top(&self) -> i32 {
        self.top()
    }

    fn is_known_air(&self, key: ChunkKey) -> bool {
        self.is_air(key)
    }

    fn is_known_buried(&self, key: ChunkKey) -> bool {
        self.is_buried(key)
    }

    fn region_key(&self, key: ChunkKey) -> ChunkKey {
        self.region_of(key)
    }

    fn load_region(&self, region: ChunkKey, _: &dyn BlockNames) -> Result<G::Region, BaseError> {
        Ok(self.generate_region(region))
    }

    fn region_memory(&self, region: &G::Region) -> usize {
        self.region_bytes(region)
    }

    fn load_chunk(
        &self,
        key: ChunkKey,
        region: &G::Region,
        _: &dyn BlockNames,
    ) -> Result<Chunk, BaseError> {
        Ok(self.generate(key, region))
    }
}
