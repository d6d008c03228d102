//! Ctrl-C and other requests to end, which a command that edits answers by saving first.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

pub(crate) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// From now on those signals do not end the process. It can be called once.
    pub(crate) fn catch() -> Result<Self> {
        let has_come = Arc::new(AtomicBool::new(false));
        let flag = Arc::clone(&has_come);
        ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed))
            .context("cannot catch Ctrl-C")?;
        Ok(Self(has_come))
    }

    pub(crate) fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
