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

    /// Shares a payload that no store has yet, such as one that a worker has just made. Its revision
    /// is lower than any that a store gives. See [`ChunkStore::insert_shared`](crate::ChunkStore::insert_shared).
    pub fn detached(payload: T) -> Self {
        Self::new(Arc::new(payload), Revision::UNNUMBERED)
    }

    pub(crate) fn into_payload(self) -> Arc<T> {
        self.payload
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
