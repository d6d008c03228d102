//! Shared, unchanging views of a chunk.

use std::ops::Deref;

use crate::Revision;
use crate::sync::Arc;

/// A chunk as it was at one [`Revision`]. Later edits do not show in it.
///
/// It can be cloned, sent and dropped anywhere, and can outlive its store.
#[derive(Debug)]
pub struct Snapshot<T> {
    payload: Arc<T>,
    revision: Revision,
}

impl<T> Snapshot<T> {
    pub(crate) fn new(payload: Arc<T>, revision: Revision) -> Self {
        Self { payload, revision }
    }

    /// The chunk's revision when the snapshot was taken.
    pub fn revision(&self) -> Revision {
        self.revision
    }
}

impl<T> Clone for Snapshot<T> {
    fn clone(&self) -> Self {
        Self::new(Arc::clone(&self.payload), self.revision)
    }
}

impl<T> Deref for Snapshot<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.payload
    }
}

impl<T> AsRef<T> for Snapshot<T> {
    fn as_ref(&self) -> &T {
        self
    }
}
