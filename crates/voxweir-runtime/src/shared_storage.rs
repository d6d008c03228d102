//! A storage that its world and the program both hold.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey, GameData, Storage, StorageError};

use crate::sync::{Arc, Mutex, lock};

/// Lets a program reach a storage that a world owns, as to copy a save whose file has been deleted.
///
/// Give the world one clone and keep another. The storage closes with the last.
pub struct SharedStorage<S>(Arc<Mutex<Shared<S>>>);

/// The world's IO thread and the program both read and write these, each for one whole call at a time.
struct Shared<S> {
    storage: S,
    unlisted: HashSet<ChunkKey>,
}

impl<S> SharedStorage<S> {
    /// The first handle to a storage.
    pub fn new(storage: S) -> Self {
        let unlisted = HashSet::new();
        Self(Arc::new(Mutex::new(Shared { storage, unlisted })))
    }

    /// Lends the storage between two of the world's calls. It blocks while the world reads or writes,
    /// and holds up the world's IO meanwhile. `act` must not use this storage's other handles, nor
    /// write chunks, of which the world would not learn.
    pub fn with<R>(&self, act: impl FnOnce(&mut S) -> R) -> R {
        act(&mut lock(&self.0).storage)
    }

    /// Leaves exactly these chunks out of [`keys`](Storage::keys), so that
    /// [`World::move_storage`](voxweir_world::World::move_storage) skips records that cannot be read.
    pub fn unlist(&self, keys: HashSet<ChunkKey>) {
        lock(&self.0).unlisted = keys;
    }

    /// Whether there is another handle, as there is for as long as a world uses the storage.
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl<S> Clone for SharedStorage<S> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<S> fmt::Debug for SharedStorage<S> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("SharedStorage").finish_non_exhaustive()
    }
}

impl<S: Storage> Storage for SharedStorage<S> {
    fn blocks(&self) -> Option<BlockRegistry> {
        self.with(|storage| storage.blocks())
    }

    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        let Shared { storage, unlisted } = &mut *lock(&self.0);
        let mut keys = storage.keys()?;
        keys.retain(|key| !unlisted.contains(key));
        Ok(keys)
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        self.with(|storage| storage.read(key))
    }

    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.with(|storage| storage.write(chunks, blocks))
    }

    fn stage(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.with(|storage| storage.stage(chunks, blocks))
    }

    fn keeps_game_data(&self) -> bool {
        self.with(|storage| storage.keeps_game_data())
    }

    fn read_world_data(&mut self) -> Result<BTreeMap<String, GameData>, StorageError> {
        self.with(|storage| storage.read_world_data())
    }

    fn write_with_world_data(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        world_data: &[(&str, &GameData)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.with(|storage| storage.write_with_world_data(chunks, world_data, blocks))
    }

    fn checksum(&mut self, key: ChunkKey) -> Option<u64> {
        self.with(|storage| storage.checksum(key))
    }

    fn read_view(&mut self, key: ChunkKey) -> Option<Vec<u8>> {
        self.with(|storage| storage.read_view(key))
    }

    fn write_views(&mut self, views: &[(ChunkKey, &[u8])]) -> Result<(), StorageError> {
        self.with(|storage| storage.write_views(views))
    }
}
