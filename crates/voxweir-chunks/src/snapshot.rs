//! Shared, unchanging views of a chunk.

use std::num::NonZeroU64;
use std::ops::Deref;

use crate::sync::Arc;

/// Names one state of one chunk. Later states compare greater.
///
/// A store never uses a revision twice, even for a key that is removed and loaded again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Revision(NonZeroU64);

impl Revision {
    pub(crate) const FIRST: Self = Self(NonZeroU64::MIN);

    /// Returns this revision and moves on to the next.
    #[inline]
    pub(crate) fn advance(&mut self) -> Self {
        std::mem::replace(self, Self(self.0.saturating_add(1)))
    }
}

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
