//! When edits are written, and knowing that they have been.

use std::time::{Duration, Instant};

use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, Storage, StorageError};

use super::World;
use crate::edits::Serial;
use crate::error::Failure;
use crate::jobs::{Errand, MoveJob, WriteJob, write_request};
use crate::protocol::Order;
use crate::saving::Purpose;
use crate::sync::Exclusive;
use crate::{BusyError, FlushError, Notice, StreamError};

/// How often a flush looks whether the base world is to be asked again, while other work goes on.
const FLUSH_POLL: Duration = Duration::from_millis(16);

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
    /// memory: [`World::pop_error`] has the cause, and the next save or autosave tries again.
    Failed,
}

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// Has the coming updates write every edit accepted so far, and tries again what has failed.
    /// Without this, edits are written at the next autosave, or when one of their chunks leaves the view.
    ///
    /// The storage commits only whole edits, in the order of acceptance. So an edit that waits for a
    /// chunk which cannot be loaded also keeps every other unsaved edit from being committed, until the
    /// [`shutdown`](Self::shutdown).
    ///
    /// It does not block. It may be called in every tick, though a durable storage then syncs as often
    /// as it can.
    pub fn save(&mut self) -> SaveTicket {
        if self.pending.stuck().is_some() {
            self.retry_failed();
        }
        self.link.orders.wants_views_cached |= self.link.status.view.has_views_to_cache;
        self.saving.forgive();
        self.saving.want(self.next_serial);
        self.move_commit_point();
        SaveTicket(self.next_serial)
    }

    /// Whether a ticket's edits are in storage, as of the last update.
    pub fn save_status(&self, ticket: SaveTicket) -> SaveStatus {
        if self.saving.is_committed(ticket.0) {
            SaveStatus::Saved
        } else if self.is_save_failing() {
            SaveStatus::Failed
        } else {
            SaveStatus::Pending
        }
    }

    pub(super) fn is_save_failing(&self) -> bool {
        self.saving.has_failed() || self.pending.stuck().is_some() && !self.saving.has_open_point()
    }

    /// Replaces the storage, as for "save as". On the IO thread, `open` makes the new one and every
    /// stored chunk is copied to it, with the world's data. That ends in [`Notice::StorageMoved`],
    /// or in [`StreamError::Move`] with the old storage still in use, as it does if the world has had
    /// game data and the new storage keeps none.
    /// In the middle of an edit too large for memory, the notice waits until the new storage commits it.
    ///
    /// # Errors
    /// If the workers have no room for the request just now.
    pub fn move_storage<S: Storage>(
        &mut self,
        open: impl FnOnce() -> Result<S, StorageError> + Send + 'static,
    ) -> Result<(), BusyError> {
        if self.link.errands() >= self.options.max_requests {
            return Err(BusyError);
        }
        let open = Box::new(|| open().map(|storage| Box::new(storage) as Box<dyn Storage>));
        let job = MoveJob {
            open: Some(Exclusive::new(open)),
            has_had_game_data: self.has_had_game_data,
            is_game_data_kept: false,
            is_committed: false,
            failure: None,
        };
        self.link.run(write_request(), Errand::Move(Box::new(job)));
        self.moves += 1;
        Ok(())
    }

    pub(super) fn finish_move(&mut self, job: MoveJob, panic: Option<Failure>) {
        self.moves -= 1;
        let failure = job.failure.or(panic);
        if failure.is_none() {
            self.is_game_data_kept = job.is_game_data_kept;
        }
        match failure {
            Some(Failure { cause, error }) => self.report(Some(StreamError::Move { cause, error })),
            None if job.is_committed => self.notices.push_back(Notice::StorageMoved),
            None => {
                self.uncommitted_moves += 1;
                self.save();
            }
        }
    }

    pub(super) fn autosave_if_due(&mut self, now: Instant) {
        let is_due = |period| now - self.last_autosave >= period;
        if self.options.autosave.is_some_and(is_due) && !self.saving.has_open_point() {
            self.last_autosave = now;
            self.save();
        }
    }

    /// Opens a commit point if one is wanted, and ends one that needs no write or cannot be reached.
    fn move_commit_point(&mut self) {
        if self.saving.has_open_point() && self.pending.has_stuck_marked() {
            self.saving.abandon_point();
        }
        let is_staged_whole = self.saving.staged().is_some() && self.pending.chunks() == 0;
        if is_staged_whole && !self.saving.has_open_point() {
            self.saving.want(self.next_serial);
        }
        loop {
            if self.pending.stuck().is_none() && self.saving.open_point(self.next_serial) {
                self.pending.mark(self.next_serial);
            }
            if !self.has_reached_commit_point() || !self.saving.close_if_clean() {
                return;
            }
        }
    }

    fn has_reached_commit_point(&self) -> bool {
        self.saving.has_open_point() && !self.pending.has_marked()
    }

    /// Starts the write that a commit point or the cap on unsaved chunks calls for. Returns whether it did.
    pub(super) fn write_if_due(&mut self) -> bool {
        let is_crowded = self.saving.is_crowded(self.most_unsaved());
        if is_crowded && self.pending.chunks() == 0 {
            self.saving.want(self.next_serial);
        }
        self.move_commit_point();
        let purpose = match self.has_reached_commit_point() {
            _ if self.saving.writing().is_some() => return false,
            true => Purpose::Commit,
            false if is_crowded => Purpose::Stage,
            false => return false,
        };
        let job = WriteJob {
            chunks: self.saving.start_batch(purpose, &mut self.resident.store),
            world_data: self.saving.world_data_for(purpose),
            purpose,
            failure: None,
        };
        self.link.run(write_request(), Errand::Write(Box::new(job)));
        true
    }

    pub(super) fn finish_write(&mut self, job: WriteJob, panic: Option<Failure>) {
        let keys: Vec<_> = job.chunks.into_iter().map(|(key, _)| key).collect();
        let (failure, key) = (job.failure.or(panic), keys.first().copied());
        for key in self.saving.finish_batch(&keys, failure.is_none()) {
            self.resident.release(key, &mut self.link.orders);
        }
        if failure.is_none() && job.purpose == Purpose::Commit {
            let moves = std::mem::take(&mut self.uncommitted_moves);
            self.notices
                .extend(std::iter::repeat_n(Notice::StorageMoved, moves));
        }
        let key = key.or(self.saving.staged());
        self.report(failure.map(|Failure { cause, error }| match key {
            Some(key) => StreamError::Write { key, cause, error },
            None => StreamError::WriteWorldData { cause, error },
        }));
    }

    /// Blocks until every edit so far is in storage.
    ///
    /// # Errors
    /// If a chunk could not be loaded or written, or the base world has said "not yet" of one for longer than
    /// [`base_patience`](crate::WorldOptions::base_patience). Its edits are still in memory, and another
    /// flush tries again.
    pub fn flush(&mut self) -> Result<(), FlushError> {
        // A write that is under way may yet fail, and must then be tried once more.
        while self.saving.writing().is_some() || self.moves > 0 {
            self.work_or_wait(false);
        }
        // So may a load, and the edits may also reach a chunk that failed long ago.
        match self.save_what_can_be() {
            Err(_) if self.pending.stuck().is_some() => self.save_what_can_be(),
            result => result,
        }
    }

    fn save_what_can_be(&mut self) -> Result<(), FlushError> {
        let ticket = self.save();
        // The clock starts again whenever a chunk is asked for or comes, so each gets the whole patience.
        let (mut progress, mut since) = (None, Instant::now());
        while self.save_status(ticket) != SaveStatus::Saved {
            // After a failed load it goes on, to find all the chunks that the next try must load.
            let is_stuck = self.is_save_failing() && self.pending.is_idle();
            if (is_stuck || self.saving.has_failed()) && self.saving.writing().is_none() {
                return Err(FlushError {
                    chunks: self.stats().unsaved + self.pending.chunks(),
                    cause: self.errors.back().cloned(),
                });
            }
            let now = Some((self.pending.chunks(), self.pending.admitted()));
            if std::mem::replace(&mut progress, now) != now {
                since = Instant::now();
            }
            self.work_or_wait(since.elapsed() >= self.options.base_patience);
        }
        Ok(())
    }

    fn work_or_wait(&mut self, is_out_of_patience: bool) {
        if self.work_one_round(true) {
            return;
        }
        if self.link.status.view.has_unanswered {
            self.link
                .orders
                .list
                .extend(is_out_of_patience.then_some(Order::GiveUp));
            self.link.order(Order::AskAgain);
        }
        self.trade();
        self.link.wait(FLUSH_POLL);
    }

    /// Flushes the edits, cancels all other work, and stops the threads. If a chunk cannot be loaded,
    /// its own edits are given up so that all the others can be saved. That is never done to part of a
    /// [transaction](crate::Edit::Transaction): the storage then stays at its last commit, as after a crash.
    ///
    /// # Errors
    /// If some edits could not be saved. They are then lost; [`flush`](Self::flush) first to keep them.
    pub fn shutdown(mut self) -> Result<(), FlushError> {
        self.flush_for_the_last_time()
    }

    fn flush_for_the_last_time(&mut self) -> Result<(), FlushError> {
        self.is_shut_down = true;
        let mut flushed = self.flush();
        if let Err(error) = &mut flushed
            && self.pending.is_idle()
            && self.pending.stuck().is_some()
            && !self.pending.has_stuck_transaction()
        {
            let lost = self.pending.chunks();
            self.pending.drop_stuck();
            error.chunks = lost + self.flush().err().map_or(0, |rest| rest.chunks);
        }
        // The streamer caches its last views only if it knows that all is saved.
        self.trade();
        flushed
    }
}

impl<G: BaseWorld, M: Mesher> Drop for World<G, M> {
    fn drop(&mut self) {
        if !self.is_shut_down {
            self.hand_over();
            let _ = self.flush_for_the_last_time();
        }
    }
}
