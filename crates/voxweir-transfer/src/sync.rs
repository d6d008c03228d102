//! The only way to threads and locks, so that loom can stand in for them.

#[cfg(all(loom, feature = "loom"))]
use loom as provider;
#[cfg(not(all(loom, feature = "loom")))]
use std as provider;

pub(crate) use provider::sync::{Arc, Condvar, Mutex, MutexGuard};
pub(crate) use provider::thread;

/// Locks `mutex`. No code that can panic runs under this crate's lock, so poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    let guard = mutex.lock();
    // Loom lets a `try_lock` fail only if it can switch threads under the lock, as it can here.
    #[cfg(all(loom, feature = "loom"))]
    drop(mutex.try_lock());
    guard.unwrap_or_else(std::sync::PoisonError::into_inner)
}
