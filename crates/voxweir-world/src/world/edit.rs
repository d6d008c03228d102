//! Accepting edits, and applying them as their chunks load.

use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, BlockId, BlockPos, ChunkKey};

use super::World;
use crate::edits::{Change, Parts, Serial, Stack, Target};
use crate::haste::Haste;
use crate::touched::Touched;
use crate::{Edit, EditError, EditId, EditOptions, RefusedEditError};

/// An edit of at most this many chunks is applied in the call, to those that are loaded.
const MOST_APPLIED_AT_ONCE: usize = 8;

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// Accepts an edit, whatever state its chunks are in. Edits apply in the order of acceptance.
    ///
    /// An edit of up to eight chunks changes at once those that are loaded or known to be air. The rest is applied in the coming
    /// updates, though [`block`](Self::block) has it at once wherever the chunk is loaded. The meshes on both
    /// sides of a changed border come out in one urgent group.
    ///
    /// # Errors
    /// The edit is handed back whole, with the reason. If that
    /// [is temporary](EditError::is_temporary), offer it again after an update, ahead of later edits.
    pub fn edit(&mut self, edit: Edit) -> Result<(), RefusedEditError> {
        self.edit_with(edit, EditOptions::UNDOABLE).map(drop)
    }

    /// Accepts an edit that is not the user's, such as an explosion's. It is ordered and saved like
    /// any other, but cannot be undone, takes no room in the history, and does not forget the redos.
    ///
    /// An undo or a redo later puts back the blocks and data that its own edit changed, whatever has become of
    /// them since, and every block of a chunk that its edit covered whole. It leaves the rest alone.
    /// [`Edit::Undo`] and [`Edit::Redo`] do here what they do in [`edit`](Self::edit).
    ///
    /// # Errors
    /// As [`edit`](Self::edit).
    pub fn edit_unrecorded(&mut self, edit: Edit) -> Result<(), RefusedEditError> {
        self.edit_with(edit, EditOptions::UNRECORDED).map(drop)
    }

    /// As [`edit`](Self::edit), with a tag, by another author or without undo. Returns the name by which
    /// [events](Self::events) know the edit.
    ///
    /// # Errors
    /// As [`edit`](Self::edit).
    pub fn edit_with(
        &mut self,
        edit: Edit,
        options: EditOptions,
    ) -> Result<EditId, RefusedEditError> {
        self.accept(&edit, options)
            .map_err(|reason| RefusedEditError { edit, reason })
    }

    /// Changes one block, as [`Edit::Set`] does.
    ///
    /// # Errors
    /// As [`edit`](Self::edit).
    pub fn set_block(
        &mut self,
        position: BlockPos,
        block: BlockId,
    ) -> Result<(), RefusedEditError> {
        self.edit(Edit::Set { position, block })
    }

    fn accept(&mut self, edit: &Edit, options: EditOptions) -> Result<EditId, EditError> {
        let parts = match edit {
            Edit::Undo => {
                return self.reverse(Stack::Undo, Stack::Redo, EditError::NothingToUndo, options);
            }
            Edit::Redo => {
                return self.reverse(Stack::Redo, Stack::Undo, EditError::NothingToRedo, options);
            }
            edit => Parts::of(edit)?,
        };
        if self.blocks.get(parts.highest_block).is_none() {
            return Err(EditError::UnknownBlock(parts.highest_block));
        } else if parts.has_game_data {
            self.check_game_data(&parts)?;
        }
        self.check_room(parts.chunks())?;
        self.has_had_game_data |= parts.has_game_data;
        if options.is_undoable {
            self.history.forget_redos(options.author);
        }
        Ok(self.start(parts, options.is_undoable.then_some(Stack::Undo), options))
    }

    pub(super) fn check_room(
        &self,
        mut chunks: impl Iterator<Item = ChunkKey>,
    ) -> Result<(), EditError> {
        if let Some(key) = chunks.find(|&key| self.resident.has_failed(key)) {
            return Err(EditError::Unloadable(key));
        }
        let cannot_save = self.saving.has_failed() && !self.has_room_for(self.next_serial);
        let is_backed_up = self.pending.bytes() > self.options.max_pending_edit_bytes;
        match self.pending.stuck() {
            Some(key) if is_backed_up && self.pending.is_idle() => Err(EditError::Unloadable(key)),
            _ if is_backed_up || cannot_save => Err(EditError::Full),
            _ => Ok(()),
        }
    }

    pub(super) fn most_unsaved(&self) -> usize {
        self.options.max_unsaved_chunks.max(1)
    }

    /// Whether this edit may make one more chunk unsaved.
    fn has_room_for(&self, serial: Serial) -> bool {
        self.saving
            .has_room(serial, self.pending.admitted(), self.most_unsaved())
    }

    pub(super) fn start(
        &mut self,
        mut parts: Parts,
        record_on: Option<Stack>,
        options: EditOptions,
    ) -> EditId {
        let EditOptions { tag, author, .. } = options;
        let (serial, chunks) = (self.next_serial, parts.changes.len());
        let edit = EditId { serial, tag };
        self.next_serial += 1;
        let is_tied =
            options.is_essential || parts.is_transaction && chunks + parts.world_data.len() > 1;
        self.set_world_data(edit, &mut parts.world_data);
        if let Some(stack) = record_on {
            self.history.open(stack, author, serial, &mut parts);
        }
        for (key, change) in parts.changes {
            let can_apply = chunks <= MOST_APPLIED_AT_ONCE
                && (self.resident.make_editable(key) || self.resident.occupancy.is_air(key))
                && !self.pending.holds(key)
                && !matches!(change, Change::Parked(..))
                && !self.history.is_backed_up()
                && !self.saving.must_wait(key, serial, self.most_unsaved())
                && (self.saving.is_unsaved(key) || self.has_room_for(serial));
            let keeps_light = can_apply && change.steps().iter().all(Change::is_data);
            if can_apply && self.resident.store.contains_key(&key) {
                self.apply(key, edit, change);
            } else if can_apply {
                // Air is there as soon as it is held. If its edits waited, each read would go through them all.
                self.resident
                    .hold(key, Haste::Urgent, &mut self.link.orders);
                self.apply(key, edit, change);
                self.resident.release(key, &mut self.link.orders);
            } else {
                let shared_bytes = parts.shared_bytes / chunks;
                self.pending.push(key, edit, change, shared_bytes, is_tied);
                self.resident.note_changed(key);
            }
            if let Some(lighting) = self.lighting.as_mut().filter(|_| !keeps_light) {
                lighting.note_edit(key, &self.pending);
            }
        }
        edit
    }

    /// Starts to load one chunk that has changes waiting. Returns false if none can be.
    pub(super) fn admit_one(&mut self) -> bool {
        let (loading, most) = (self.pending.admitted(), self.most_unsaved());
        let has_room = |serial| self.saving.has_room(serial, loading, most);
        let Some(key) = self.pending.admit(has_room) else {
            return false;
        };
        self.resident
            .hold(key, Haste::Urgent, &mut self.link.orders);
        if self.resident.store.get(&key).is_some() {
            self.pending.note_loaded(key);
        } else if self.resident.has_failed(key) {
            self.pending.note_failed(key);
        }
        true
    }

    /// Applies waiting changes, up to the first that may have been costly. Returns whether there was any.
    pub(super) fn apply_some(&mut self, most: usize) -> bool {
        for done in 0..most {
            let next = self.pending.peek_ready();
            let Some((key, edit, change)) = next.filter(|_| !self.history.is_backed_up()) else {
                return done > 0;
            };
            if self.saving.must_wait(key, edit.serial, self.most_unsaved()) {
                self.pending.put_back_ready();
                self.resident.release(key, &mut self.link.orders);
            } else if let Change::Parked(parked, _) = change {
                if !self.fetch(key, parked.clone()) {
                    return done > 0;
                }
            } else if let Some(change) = self.pending.pop_ready() {
                let is_cheap = matches!(change, Change::Voxel(..) | Change::Data(_));
                self.apply(key, edit, change);
                if !self.pending.holds(key) {
                    self.resident.release(key, &mut self.link.orders);
                }
                if !is_cheap {
                    break;
                }
            }
        }
        true
    }

    fn apply(&mut self, key: ChunkKey, edit: EditId, change: Change) {
        let (serial, blocks) = (edit.serial, &*self.blocks);
        self.resident.note_changed(key);
        self.saving.prepare(key, serial, &mut self.resident.store);
        let reverse = self.resident.edit(key, |chunk, log| {
            let events = log.map(|log| (log, edit));
            Target {
                key,
                chunk,
                blocks,
                events,
            }
            .apply(change)
        });
        if let Some(reverse) = &reverse {
            self.has_had_game_data |= reverse.steps().iter().any(Change::is_data);
            let touched = Touched::by_reverse(reverse, self.mesher_reach);
            self.resident.note_edited(key, touched);
            if self.saving.note_edited(key, serial) {
                self.resident
                    .hold(key, Haste::Urgent, &mut self.link.orders);
            }
        }
        self.history.capture(serial, key, reverse);
    }
}
