//! Several IO jobs at once, so that they can share a transaction.

use std::fmt;

use crate::queue::Claim;
use crate::sync::{AtomicBool, Mutex};
use crate::{Cancelled, Context, Outcome};

/// The IO jobs that were ready together, in the order in which they must take effect.
///
/// Each ends as [`Outcome::Done`] unless it is cancelled or fails within
/// [`run_each`](Self::run_each), or the [`IoWorker`](crate::IoWorker) panics.
pub struct Batch<'a, J, B = ()> {
    pub(crate) claims: &'a mut [Claim<J>],
    pub(crate) outcomes: &'a mut [Outcome],
    pub(crate) cancel_flags: &'a [AtomicBool],
    pub(crate) spare_buffers: &'a Mutex<Vec<B>>,
}

impl<J, B> Batch<'_, J, B> {
    /// Calls `run` on each job in order, and contains its panics. A job that has been cancelled is
    /// skipped, and ends as [`Outcome::Cancelled`], so use one call for all of a job's effects.
    pub fn run_each(
        &mut self,
        mut run: impl FnMut(&mut J, &Context<'_, B>) -> Result<(), Cancelled>,
    ) {
        let jobs = self
            .claims
            .iter_mut()
            .zip(&mut *self.outcomes)
            .zip(self.cancel_flags);
        for ((claim, outcome), cancel_flag) in jobs {
            if *outcome == Outcome::Done {
                let context = Context {
                    cancel_flag,
                    spare_buffers: self.spare_buffers,
                };
                *outcome = Outcome::of(|| {
                    context.stop_if_cancelled()?;
                    run(&mut claim.pending.job, &context)
                });
            }
        }
    }

    /// The jobs in order, less those that [`run_each`](Self::run_each) found cancelled or that failed
    /// in it. Use it to pass them all to one call, or to record in each that a commit failed.
    pub fn jobs_mut(&mut self) -> impl Iterator<Item = &mut J> {
        let jobs = self.claims.iter_mut().zip(&*self.outcomes);
        jobs.filter(|(_, outcome)| **outcome == Outcome::Done)
            .map(|(claim, _)| &mut claim.pending.job)
    }
}

impl<J, B> fmt::Debug for Batch<'_, J, B> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Batch")
            .field("outcomes", &self.outcomes)
            .finish_non_exhaustive()
    }
}
