//! A storage that reads a save and never writes it.

use std::collections::BTreeMap;

use voxweir_voxel::{
    BlockRegistry, Chunk, ChunkKey, GameData, MemoryStorage, Storage, StorageError,
};

/// Keeps edits in memory, over the chunks of another storage.
pub(super) struct Scratch<S> {
    under: S,
    edits: MemoryStorage,
    /// Empty data hides what is under it.
    world_data: BTreeMap<String, GameData>,
}

impl<S> Scratch<S> {
    pub(super) fn over(under: S) -> Self {
        Self {
            under,
            edits: MemoryStorage::default(),
            world_data: BTreeMap::new(),
        }
    }
}

impl<S: Storage> Storage for Scratch<S> {
    fn blocks(&self) -> Option<BlockRegistry> {
        self.under.blocks()
    }

    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        let mut keys = self.under.keys()?;
        keys.extend(self.edits.keys()?);
        keys.sort_unstable();
        keys.dedup();
        Ok(keys)
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        match self.edits.read(key)? {
            None => self.under.read(key),
            edited => Ok(edited),
        }
    }

    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.edits.write(chunks, blocks)
    }

    fn keeps_game_data(&self) -> bool {
        true
    }

    fn read_world_data(&mut self) -> Result<BTreeMap<String, GameData>, StorageError> {
        let mut all = self.under.read_world_data()?;
        all.extend(self.world_data.clone());
        all.retain(|_, data| !data.is_empty());
        Ok(all)
    }

    fn write_with_world_data(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        world_data: &[(&str, &GameData)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        let owned = |&(key, data): &(&str, &GameData)| (key.to_owned(), data.clone());
        self.world_data.extend(world_data.iter().map(owned));
        self.write(chunks, blocks)
    }

    fn checksum(&mut self, key: ChunkKey) -> Option<u64> {
        let is_edited = !matches!(self.edits.read(key), Ok(None));
        self.under.checksum(key).filter(|_| !is_edited)
    }

    fn read_view(&mut self, key: ChunkKey) -> Option<Vec<u8>> {
        self.under.read_view(key)
    }
}
