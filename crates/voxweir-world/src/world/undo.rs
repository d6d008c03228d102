//! Undo and redo, and the traffic between the history and its file.

use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, Request};
use voxweir_voxel::{BaseWorld, ChunkKey};

use super::World;
use crate::edits::{Parked, Parking, Stack};
use crate::error::Failure;
use crate::jobs::{Errand, FetchJob};
use crate::{EditError, EditId, EditOptions, StreamError};

/// The most changes on their way back from the undo file. Each may be as large as a chunk.
const MOST_FETCHES: usize = 64;

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// Waits for the record to be whole, so that what can be undone does not depend on timing.
    pub(super) fn reverse(
        &mut self,
        from: Stack,
        onto: Stack,
        if_empty: EditError,
        options: EditOptions,
    ) -> Result<EditId, EditError> {
        let record = self.history.top(from, options.author).ok_or(if_empty)?;
        if !record.is_whole() {
            let stuck = self.pending.stuck().filter(|_| self.pending.is_idle());
            return Err(stuck.map_or(EditError::Busy, EditError::Unloadable));
        } else if record.is_being_parked() {
            return Err(EditError::Busy);
        }
        self.check_room(record.chunks())?;
        let parts = self.history.pop(from, options.author).unwrap_or_default();
        Ok(self.start(parts, Some(onto), options))
    }

    /// Sends the history's large changes to the undo file, if it is time. Returns whether it was.
    pub(super) fn park_if_due(&mut self) -> bool {
        let Some(lot) = self.history.start_parking() else {
            return false;
        };
        let errand = Errand::Park { lot, failure: None };
        self.link.run(Request::new(Kind::READ).urgent(), errand);
        true
    }

    pub(super) fn finish_parking(&mut self, lot: Vec<Parking>, failure: Option<Failure>) {
        self.history.finish_parking(lot);
        self.report(failure.map(|Failure { cause, error }| StreamError::Undo { cause, error }));
    }

    /// Asks for the first ready chunk's next change. Returns false if there is no room to.
    pub(super) fn fetch(&mut self, key: ChunkKey, parked: Parked) -> bool {
        let has_room = self.fetches < MOST_FETCHES;
        if has_room {
            self.fetches += 1;
            self.pending.suspend_ready();
            let change = None;
            let errand = Errand::Fetch(Box::new(FetchJob {
                key,
                parked,
                change,
            }));
            self.link.run(Request::new(Kind::READ).urgent(), errand);
        }
        has_room
    }

    pub(super) fn finish_fetch(&mut self, job: FetchJob) {
        self.fetches -= 1;
        let FetchJob { key, change, .. } = job;
        match change {
            Some(Ok(change)) => {
                self.pending.note_fetched(key, change);
                self.resident.note_changed(key);
            }
            failure => {
                self.pending.note_failed(key);
                let cause = failure.and_then(Result::err);
                self.report(cause.map(|cause| StreamError::Read {
                    key,
                    cause: format!("cannot read the undo file: {cause}"),
                    error: Failure::of(cause).error,
                }));
            }
        }
    }
}
