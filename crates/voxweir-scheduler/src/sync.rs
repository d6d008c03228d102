//! The only way to threads, locks, atomics and the clock, so that loom can stand in for them.

use std::sync::PoisonError;
use std::time::Duration;

#[cfg(all(loom, feature = "loom"))]
use loom as backend;
#[cfg(not(all(loom, feature = "loom")))]
use std as backend;

pub(crate) use backend::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
pub(crate) use backend::sync::{Arc, Condvar, Mutex, MutexGuard};
pub(crate) use backend::thread;
pub(crate) use std::thread::available_parallelism;

/// Whether this is a build for loom, where every run of a model must take the same decisions.
pub(crate) const MODELLED: bool = cfg!(all(loom, feature = "loom"));

/// Locks `mutex`. No user code runs under this crate's locks, so poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Sleeps on `condvar`, for `timeout` at most if there is one.
pub(crate) fn sleep<'a, T>(
    condvar: &Condvar,
    guard: MutexGuard<'a, T>,
    timeout: Option<Duration>,
) -> MutexGuard<'a, T> {
    match timeout {
        None => condvar.wait(guard).unwrap_or_else(PoisonError::into_inner),
        Some(timeout) => {
            condvar
                .wait_timeout(guard, timeout)
                .unwrap_or_else(PoisonError::into_inner)
                .0
        }
    }
}

/// Measures elapsed time. In a model, none passes.
pub(crate) struct Stopwatch(std::time::Instant);

impl Stopwatch {
    pub(crate) fn start() -> Self {
        Self(std::time::Instant::now())
    }

    pub(crate) fn elapsed(&self) -> Duration {
        if MODELLED {
            Duration::ZERO
        } else {
            self.0.elapsed()
        }
    }
}
