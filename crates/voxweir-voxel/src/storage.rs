//! Where edited chunks are kept.

use std::error::Error;

use hashbrown::HashMap;

use crate::{BlockRegistry, Chunk, ChunkKey};

/// Why a [`Storage`] could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct StorageError(Box<dyn Error + Send + Sync>);

impl StorageError {
    /// Wraps a cause, or a message.
    pub fn new(cause: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        Self(cause.into())
    }

    /// The cause, to downcast to the storage's own error.
    pub fn into_inner(self) -> Box<dyn Error + Send + Sync> {
        self.0
    }
}

/// Keeps edited chunks. One thread uses it at a time, and it may block.
pub trait Storage: Send + 'static {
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

    /// Writes a batch of chunks, in order: all of them or none. `blocks` holds every block in
    /// them, and every block of the registries that were passed before.
    ///
    /// # Errors
    /// If the batch was not written. What was stored before must then be intact.
    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError>;
}

/// Storage that lasts as long as the process, and never fails.
#[derive(Clone, Debug, Default)]
pub struct MemoryStorage {
    chunks: HashMap<ChunkKey, Chunk>,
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
}
