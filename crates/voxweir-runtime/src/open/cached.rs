//! A storage for a world with no save, whose views outlast it.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use voxweir_save::ViewCache;
use voxweir_voxel::{
    BlockRegistry, Chunk, ChunkKey, GameData, MemoryStorage, Storage, StorageError,
};

/// Keeps edits in memory, and views in the cache.
pub(super) struct Cached {
    edits: MemoryStorage,
    views: ViewCache,
}

impl Cached {
    pub(super) fn new(views: ViewCache) -> Self {
        let edits = MemoryStorage::default();
        Self { edits, views }
    }
}

impl Storage for Cached {
    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        self.edits.keys()
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        self.edits.read(key)
    }

    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.edits.write(chunks, blocks)
    }

    fn stage(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.edits.stage(chunks, blocks)
    }

    fn keeps_game_data(&self) -> bool {
        true
    }

    fn read_world_data(&mut self) -> Result<BTreeMap<String, GameData>, StorageError> {
        self.edits.read_world_data()
    }

    fn write_with_world_data(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        world_data: &[(&str, &GameData)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.edits.write_with_world_data(chunks, world_data, blocks)
    }

    /// It is new at each call, so no later world believes a view that this one's edits have reached.
    fn checksum(&mut self, key: ChunkKey) -> Option<u64> {
        Some(RandomState::new().hash_one(key))
    }

    fn read_view(&mut self, key: ChunkKey) -> Option<Vec<u8>> {
        self.views.read(key)
    }

    fn write_views(&mut self, views: &[(ChunkKey, &[u8])]) -> Result<(), StorageError> {
        Ok(self.views.write(views)?)
    }
}
