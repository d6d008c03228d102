//! The synchronisation primitives: the standard library's, or loom's in a model.

#[cfg(all(loom, feature = "loom"))]
use loom as provider;
#[cfg(not(all(loom, feature = "loom")))]
use std as provider;

#[cfg(all(loom, feature = "loom"))]
pub(crate) use loom::cell::UnsafeCell;
pub(crate) use provider::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
pub(crate) use provider::sync::{Arc, Mutex, MutexGuard};
pub(crate) use provider::thread;

/// The standard cell behind loom's interface, which shows where each access starts and ends.
#[cfg(not(all(loom, feature = "loom")))]
pub(crate) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

#[cfg(not(all(loom, feature = "loom")))]
impl<T> UnsafeCell<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    #[inline]
    pub(crate) fn with_mut<R>(&self, access: impl FnOnce(*mut T) -> R) -> R {
        access(self.0.get())
    }
}

/// Locks a mutex under which none of the user's code runs, so that poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    let guard = mutex.lock();
    // This always fails, and lets loom run another thread while the lock is held.
    #[cfg(all(loom, feature = "loom"))]
    drop(mutex.try_lock());
    guard.unwrap_or_else(|poisoned| poisoned.into_inner())
}
