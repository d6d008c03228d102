//! A game's own bytes for a block, a chunk or the whole world.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::{BlockPos, ChunkKey};

/// Bytes that mean something only to a game, such as what a chest holds. A clone shares them.
///
/// Empty data is the same as none, so storing it removes what was there. Nothing looks inside the
/// bytes: a block's number in them is not renumbered, and a direction is not turned.
///
/// ```
/// use voxweir_voxel::{Chunk, VoxelPos};
///
/// let (mut chunk, chest) = (Chunk::AIR, VoxelPos::new(1, 2, 3));
/// chunk.set_block_data(chest, "3 apples")?;
/// assert_eq!(chunk.block_data(chest), b"3 apples");
///
/// chunk.set_block_data(chest, [])?;
/// assert!(!chunk.has_game_data());
/// # Ok::<(), voxweir_voxel::GameDataError>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct GameData(Option<Arc<[u8]>>);

impl GameData {
    /// No data.
    pub const NONE: Self = Self(None);
    /// The most bytes for a block: 16 KiB. Every block of a chunk may have that many.
    pub const MAX_BLOCK_BYTES: usize = 16 << 10;
    /// The most bytes for a chunk, beside those of its blocks: 1 MiB.
    pub const MAX_CHUNK_BYTES: usize = 1 << 20;
    /// The most bytes under one of the world's keys: 1 MiB.
    pub const MAX_WORLD_BYTES: usize = 1 << 20;
    /// The longest key, in bytes of UTF-8.
    pub const MAX_KEY_BYTES: usize = 255;

    /// Copies some bytes.
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        Self((!bytes.is_empty()).then(|| bytes.into()))
    }

    /// The bytes that it holds on the heap, whether or not a clone shares them.
    pub fn heap_bytes(&self) -> usize {
        let reference_counts = 2 * size_of::<usize>();
        self.0.as_ref().map_or(0, |it| reference_counts + it.len())
    }

    pub(crate) fn check_for_block(&self) -> Result<(), GameDataError> {
        self.check(Self::MAX_BLOCK_BYTES, GameDataError::TooLargeForBlock)
    }

    pub(crate) fn check_for_chunk(&self) -> Result<(), GameDataError> {
        self.check(Self::MAX_CHUNK_BYTES, GameDataError::TooLargeForChunk)
    }

    /// Checks that the world can hold it under this key.
    ///
    /// # Errors
    /// If the key is empty or too long, or the data is too large.
    pub fn check_for_key(&self, key: &str) -> Result<(), GameDataError> {
        if !(1..=Self::MAX_KEY_BYTES).contains(&key.len()) {
            return Err(GameDataError::KeyLength(key.len()));
        }
        self.check(Self::MAX_WORLD_BYTES, GameDataError::TooLargeForKey)
    }

    fn check(&self, most: usize, error: fn(usize) -> GameDataError) -> Result<(), GameDataError> {
        match self.len() {
            bytes if bytes > most => Err(error(bytes)),
            _ => Ok(()),
        }
    }
}

impl Deref for GameData {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0.as_deref().unwrap_or_default()
    }
}

macro_rules! from_bytes {
    ($([$($generics:tt)*] $bytes:ty),*) => {$(
        impl<$($generics)*> From<$bytes> for GameData {
            fn from(bytes: $bytes) -> Self {
                Self::new(bytes)
            }
        }
    )*};
}

from_bytes!(
    [] &[u8], [] Vec<u8>, [] &Vec<u8>, [] &str, [] String,
    [const N: usize] [u8; N], [const N: usize] &[u8; N]
);

impl fmt::Debug for GameData {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.len() {
            ..=32 => write!(formatter, "GameData(\"{}\")", self.escape_ascii()),
            bytes => write!(formatter, "GameData({bytes} bytes)"),
        }
    }
}

/// What some [`GameData`] belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DataOwner {
    /// The block at a position.
    Block(BlockPos),
    /// A full-detail chunk.
    Chunk(ChunkKey),
    /// The whole world, under a key.
    World(Arc<str>),
}

impl DataOwner {
    /// Checks that it can hold this data.
    ///
    /// # Errors
    /// If the data is too large, the key is empty or too long, or the chunk is a coarse one.
    pub fn check(&self, data: &GameData) -> Result<(), GameDataError> {
        match self {
            Self::Block(_) => data.check_for_block(),
            Self::Chunk(key) if key.level() > 0 => Err(GameDataError::CoarseChunk(*key)),
            Self::Chunk(_) => data.check_for_chunk(),
            Self::World(key) => data.check_for_key(key),
        }
    }
}

/// Why some [`GameData`] was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GameDataError {
    /// It has this many bytes, which is more than [`GameData::MAX_BLOCK_BYTES`].
    #[error("a block holds at most {most} bytes of data, and this is {0}", most = GameData::MAX_BLOCK_BYTES)]
    TooLargeForBlock(usize),
    /// It has this many bytes, which is more than [`GameData::MAX_CHUNK_BYTES`].
    #[error("a chunk holds at most {most} bytes of data, and this is {0}", most = GameData::MAX_CHUNK_BYTES)]
    TooLargeForChunk(usize),
    /// It has this many bytes, which is more than [`GameData::MAX_WORLD_BYTES`].
    #[error("a key holds at most {most} bytes of data, and this is {0}", most = GameData::MAX_WORLD_BYTES)]
    TooLargeForKey(usize),
    /// Its key has this many bytes, which is none or more than [`GameData::MAX_KEY_BYTES`].
    #[error("a key is from 1 to {most} bytes long, and this one is {0}", most = GameData::MAX_KEY_BYTES)]
    KeyLength(usize),
    /// It is for a chunk above level 0.
    #[error("{0} cannot hold data; only a chunk of level 0 can")]
    CoarseChunk(ChunkKey),
}
