//! The primitives that threads share, which are loom's in a model-checking build.

use std::ops::Range;

#[cfg(all(loom, feature = "loom"))]
pub(crate) use loom::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};
#[cfg(not(all(loom, feature = "loom")))]
pub(crate) use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

/// Loom cannot see bytes behind a raw pointer, so each byte has a cell that is accessed with it.
#[cfg(all(loom, feature = "loom"))]
#[derive(Debug)]
pub(crate) struct Shadow(Box<[loom::cell::UnsafeCell<()>]>);

#[cfg(all(loom, feature = "loom"))]
impl Shadow {
    pub(crate) fn new(len: usize) -> Self {
        Self((0..len).map(|_| loom::cell::UnsafeCell::new(())).collect())
    }

    pub(crate) fn read(&self, bytes: Range<usize>) {
        self.0[bytes].iter().for_each(|cell| cell.with(|_| ()));
    }

    pub(crate) fn write(&self, bytes: Range<usize>) {
        self.0[bytes].iter().for_each(|cell| cell.with_mut(|_| ()));
    }
}

/// Outside a model there is nothing to track.
#[cfg(not(all(loom, feature = "loom")))]
#[derive(Debug)]
pub(crate) struct Shadow;

#[cfg(not(all(loom, feature = "loom")))]
impl Shadow {
    pub(crate) fn new(_len: usize) -> Self {
        Self
    }

    #[inline]
    pub(crate) fn read(&self, _bytes: Range<usize>) {}

    #[inline]
    pub(crate) fn write(&self, _bytes: Range<usize>) {}
}
