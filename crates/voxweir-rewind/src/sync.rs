//! The synchronisation primitives: the standard library's, or loom's in a model.

#[cfg(all(loom, feature = "loom"))]
use loom as provider;
#[cfg(not(all(loom, feature = "loom")))]
use std as provider;

pub(crate) use provider::hint::spin_loop;
pub(crate) use provider::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
pub(crate) use provider::sync::{Arc, Mutex, MutexGuard, RwLock};

/// Locks a standard collection, which stays valid even if an earlier holder panicked.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    let guard = mutex.lock();
    // Loom switches threads only at its own operations, so no other would ever find the lock held.
    #[cfg(all(loom, feature = "loom"))]
    loom::thread::yield_now();
    guard.unwrap_or_else(|poisoned| poisoned.into_inner())
}
