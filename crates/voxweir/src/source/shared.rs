//! An open save that its world and a command both hold.

use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use voxweir_save::{Save, SaveError};
use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey, Storage, StorageError};
use voxweir_world::WorldOptions;

use super::{Access, AppWorld, Opened};

/// The save closes with the last clone. Its path may since have come to mean another file, or none.
#[derive(Clone)]
pub(crate) struct SharedSave(Arc<Mutex<Shared>>);

struct Shared {
    save: Save,
    /// The chunks that a move of the storage is not to copy.
    left_out: HashSet<ChunkKey>,
}

impl Opened {
    /// As [`into_world`](Self::into_world), with the save if the world writes to it.
    pub(crate) fn into_world_and_save(
        mut self,
        options: WorldOptions,
    ) -> Result<(AppWorld, Option<SharedSave>)> {
        let written = self.save.take_if(|_| self.access == Access::Write);
        Ok(match written.map(SharedSave::new) {
            Some(save) => (self.into_world_on(save.clone(), options)?, Some(save)),
            None => (self.into_world(options)?, None),
        })
    }
}

impl SharedSave {
    pub(crate) fn new(save: Save) -> Self {
        let left_out = HashSet::new();
        Self(Arc::new(Mutex::new(Shared { save, left_out })))
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn read_chunk(&self, key: ChunkKey) -> Result<Option<Chunk>, SaveError> {
        self.lock().save.read_chunk(key)
    }

    pub(crate) fn copy_to(&self, path: &Path) -> Result<Save, SaveError> {
        self.lock().save.copy_to(path)
    }

    /// Has a move of the storage skip the records that cannot be read now, and returns their number.
    pub(crate) fn leave_out_unreadable(&self) -> usize {
        let Shared { save, left_out } = &mut *self.lock();
        *left_out = save.chunk_keys().collect();
        left_out.retain(|&key| save.read_chunk(key).is_err());
        left_out.len() + save.unclaimed_records().len()
    }
}

impl Storage for SharedSave {
    fn blocks(&self) -> Option<BlockRegistry> {
        Some(self.lock().save.blocks().clone())
    }

    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        let Shared { save, left_out } = &mut *self.lock();
        let mut keys = save.keys()?;
        keys.retain(|key| !left_out.contains(key));
        Ok(keys)
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        self.lock().save.read(key)
    }

    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.lock().save.write(chunks, blocks)
    }

    fn stage(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        self.lock().save.stage(chunks, blocks)
    }

    fn checksum(&mut self, key: ChunkKey) -> Option<u64> {
        self.lock().save.checksum(key)
    }

    fn read_view(&mut self, key: ChunkKey) -> Option<Vec<u8>> {
        self.lock().save.read_view(key)
    }

    fn write_views(&mut self, views: &[(ChunkKey, &[u8])]) -> Result<(), StorageError> {
        self.lock().save.write_views(views)
    }
}
