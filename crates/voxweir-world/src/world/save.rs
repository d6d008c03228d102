//! When edits are written, and knowing that they have been.

use std::time::Instant;

use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, Request};
use voxweir_voxel::{Generator, Storage, StorageError};

use super::World;
use crate::edits::Serial;
use crate::jobs::{Haste, Job, MoveJob};
use crate::{BusyError, FlushError};

/// Stands for every edit that a world had accepted when it was made by [`World::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SaveTicket(Serial);

/// Whether a ticket's edits are in storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SaveStatus {
    /// They all are.
    Saved,
    /// Some are on their way.
    Pending,
    /// Some are not, and a chunk has failed to load or to be written. The edits are still in
    /// memory: [`World::pop_error`] has the cause, and the next save tries again. An autosave
    /// tries only the writes again.
    Failed,
}

impl<G: Generator, M: Mesher> World<G, M> {
    /// Has the coming updates write every edit accepted so far, and tries again what has failed.
    /// Without this, a chunk is written at the next autosave, or when it leaves the view.
    ///
    /// It does not block, and costs time in proportion to the unsaved chunks. It may be called in
    /// every tick, though a durable storage then syncs as often as it can.
    pub fn save(&mut self) -> SaveTicket {
        if self.pending.stuck().is_some() {
            self.retry_failed();
        }
        self.saving.save_all();
        self.save_before = self.next_serial;
        SaveTicket(self.next_serial)
    }

    /// Whether a ticket's edits are in storage, as of the last update. Later edits make no difference.
    pub fn save_status(&self, ticket: SaveTicket) -> SaveStatus {
        if !self.pending.has_any_before(ticket.0) && !self.saving.has_any_before(ticket.0) {
            SaveStatus::Saved
        } else if self.saving.has_failures() || self.pending.stuck().is_some() {
            SaveStatus::Failed
        } else {
            SaveStatus::Pending
        }
    }

    /// Replaces the storage, as for "save as". On the IO thread, `open` makes the new one and every
    /// stored chunk is copied to it. That ends in [`Notice::StorageMoved`](crate::Notice::StorageMoved),
    /// or in [`StreamError::Move`](crate::StreamError::Move) with the old storage still in use.
    ///
    /// # Errors
    /// If the workers have no room for the request just now.
    pub fn move_storage<S: Storage>(
        &mut self,
        open: impl FnOnce() -> Result<S, StorageError> + Send + 'static,
    ) -> Result<(), BusyError> {
        if !self.jobs.has_room(Haste::Urgent) {
            return Err(BusyError);
        }
        let open = Box::new(|| open().map(|storage| Box::new(storage) as Box<dyn Storage>));
        let job = MoveJob {
            open: Some(open),
            result: None,
        };
        self.jobs
            .submit(Request::new(Kind::WRITE), Job::Move(Box::new(job)));
        self.moves += 1;
        Ok(())
    }

    /// Queues the writes that the clock calls for.
    pub(super) fn autosave_if_due(&mut self, now: Instant) {
        let is_due = |period| now - self.last_autosave >= period;
        if self.options.autosave.is_some_and(is_due) && self.can_start_writes() {
            self.last_autosave = now;
            self.saving.save_all();
        }
    }

    /// Queues the writes that a ticket or the cap on unsaved chunks calls for.
    pub(super) fn queue_due_writes(&mut self) {
        let in_memory = self.saving.unsaved() + self.pending.admitted();
        let is_ticket_due = || {
            (self.pending.is_idle() || !self.pending.has_any_before(self.save_before))
                && self.saving.has_any_before(self.save_before)
        };
        if self.can_start_writes()
            && (2 * in_memory >= self.options.max_unsaved_chunks || is_ticket_due())
        {
            self.saving.save_all_but_failed();
        }
    }

    /// New writes would replace those under way, and on a slow disk some might never get their turn.
    fn can_start_writes(&self) -> bool {
        self.saving.is_idle() && self.saving.unsaved() > 0
    }

    /// Blocks until every edit so far is in storage.
    ///
    /// # Errors
    /// If a chunk could not be loaded or written. Its edits are still in memory, and another
    /// flush tries again.
    pub fn flush(&mut self) -> Result<(), FlushError> {
        // A write that is under way may yet fail, and must then be tried once more.
        while !self.saving.is_idle() || self.moves > 0 {
            self.work_or_wait();
        }
        // So may a load, and the edits may also reach a chunk that failed long ago.
        match self.save_what_can_be() {
            Err(_) if self.pending.stuck().is_some() => self.save_what_can_be(),
            result => result,
        }
    }

    fn save_what_can_be(&mut self) -> Result<(), FlushError> {
        let ticket = self.save();
        // Other failures do not end it: it goes on until nothing more can be saved.
        while self.save_status(ticket) != SaveStatus::Saved {
            self.queue_due_writes();
            let is_blocked = self.pending.is_idle()
                || self.pending.admitted() == 0 && !self.has_room_for_unsaved();
            if is_blocked && self.saving.is_idle() {
                let chunks = self.saving.unsaved() + self.pending.chunks();
                return Err(FlushError {
                    chunks,
                    cause: self.errors.back().cloned(),
                });
            }
            self.work_or_wait();
        }
        Ok(())
    }

    fn work_or_wait(&mut self) {
        if !self.work_one_round(true) {
            self.jobs.scheduler.wait();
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
