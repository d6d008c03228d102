//! Submitting and collecting a whole frame's requests at once.

use super::Scheduler;
use crate::ledger::Ledger;
use crate::submissions::Submissions;
use crate::{Finished, FullError, Request, RequestIds};

impl<J, B> Scheduler<J, B> {
    /// Queues many jobs, as [`submit`](Self::submit) would one by one, for little more than the cost of
    /// copying them. Each is ranked, and can be cancelled or waited for, on its own.
    ///
    /// ```
    /// use voxweir_scheduler::{Context, Kind, Outcome, Request, Scheduler, SchedulerOptions};
    ///
    /// let mut scheduler = Scheduler::new(SchedulerOptions::default(), || {
    ///     |tile: &mut u32, _: &Context| Ok(*tile *= 10)
    /// })?;
    ///
    /// let request = |x: u32| (Request::new(Kind::MESH).at([x.into(), 0.0, 0.0]), x);
    /// let ids: Vec<_> = scheduler.submit_all((0..4).map(request))?.collect();
    /// scheduler.cancel(ids[3]);
    ///
    /// scheduler.wait_for(4);
    /// let mut sum = 0;
    /// scheduler.pop_all_finished(|finished| {
    ///     if finished.outcome == Outcome::Done {
    ///         sum += finished.job;
    ///     }
    /// });
    /// assert_eq!(sum, 30);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`FullError`], with the iterator untouched, unless there is [room](Self::room) for them all.
    #[inline]
    pub fn submit_all<I>(&mut self, requests: I) -> Result<RequestIds<'_>, FullError<I::IntoIter>>
    where
        I: IntoIterator<Item = (Request, J), IntoIter: ExactSizeIterator>,
    {
        let requests = requests.into_iter();
        let wanted = requests.len();
        if wanted > self.room() {
            return Err(FullError {
                job: requests,
                wanted,
                capacity: self.ledger.capacity(),
            });
        }
        let submissions = &mut self.desk.mail.submissions;
        let unnamed = Unnamed {
            before: submissions.len(),
            submissions,
            ledger: &mut self.ledger,
        };
        unnamed.submissions.extend(requests.take(wanted));
        let count = unnamed.len();
        drop(unnamed);
        Ok(self.ledger.latest(count))
    }

    /// Gives `take` every job that [`pop_finished`](Self::pop_finished) would, in the same order and
    /// sooner. If `take` panics, some of the jobs that it has not seen may be dropped.
    #[inline]
    pub fn pop_all_finished(&mut self, take: impl FnMut(Finished<J>)) {
        self.desk.results.pop_all(&mut self.ledger, take);
    }
}

/// Requests that are queued and have no ids yet. They get them when this is dropped, and so even if the
/// caller's iterator panics.
struct Unnamed<'a, J> {
    submissions: &'a mut Submissions<J>,
    ledger: &'a mut Ledger,
    /// How many of `submissions` have ids.
    before: usize,
}

impl<J> Unnamed<'_, J> {
    fn len(&self) -> usize {
        self.submissions.len() - self.before
    }
}

impl<J> Drop for Unnamed<'_, J> {
    fn drop(&mut self) {
        let count = self.len();
        (self.ledger).open_many(count, |lease| self.submissions.push_lease(lease));
    }
}
