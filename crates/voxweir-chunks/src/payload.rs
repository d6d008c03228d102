//! A payload with its ownership flag and its revision, and the moves between owned and shared.

use std::mem;

use crate::sync::Arc;
use crate::{Revision, Snapshot};

/// Where a payload is. `A` is what may stand in its place while there is none.
pub(crate) enum Payload<T, A = ()> {
    Owned(Revision, T),
    /// Snapshots may be out. Only the reference count knows whether any still are.
    Shared(Revision, Arc<T>),
    Absent(Option<A>),
}

impl<T, A> Payload<T, A> {
    pub(crate) const EMPTY: Self = Self::Absent(None);

    #[inline]
    pub(crate) fn get(&self) -> Option<&T> {
        match self {
            Self::Owned(_, payload) => Some(payload),
            Self::Shared(_, payload) => Some(payload),
            Self::Absent(_) => None,
        }
    }

    #[inline]
    pub(crate) fn revision(&self) -> Option<Revision> {
        match self {
            Self::Owned(revision, _) | Self::Shared(revision, _) => Some(*revision),
            Self::Absent(_) => None,
        }
    }

    pub(crate) fn stand_in(&self) -> Option<&A> {
        match self {
            Self::Absent(stand_in) => stand_in.as_ref(),
            _ => None,
        }
    }

    /// Moves the payload to a holder of another kind, and leaves this one empty.
    pub(crate) fn take<B>(&mut self) -> Payload<T, B> {
        match mem::replace(self, Self::EMPTY) {
            Self::Owned(revision, payload) => Payload::Owned(revision, payload),
            Self::Shared(revision, payload) => Payload::Shared(revision, payload),
            Self::Absent(_) => Payload::EMPTY,
        }
    }

    #[inline]
    pub(crate) fn snapshot(&mut self) -> Option<Snapshot<T>> {
        if let Self::Owned(..) = self
            && let Self::Owned(revision, payload) = self.take()
        {
            *self = Self::Shared(revision, Arc::new(payload));
        }
        match self {
            Self::Shared(revision, payload) => Some(Snapshot::new(Arc::clone(payload), *revision)),
            _ => None,
        }
    }

    /// The payload, at its `next` revision, unless it is absent or a snapshot of it is out.
    #[inline]
    pub(crate) fn edit_in_place(&mut self, next: Revision) -> Option<&mut T> {
        if let Self::Shared(..) = self {
            self.own_if_unshared();
        }
        self.edit_owned(next)
    }

    /// The payload, at its `next` revision, and copied first if a snapshot of it is out.
    #[inline]
    pub(crate) fn edit(&mut self, next: Revision) -> Option<&mut T>
    where
        T: Clone,
    {
        if let Self::Shared(..) = self {
            self.own_or_copy();
        }
        self.edit_owned(next)
    }

    #[inline]
    fn edit_owned(&mut self, next: Revision) -> Option<&mut T> {
        let Self::Owned(revision, payload) = self else {
            return None;
        };
        *revision = next;
        Some(payload)
    }

    #[cold]
    pub(crate) fn own_if_unshared(&mut self) {
        *self = match mem::replace(self, Self::EMPTY) {
            Self::Shared(revision, payload) => match Arc::try_unwrap(payload) {
                Ok(payload) => Self::Owned(revision, payload),
                Err(payload) => Self::Shared(revision, payload),
            },
            other => other,
        };
    }

    #[cold]
    fn own_or_copy(&mut self)
    where
        T: Clone,
    {
        self.own_if_unshared();
        // The original stays in place during the copy, so a `clone` that panics loses nothing.
        if let Self::Shared(revision, payload) = self {
            *self = Self::Owned(*revision, T::clone(payload));
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_flag_and_the_revision_cost_one_word() {
        assert_eq!(size_of::<super::Payload<[u64; 2], Box<u8>>>(), 24);
    }
}
