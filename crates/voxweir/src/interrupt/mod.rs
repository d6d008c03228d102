//! Ctrl-C and other requests to end, which a command that edits answers by saving first.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[allow(unsafe_code, reason = "it installs the system's handlers")]
mod system;

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

/// Set by the system's handlers, which can be given no state of their own.
static HAS_COME: AtomicBool = AtomicBool::new(false);

/// Proof that requests to end are being caught.
pub(crate) struct Interrupt(());

impl Interrupt {
    /// From now on those requests do not end the process, so the caller must look for them.
    pub(crate) fn catch() -> Result<Self> {
        system::catch().context("cannot catch Ctrl-C")?;
        Ok(Self(()))
    }

    pub(crate) fn has_come(&self) -> bool {
        HAS_COME.load(Ordering::Relaxed)
    }
}

/// All that a signal handler may safely do.
fn note_request() {
    HAS_COME.store(true, Ordering::Relaxed);
}
