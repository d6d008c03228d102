//! Finds a damaged record before an edit needs it. The world would find it later, on its IO thread,
//! when other edits had been accepted, and would then hold up their saving.

use std::collections::HashSet;

use anyhow::Result;
use voxweir_voxel::{ChunkKey, Storage};
use voxweir_world::Edit;

use crate::source::SharedSave;

pub(crate) struct Records {
    save: SharedSave,
    /// The chunks that were stored before this run, and that no edit has needed yet.
    unread: HashSet<ChunkKey>,
}

impl Records {
    /// No edit may have been made yet.
    pub(crate) fn of(mut save: SharedSave) -> Result<Self> {
        let unread = save.keys()?.into_iter().collect();
        Ok(Self { save, unread })
    }

    /// Reads every record now, so that a later check waits for the disk only if it is about to fail.
    pub(crate) fn read_all(&mut self) {
        (self.unread).retain(|&key| self.save.with(|save| save.read_chunk(key)).is_err());
    }

    /// Reads each record that an edit may change, unless an earlier edit has.
    pub(crate) fn check(&mut self, edit: &Edit) -> Result<()> {
        match self.unread.is_empty() {
            true => Ok(()),
            false => self.check_chunks(edit.chunks()?),
        }
    }

    pub(crate) fn check_chunks(&mut self, keys: impl IntoIterator<Item = ChunkKey>) -> Result<()> {
        for key in keys {
            if self.unread.contains(&key) {
                self.save.with(|save| save.read_chunk(key))?;
                self.unread.remove(&key);
            }
        }
        Ok(())
    }
}
