//! Changing blocks, and seeing that the changes reach storage.

use voxweir_mesh::Mesher;
use voxweir_voxel::{BlockId, BlockPos, ChunkKey, Generator, VoxelPos};

use super::World;
use crate::loading::Hold;
use crate::{EditError, FlushError};

impl<G: Generator, M: Mesher> World<G, M> {
    /// Changes one block. If its chunk is not loaded, the edit waits for it, and edits apply in order.
    ///
    /// The meshes that an edit changes come out in one urgent group. Edits show only at full detail.
    ///
    /// # Errors
    /// If the position or the block is not of this world, or a cap on waiting edits is reached.
    pub fn set_block(&mut self, position: BlockPos, block: BlockId) -> Result<(), EditError> {
        if !position.is_within_limit() {
            return Err(EditError::OutOfRange(position));
        }
        if self.blocks().get(block).is_none() {
            return Err(EditError::UnknownBlock(block));
        }
        if self.block(position) == Some(block) {
            return Ok(());
        }
        let key = ChunkKey::containing(position, 0);
        let is_loaded = self.loading.store.get(&key).is_some();
        if !is_loaded && self.pending_edit_count >= self.options.max_pending_edits {
            return Err(EditError::Full);
        }
        if !self.saving.is_unsaved(key) && self.saving.unsaved() >= self.options.max_unsaved_chunks
        {
            if self.saving.is_idle() {
                self.save();
            }
            return Err(EditError::Full);
        }

        self.loading.hold(key, Hold::Edits, &mut self.jobs);
        self.saving.note_edited(key);
        if self.loading.occupancy.edited.insert(key) {
            self.planning.note_edited(key);
        }
        if is_loaded {
            self.apply_edits(key, &[(position.in_chunk(), block)]);
        } else {
            self.pending_edits
                .entry(key)
                .or_default()
                .push((position.in_chunk(), block));
            self.pending_edit_count += 1;
        }
        Ok(())
    }

    pub(super) fn apply_pending_edits(&mut self, key: ChunkKey) {
        if let Some(edits) = self.pending_edits.remove(&key) {
            self.pending_edit_count -= edits.len();
            self.apply_edits(key, &edits);
        }
    }

    fn apply_edits(&mut self, key: ChunkKey, edits: &[(VoxelPos, BlockId)]) {
        let chunk = self.loading.store.edit(&key).expect("the chunk is loaded");
        for &(voxel, block) in edits {
            chunk.set(voxel, block);
            self.meshing.note_edited(key, voxel);
        }
        if !self.loading.is_in_view(key) {
            self.saving.save(key);
        }
    }

    /// Has the coming updates write every loaded chunk with unsaved edits, also those whose last
    /// write failed. Without this, a chunk is written when it leaves the view.
    pub fn save(&mut self) {
        self.saving.save_all();
    }

    /// Blocks until every edit so far is in storage.
    ///
    /// # Errors
    /// If a chunk could not be loaded or written. Its edits are still in memory, and another
    /// flush tries again.
    pub fn flush(&mut self) -> Result<(), FlushError> {
        if self
            .pending_edits
            .keys()
            .any(|&key| self.loading.has_failed(key))
        {
            self.loading.retry_failed();
        }
        self.work_until(|world| {
            world
                .pending_edits
                .keys()
                .all(|&key| world.loading.has_failed(key))
        });
        // A write that is under way may yet fail, and must then be tried once more.
        self.work_until(|world| world.saving.is_idle());
        self.save();
        self.work_until(|world| world.saving.is_idle());
        match self.saving.unsaved() {
            0 => Ok(()),
            chunks => Err(FlushError {
                chunks,
                cause: self.errors.back().cloned(),
            }),
        }
    }

    fn work_until(&mut self, is_finished: impl Fn(&Self) -> bool) {
        while !is_finished(self) {
            if !self.work_one_round() && !is_finished(self) {
                self.jobs.scheduler.wait();
            }
        }
    }

    /// Flushes the edits, cancels all other work, and stops the threads.
    ///
    /// # Errors
    /// If some edits could not be saved. They are then lost; [`flush`](Self::flush) first to keep them.
    pub fn shutdown(mut self) -> Result<(), FlushError> {
        self.is_shut_down = true;
        self.flush()
    }
}

impl<G: Generator, M: Mesher> Drop for World<G, M> {
    fn drop(&mut self) {
        if !self.is_shut_down {
            self.hand_over();
            let _ = self.flush();
        }
    }
}
