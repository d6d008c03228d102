//! Edits that wait, in order, for a world to have room.

use std::collections::VecDeque;
use std::time::Instant;

use voxweir_runtime::world::{Edit, EditError, EditOptions};

use crate::{InnerWorld, VoxelError, VoxelWorld};

#[derive(Default)]
pub(crate) struct Backlog {
    waiting: VecDeque<(Edit, EditOptions)>,
    bytes: usize,
    /// Why the world turned down edits that had waited.
    pub(crate) refusals: Vec<EditError>,
}

impl Backlog {
    pub(crate) fn len(&self) -> usize {
        self.waiting.len()
    }

    /// Gives the world an edit now, unless it has no room or an earlier edit waits.
    pub(crate) fn add(
        &mut self,
        world: &mut InnerWorld,
        mut edit: Edit,
        options: EditOptions,
    ) -> Result<(), EditError> {
        if self.waiting.is_empty() {
            match world.edit_with(edit, options) {
                Ok(_) => return Ok(()),
                Err(refused) if refused.reason.is_temporary() => edit = refused.edit,
                Err(refused) => return Err(refused.reason),
            }
        }
        let bytes = bytes_of(&edit);
        if self.bytes + bytes > VoxelWorld::MAX_WAITING_BYTES && !self.waiting.is_empty() {
            return Err(EditError::Full);
        }
        self.bytes += bytes;
        self.waiting.push_back((edit, options));
        Ok(())
    }

    pub(crate) fn offer_until(&mut self, world: &mut InnerWorld, deadline: Instant) {
        while self.offer_first(world) == Ok(true) && Instant::now() < deadline {}
    }

    /// Blocks until every edit is in the world's storage.
    pub(crate) fn flush(&mut self, world: &mut InnerWorld) -> Result<(), VoxelError> {
        while !self.waiting.is_empty() {
            if self.offer_first(world).is_err() {
                // Even a flush that fails may make room.
                let flushed = world.flush();
                if let Err(reason) = self.offer_first(world) {
                    flushed?;
                    return Err(reason.into());
                }
            }
        }
        world.flush()?;
        let is_loss =
            |it: &mut EditError| !matches!(it, EditError::NothingToUndo | EditError::NothingToRedo);
        let first_loss = self.refusals.extract_if(.., is_loss).next();
        first_loss.map_or(Ok(()), |it| Err(it.into()))
    }

    /// Returns whether there was an edit, or else why the world has no room for it yet.
    fn offer_first(&mut self, world: &mut InnerWorld) -> Result<bool, EditError> {
        let Some((edit, options)) = self.waiting.pop_front() else {
            return Ok(false);
        };
        let bytes = bytes_of(&edit);
        match world.edit_with(edit, options) {
            Ok(_) => {}
            Err(refused) if refused.reason.is_temporary() => {
                self.waiting.push_front((refused.edit, options));
                return Err(refused.reason);
            }
            Err(refused) => self.refusals.push(refused.reason),
        }
        self.bytes -= bytes;
        Ok(true)
    }
}

/// A model or a volume counts for every edit that shares it.
fn bytes_of(edit: &Edit) -> usize {
    size_of::<(Edit, EditOptions)>()
        + match edit {
            Edit::Stamp { model, .. } => model.heap_bytes(),
            Edit::Paste { volume, .. } => volume.heap_bytes(),
            Edit::Replace { pairs, .. } => size_of_val(&pairs[..]),
            Edit::Data { data, .. } => data.heap_bytes(),
            Edit::Transaction(edits) => edits.iter().map(bytes_of).sum(),
            _ => 0,
        }
}
