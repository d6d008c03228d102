//! The only way to threads, locks and reference counts, so that loom can stand in for them.

#[cfg(all(loom, feature = "loom"))]
pub(crate) use loom::{
    sync::{Arc, Mutex},
    thread,
};
#[cfg(not(all(loom, feature = "loom")))]
pub(crate) use std::{
    sync::{Arc, Mutex},
    thread,
};

/// Locks `mutex`. No code that can panic runs under this crate's locks, so poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> impl std::ops::DerefMut<Target = T> {
    let guard = mutex.lock();
    // This always fails, and lets loom run another thread while the lock is held.
    #[cfg(all(loom, feature = "loom"))]
    drop(mutex.try_lock());
    guard.unwrap_or_else(std::sync::PoisonError::into_inner)
}
