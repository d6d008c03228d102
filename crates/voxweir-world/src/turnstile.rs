//! A lock that a busy thread cannot keep to itself.

use crate::sync::{Mutex, MutexGuard, lock};

/// A thread that waits for the value holds the gate. So one that lets the value go, and asks for it
/// again at once, comes second, where a plain mutex would let it straight back in.
pub(crate) struct Turnstile<T> {
    gate: Mutex<()>,
    value: Mutex<T>,
}

impl<T> Turnstile<T> {
    pub(crate) fn new(value: T) -> Self {
        Self {
            gate: Mutex::new(()),
            value: Mutex::new(value),
        }
    }

    pub(crate) fn enter(&self) -> MutexGuard<'_, T> {
        let _gate = lock(&self.gate);
        lock(&self.value)
    }
}
