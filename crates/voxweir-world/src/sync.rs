//! The only way to threads and locks, so that loom can stand in for them.

use std::time::Duration;

#[cfg(all(loom, feature = "loom"))]
pub(crate) use loom::sync::{Arc as CountedArc, Condvar, Mutex, MutexGuard};
/// For what is unchanging or behind a lock. Code that acts on the count uses `CountedArc`, which loom sees.
pub(crate) use std::sync::Arc;
/// For a value that any thread would work out the same. Nothing else depends on who does, or when.
pub(crate) use std::sync::OnceLock;
#[cfg(not(all(loom, feature = "loom")))]
pub(crate) use std::sync::{Arc as CountedArc, Condvar, Mutex, MutexGuard};
pub(crate) use std::thread;

/// Locks `mutex`. The streamer contains the panics of users' code, so poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    let guard = mutex.lock();
    // This always fails, and lets loom run another thread while the lock is held.
    #[cfg(all(loom, feature = "loom"))]
    drop(mutex.try_lock());
    guard.unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Sleeps on `condvar`, for `timeout` at most if there is one. It may wake for no reason.
pub(crate) fn sleep<'a, T>(
    condvar: &Condvar,
    guard: MutexGuard<'a, T>,
    timeout: Option<Duration>,
) -> MutexGuard<'a, T> {
    use std::sync::PoisonError;
    match timeout {
        None => condvar.wait(guard).unwrap_or_else(PoisonError::into_inner),
        Some(timeout) => {
            let woken = condvar.wait_timeout(guard, timeout);
            woken.unwrap_or_else(PoisonError::into_inner).0
        }
    }
}

/// Makes a value `Sync` by giving it only to an owner. Its mutex is never locked, so loom has nothing to check.
pub(crate) struct Exclusive<T>(std::sync::Mutex<T>);

impl<T> Exclusive<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(std::sync::Mutex::new(value))
    }

    pub(crate) fn into_inner(self) -> T {
        (self.0.into_inner()).unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}
