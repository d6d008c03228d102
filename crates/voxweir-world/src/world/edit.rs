//! Accepting edits, and applying them as their chunks load.

use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, BlockId, BlockPos, ChunkKey};

use super::World;
use crate::edits::{Change, Serial, Shape, Stack};
use crate::haste::Haste;
use crate::sync::Arc;
use crate::touched::Touched;
use crate::{Edit, EditError, RefusedEditError};

/// An edit of at most this many chunks is applied in the call, to those that are loaded.
const MOST_APPLIED_AT_ONCE: usize = 8;

type Changes = Vec<(ChunkKey, Change)>;

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// Accepts an edit, whatever state its chunks are in. Edits apply in the order of acceptance.
    ///
    /// An edit of up to eight chunks changes the loaded ones at once. The rest waits for the coming
    /// updates, and until then [`block`](Self::block) does not know those chunks. The meshes on both
    /// sides of a changed border come out in one urgent group.
    ///
    /// # Errors
    /// The edit is handed back whole, with the reason. If that
    /// [is temporary](EditError::is_temporary), offer it again after an update, ahead of later edits.
    pub fn edit(&mut self, edit: Edit) -> Result<(), RefusedEditError> {
        self.accept(&edit, Some(Stack::Undo))
            .map_err(|reason| RefusedEditError { edit, reason })
    }

    /// Accepts an edit that is not the user's, such as an explosion's. It is ordered and saved like
    /// any other, but cannot be undone, takes no room in the history, and does not forget the redos.
    ///
    /// An undo or a redo later puts back the blocks that its own edit changed, whatever has become of
    /// them since, and every block of a chunk that its edit covered whole. It leaves the rest alone.
    /// [`Edit::Undo`] and [`Edit::Redo`] do here what they do in [`edit`](Self::edit).
    ///
    /// # Errors
    /// As [`edit`](Self::edit).
    pub fn edit_unrecorded(&mut self, edit: Edit) -> Result<(), RefusedEditError> {
        self.accept(&edit, None)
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

    fn accept(&mut self, edit: &Edit, record_on: Option<Stack>) -> Result<(), EditError> {
        let Some(shape) = Shape::of(edit) else {
            return match edit {
                Edit::Redo => self.reverse(Stack::Redo, Stack::Undo, EditError::NothingToRedo),
                _ => self.reverse(Stack::Undo, Stack::Redo, EditError::NothingToUndo),
            };
        };
        if let Some(block) = shape.unknown_block(self.blocks()) {
            return Err(EditError::UnknownBlock(block));
        }
        let chunks = shape.chunks()?;
        self.check_room(chunks.iter().copied())?;
        let shared_bytes = shape.heap_bytes() / chunks.len().max(1);
        let changes = if let Edit::Set { position, block } = *edit {
            vec![(chunks[0], Change::Voxel(position.in_chunk(), block))]
        } else {
            let shape = Arc::new(shape);
            chunks
                .into_iter()
                .map(|key| (key, Change::Shape(Arc::clone(&shape))))
                .collect()
        };
        if record_on.is_some() {
            self.history.forget_redos();
        }
        self.start(changes, record_on, shared_bytes);
        Ok(())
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
        changes: Changes,
        record_on: Option<Stack>,
        shared_bytes: usize,
    ) {
        let serial = self.next_serial;
        self.next_serial += 1;
        if let Some(stack) = record_on {
            self.history.open(stack, serial, changes.len());
        }
        let is_small = changes.len() <= MOST_APPLIED_AT_ONCE;
        for (key, change) in changes {
            let can_apply = is_small
                && self.resident.make_editable(key)
                && !self.pending.holds(key)
                && !matches!(change, Change::Parked(_))
                && !self.history.is_backed_up()
                && !self.saving.must_wait(key, serial, self.most_unsaved())
                && (self.saving.is_unsaved(key) || self.has_room_for(serial));
            if can_apply {
                self.apply(key, serial, change);
            } else {
                self.pending.push(key, serial, change, shared_bytes);
                self.resident.note_changed(key);
            }
            if let Some(lighting) = &mut self.lighting {
                lighting.note_edit(key, &self.pending);
            }
        }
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
            let Some((key, serial, change)) = next.filter(|_| !self.history.is_backed_up()) else {
                return done > 0;
            };
            if self.saving.must_wait(key, serial, self.most_unsaved()) {
                self.pending.put_back_ready();
                self.resident.release(key, &mut self.link.orders);
            } else if let Change::Parked(parked) = change {
                if !self.fetch(key, parked.clone()) {
                    return done > 0;
                }
            } else if let Some(change) = self.pending.pop_ready() {
                let is_cheap = matches!(change, Change::Voxel(..));
                self.apply(key, serial, change);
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

    fn apply(&mut self, key: ChunkKey, serial: Serial, change: Change) {
        self.resident.note_changed(key);
        self.saving.prepare(key, serial, &mut self.resident.store);
        let reverse = self.resident.edit(key, |chunk| change.apply(key, chunk));
        if let Some(reverse) = &reverse {
            let touched = reverse.listed().map_or(Touched::ALL, |voxels| {
                let each = voxels.map(|(voxel, _)| Touched::by(voxel, self.mesher_reach));
                each.fold(Touched::default(), Touched::union)
            });
            self.resident.note_edited(key, touched);
            if self.saving.note_edited(key, serial) {
                self.resident
                    .hold(key, Haste::Urgent, &mut self.link.orders);
            }
        }
        self.history.capture(serial, key, reverse);
    }
}
