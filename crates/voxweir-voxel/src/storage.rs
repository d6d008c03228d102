//! Where edited chunks are kept.

use std::collections::BTreeMap;
use std::error::Error;

use hashbrown::HashMap;

use crate::{BlockRegistry, Chunk, ChunkKey, GameData};

/// Why a [`Storage`] could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct StorageError(Box<dyn Error + Send + Sync>);

impl StorageError {
    /// Wraps a cause, or a message.
    pub fn new(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self(cause.into())
    }

    /// Whether the cause has this type.
    pub fn is<E: Error + 'static>(&self) -> bool {
        self.0.is::<E>()
    }

    /// The cause, to downcast to the storage's own error.
    pub fn into_inner(self) -> Box<dyn Error + Send + Sync> {
        self.0
    }
}

/// A [`Storage`] has no way to [stage](Storage::stage) a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this storage cannot stage a batch")]
pub struct CannotStageError;

/// Keeps edited chunks. One thread uses it at a time, and it may block.
///
/// A storage that wraps another should pass on every method, those with defaults too.
pub trait Storage: Send + 'static {
    /// The registry that numbers the stored chunks. A world matches it to its own by name, and
    /// then reads and writes in these numbers. With `None`, the default, it uses its own.
    fn blocks(&self) -> Option<BlockRegistry> {
        None
    }

    /// The key of every chunk that is stored.
    ///
    /// # Errors
    /// If the storage cannot be read.
    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError>;

    /// Reads one chunk. `None` means that it was never written.
    ///
    /// # Errors
    /// If the chunk may be there but cannot be read. That is never reported as `None`.
    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError>;

    /// Writes a batch of chunks, in order, together with all that were [staged](Self::stage): all
    /// of them or none. The batch may be empty. `blocks` holds every block in it, and every block
    /// of the registries that were passed before, under the same numbers.
    ///
    /// # Errors
    /// If the batch was not written. What was stored or staged before must then be intact.
    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError>;

    /// Takes a batch that holds only part of some edits, because the rest does not fit in memory.
    /// [`keys`](Self::keys) and [`read`](Self::read) see it at once. It should outlast the storage
    /// only if a [`write`](Self::write) follows, so that a crash never keeps half an edit.
    ///
    /// The default writes the batch, which is right for a storage that no crash can outlast. That could split a
    /// transaction, so if the storage [keeps game data](Self::keeps_game_data), the default gives a
    /// [`CannotStageError`]. A world then holds the batch in memory until its commit.
    ///
    /// # Errors
    /// As [`write`](Self::write).
    fn stage(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        match self.keeps_game_data() {
            true => Err(StorageError::new(CannotStageError)),
            false => self.write(chunks, blocks),
        }
    }

    /// Whether it keeps a game's data: that of each chunk and its blocks, which comes
    /// [inside the chunk](Chunk::has_game_data), and the world's, through the two methods below. The
    /// default says no, and a world then refuses every edit that holds any.
    fn keeps_game_data(&self) -> bool {
        false
    }

    /// All of the world's data, by key. A world reads it once, as it starts. The default has none.
    ///
    /// # Errors
    /// If any of it cannot be read. That is never reported by leaving a key out.
    fn read_world_data(&mut self) -> Result<BTreeMap<String, GameData>, StorageError> {
        Ok(BTreeMap::new())
    }

    /// Does what [`write`](Self::write) does, and in the same commit changes some of the world's data:
    /// all of both or none. Empty data removes its key. A world calls this in place of `write` when it
    /// has such changes, and gives each key once.
    ///
    /// # Errors
    /// As [`write`](Self::write). The default always fails.
    fn write_with_world_data(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        world_data: &[(&str, &GameData)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        let _ = (chunks, world_data, blocks);
        Err(StorageError::new("this storage does not keep game data"))
    }

    /// A number that changes whenever what [`read`](Self::read) gives for this chunk does, in this run
    /// or another. A world keeps views only in a storage that has one for every chunk. The default has none.
    fn checksum(&mut self, key: ChunkKey) -> Option<u64> {
        let _ = key;
        None
    }

    /// The last view that was written under a key, unless it has been lost or damaged.
    fn read_view(&mut self, key: ChunkKey) -> Option<Vec<u8>> {
        let _ = key;
        None
    }

    /// Keeps *views*: bytes that a world has made from the chunks, such as coarse levels, so that the
    /// next need not. The world checks whether one is out of date. The storage may drop any at any time.
    ///
    /// # Errors
    /// If they were not written. The world then offers no more.
    fn write_views(&mut self, views: &[(ChunkKey, &[u8])]) -> Result<(), StorageError> {
        let _ = views;
        Ok(())
    }
}

/// Storage that lasts as long as the process, and never fails.
#[derive(Clone, Debug, Default)]
pub struct MemoryStorage {
    chunks: HashMap<ChunkKey, Chunk>,
    world_data: BTreeMap<String, GameData>,
}

impl Storage for MemoryStorage {
    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        Ok(self.chunks.keys().copied().collect())
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        Ok(self.chunks.get(&key).cloned())
    }

    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        _: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.chunks
            .extend(chunks.iter().map(|&(key, chunk)| (key, chunk.clone())));
        Ok(())
    }

    fn stage(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.write(chunks, blocks)
    }

    fn keeps_game_data(&self) -> bool {
        true
    }

    fn read_world_data(&mut self) -> Result<BTreeMap<String, GameData>, StorageError> {
        Ok(self.world_data.clone())
    }

    fn write_with_world_data(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        world_data: &[(&str, &GameData)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        for &(key, data) in world_data {
            match data.is_empty() {
                true => self.world_data.remove(key),
                false => self.world_data.insert(key.to_owned(), data.clone()),
            };
        }
        self.write(chunks, blocks)
    }
}
