//! Finds a damaged record before an edit needs it. The world would find it later, on its IO thread,
//! when other lines had run.

use std::collections::HashSet;

use anyhow::Result;
use voxweir_voxel::{ChunkKey, Storage};
use voxweir_world::Edit;

use crate::source::SharedSave;

pub(super) struct Records {
    save: SharedSave,
    /// The chunks that were stored before this run, and that no line has needed yet.
    unread: HashSet<ChunkKey>,
}

impl Records {
    /// No line may have run yet.
    pub(super) fn of(mut save: SharedSave) -> Result<Self> {
        let unread = save.keys()?.into_iter().collect();
        Ok(Self { save, unread })
    }

    /// Reads each record that an edit may change, unless an earlier edit has.
    pub(super) fn check(&mut self, edit: &Edit) -> Result<()> {
        match self.unread.is_empty() {
            true => Ok(()),
            false => self.check_chunks(edit.chunks()?),
        }
    }

    pub(super) fn check_chunks(&mut self, keys: impl IntoIterator<Item = ChunkKey>) -> Result<()> {
        for key in keys {
            if self.unread.remove(&key) {
                self.save.with(|save| save.read_chunk(key))?;
            }
        }
        Ok(())
    }
}
