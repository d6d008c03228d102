//! How far the streamer had got by the last update, and whether that takes in what has been asked since.

use crate::protocol::{Status, ViewStatus};

/// The counts of orders here are those of [`Status::orders`].
#[derive(Default)]
pub(crate) struct Progress {
    /// Waiting and flushing bring newer ones, which count meshes that no update has handed out yet.
    status: Status,
    /// Whether that update read every report.
    has_read_all: bool,
    last_viewers: u64,
    /// The last order that may change what is loaded or drawn. Saving, and edits that no view shows, do not.
    last_change: u64,
}

impl Progress {
    pub(crate) fn end_update(&mut self, mut status: Status, has_read_all: bool) {
        if !has_read_all {
            // Their errors may be among the reports that are left.
            status.view.failed = status.view.failed.min(self.status.view.failed);
        }
        (self.status, self.has_read_all) = (status, has_read_all);
    }

    pub(crate) fn note_viewers(&mut self, orders: u64) {
        (self.last_viewers, self.last_change) = (orders, orders);
    }

    pub(crate) fn note_change(&mut self, orders: u64) {
        self.last_change = orders;
    }

    pub(crate) fn view(&self) -> &ViewStatus {
        &self.status.view
    }

    pub(crate) fn is_planned(&self) -> bool {
        self.view().is_planned && self.has_read_all && self.status.orders >= self.last_viewers
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.view().is_complete && self.has_read_all && self.status.orders >= self.last_change
    }
}
