//! The flush that a context's own callback is handed.

use std::fmt;

use crate::context::Context;
use crate::flusher::Apply;
use crate::{Budget, ContextId, FlushReport, Flusher, HandBack, Worker};

/// It is called once for a whole flush, so the loop over the commands has no indirect call in it.
pub(crate) type Callback<C, T> = Box<dyn FnMut(&mut T, Flush<'_, C>) -> FlushReport + Send>;

/// A flush that is due, for a context's [callback](crate::Stage::set_callback) to carry out.
///
/// If the callback drops it, the commands stay queued.
pub struct Flush<'a, C> {
    pub(crate) context: &'a mut Context<C>,
    pub(crate) workers: &'a mut [Worker<C>],
    pub(crate) follow_ups: &'a mut Worker<C>,
    pub(crate) budget: Budget,
}

impl<C> Flush<'_, C> {
    /// The context to be flushed.
    pub fn context(&self) -> ContextId {
        self.context.id()
    }

    /// As [`Stage::pending`](crate::Stage::pending).
    pub fn pending(&self) -> usize {
        self.context.pending(self.workers, self.follow_ups)
    }

    /// Applies the commands, within the caller's budget. `apply` is as [`Flusher::apply`].
    pub fn apply(
        self,
        apply: impl FnMut(C, &mut Worker<C>) -> Result<(), HandBack<C>>,
    ) -> FlushReport {
        self.apply_with(&mut Apply(apply))
    }

    /// [`apply`](Self::apply), through a custom flush.
    pub fn apply_with(self, flusher: &mut (impl Flusher<C> + ?Sized)) -> FlushReport {
        (self.context).flush(self.workers, self.follow_ups, self.budget, flusher)
    }
}

impl<C> fmt::Debug for Flush<'_, C> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Flush")
            .field("context", &self.context())
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}
