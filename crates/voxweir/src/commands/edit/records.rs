//! Finds a damaged record before an edit needs it. The world would find it later, on its IO thread,
//! when other lines had run.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use anyhow::Result;
use voxweir_save::Save;
use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey, Storage, StorageError};
use voxweir_world::Edit;

/// The world's end of the save. A second connection would keep the save's log from being emptied.
pub(super) struct SharedSave(Arc<Mutex<Save>>);

pub(super) struct Records {
    /// Weak, so that the save closes with the world.
    save: Weak<Mutex<Save>>,
    /// The chunks that were stored before this run, and that no line has needed yet.
    unread: HashSet<ChunkKey>,
}

pub(super) fn share(save: Save) -> (SharedSave, Records) {
    let unread = save.chunk_keys().collect();
    let shared = Arc::new(Mutex::new(save));
    let save = Arc::downgrade(&shared);
    (SharedSave(shared), Records { save, unread })
}

fn lock(save: &Mutex<Save>) -> MutexGuard<'_, Save> {
    save.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Records {
    /// Reads each record that an edit may change, at every level, unless an earlier edit has.
    pub(super) fn check(&mut self, edit: &Edit) -> Result<()> {
        let Some(save) = self.save.upgrade().filter(|_| !self.unread.is_empty()) else {
            return Ok(());
        };
        for chunk in edit.chunks()? {
            for key in [chunk].into_iter().chain(chunk.ancestors()) {
                if self.unread.remove(&key) {
                    lock(&save).read_chunk(key)?;
                }
            }
        }
        Ok(())
    }
}

impl Storage for SharedSave {
    fn keys(&mut self) -> Result<Vec<ChunkKey>, StorageError> {
        lock(&self.0).keys()
    }

    fn read(&mut self, key: ChunkKey) -> Result<Option<Chunk>, StorageError> {
        lock(&self.0).read(key)
    }

    fn write(
        &mut self,
        chunks: &[(ChunkKey, &Chunk)],
        blocks: &BlockRegistry,
    ) -> Result<(), StorageError> {
        lock(&self.0).write(chunks, blocks)
    }
}
