//! Lets one test of a process use the validation layer at a time.

use std::sync::{Mutex, MutexGuard, PoisonError};

static LAYER: Mutex<()> = Mutex::new(());

thread_local! {
    static TURN: MutexGuard<'static, ()> = LAYER.lock().unwrap_or_else(PoisonError::into_inner);
}

/// Waits until no other test uses validation, and keeps the rest waiting until this test's thread ends.
///
/// The layer has crashed in a table look-up while tests on other threads made and destroyed devices.
pub fn wait_for_validation() {
    TURN.with(|_| {});
}
