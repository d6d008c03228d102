//! The synchronisation primitives: the standard library's, or loom's in a model.

use std::sync::PoisonError;
#[cfg(any(feature = "net", feature = "render"))]
pub(crate) use std::thread::sleep;

#[cfg(all(loom, feature = "loom"))]
pub(crate) use loom::sync::{Arc, Mutex, MutexGuard};
#[cfg(not(all(loom, feature = "loom")))]
pub(crate) use std::sync::{Arc, Mutex, MutexGuard};

/// Ignores poison: a world contains its storage's panics, and goes on using that storage.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    let guard = mutex.lock().unwrap_or_else(PoisonError::into_inner);
    // A model can switch threads here, and so can find the lock held.
    #[cfg(all(loom, feature = "loom"))]
    drop(mutex.try_lock());
    guard
}
