//! The synchronisation primitives: the standard library's, or loom's in a model.

pub(crate) use std::sync::Arc;
use std::sync::PoisonError;
#[cfg(feature = "quic")]
pub(crate) use std::thread;

#[cfg(all(loom, feature = "loom"))]
pub(crate) use loom::sync::{Mutex, MutexGuard};
#[cfg(not(all(loom, feature = "loom")))]
pub(crate) use std::sync::{Mutex, MutexGuard};

/// Ignores poison: no code that holds one of these locks can leave its state half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    let guard = mutex.lock().unwrap_or_else(PoisonError::into_inner);
    // A model can switch threads here, and so can find the lock held.
    #[cfg(all(loom, feature = "loom"))]
    drop(mutex.try_lock());
    guard
}
