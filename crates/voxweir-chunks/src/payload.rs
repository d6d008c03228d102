//! A payload together with its ownership flag, and the moves between owned and shared.

use std::mem;

use crate::sync::Arc;

/// Where a payload is. `A` is what stands in its place while there is none.
#[derive(Debug)]
pub(crate) enum Payload<T, A> {
    Owned(T),
    /// Snapshots may be out. Only the reference count knows whether any still are.
    Shared(Arc<T>),
    Absent(Option<A>),
}

impl<T, A> Payload<T, A> {
    #[inline]
    pub(crate) fn get(&self) -> Option<&T> {
        match self {
            Self::Owned(payload) => Some(payload),
            Self::Shared(payload) => Some(payload),
            Self::Absent(_) => None,
        }
    }

    /// Moves the payload, if there is one, to a holder of another kind.
    pub(crate) fn take<B>(&mut self) -> Payload<T, B> {
        match mem::replace(self, Self::Absent(None)) {
            Self::Owned(payload) => Payload::Owned(payload),
            Self::Shared(payload) => Payload::Shared(payload),
            absent @ Self::Absent(_) => {
                *self = absent;
                Payload::Absent(None)
            }
        }
    }

    #[inline]
    pub(crate) fn share(&mut self) -> Option<Arc<T>> {
        if let Self::Owned(_) = self {
            *self = match self.take() {
                Self::Owned(payload) => Self::Shared(Arc::new(payload)),
                other => other,
            };
        }
        match self {
            Self::Shared(payload) => Some(Arc::clone(payload)),
            _ => None,
        }
    }

    /// The payload, unless it is absent or a snapshot of it is out.
    #[inline]
    pub(crate) fn get_mut_in_place(&mut self) -> Option<&mut T> {
        if let Self::Shared(_) = self {
            self.own_if_unshared();
        }
        self.owned_mut()
    }

    /// The payload, copied first if a snapshot of it is out.
    #[inline]
    pub(crate) fn get_mut(&mut self) -> Option<&mut T>
    where
        T: Clone,
    {
        if let Self::Shared(_) = self {
            self.own_or_copy();
        }
        self.owned_mut()
    }

    #[inline]
    fn owned_mut(&mut self) -> Option<&mut T> {
        match self {
            Self::Owned(payload) => Some(payload),
            _ => None,
        }
    }

    #[cold]
    pub(crate) fn own_if_unshared(&mut self) {
        *self = match mem::replace(self, Self::Absent(None)) {
            Self::Shared(payload) => {
                Arc::try_unwrap(payload).map_or_else(Self::Shared, Self::Owned)
            }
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
        if let Self::Shared(payload) = self {
            *self = Self::Owned(T::clone(payload));
        }
    }
}
