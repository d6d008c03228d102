//! Finished requests on their way to the main thread.

use crate::ledger::Ledger;
use crate::pages::Pages;
use crate::queue::Pending;
use crate::{Finished, Outcome, RequestId};

/// Requests in the order in which they ended.
struct Endings<J> {
    jobs: Pages<(RequestId, J)>,
    /// The outcomes that are not `Done`, which would make every entry of `jobs` three words longer.
    exceptions: Pages<(RequestId, Outcome)>,
}

impl<J> Default for Endings<J> {
    fn default() -> Self {
        Self {
            jobs: Pages::default(),
            exceptions: Pages::default(),
        }
    }
}

impl<J> Endings<J> {
    #[inline]
    fn pop(&mut self) -> Option<Finished<J>> {
        let (id, job) = self.jobs.pop()?;
        let exception = match self.exceptions.front() {
            Some(exception) if exception.0 == id => self.exceptions.pop(),
            _ => None,
        };
        let outcome = exception.map_or(Outcome::Done, |(_, outcome)| outcome);
        Some(Finished { id, outcome, job })
    }

    fn take_from(&mut self, source: &mut Self) {
        self.jobs.take_from(&mut source.jobs);
        self.exceptions.take_from(&mut source.exceptions);
    }
}

pub(crate) struct Results<J> {
    /// These are popped ahead of any backlog.
    express: Endings<J>,
    ordinary: Endings<J>,
    /// Whether `ordinary.jobs` is known to be all that there is, which makes a pop one step. Only a
    /// holder that pops looks at it, and such a holder never pushes.
    is_plain: bool,
}

impl<J> Default for Results<J> {
    fn default() -> Self {
        Self {
            express: Endings::default(),
            ordinary: Endings::default(),
            is_plain: false,
        }
    }
}

impl<J> Results<J> {
    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn len(&self) -> usize {
        self.express.jobs.len() + self.ordinary.jobs.len()
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, Pending { id, class, job }: Pending<J>, outcome: Outcome) {
        // Results on one IO key must not overtake each other either.
        let endings = if class.is_urgent() && !class.has_key() {
            &mut self.express
        } else {
            &mut self.ordinary
        };
        endings.jobs.push((id, job));
        if !matches!(outcome, Outcome::Done) {
            endings.exceptions.push((id, outcome));
        }
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Finished<J>> {
        if self.is_plain {
            let ((id, job), outcome) = (self.ordinary.jobs.pop()?, Outcome::Done);
            Some(Finished { id, outcome, job })
        } else if self.express.jobs.is_empty() {
            self.ordinary.pop()
        } else {
            self.express.pop()
        }
    }

    /// Pops everything, and closes each request in `ledger` before `take` sees it.
    #[inline]
    pub(crate) fn pop_all(&mut self, ledger: &mut Ledger, mut take: impl FnMut(Finished<J>)) {
        if !self.is_plain {
            while let Some(finished) = self.pop() {
                ledger.close(finished.id);
                take(finished);
            }
        }
        self.ordinary.jobs.pop_pages(|page| {
            ledger.close_all(page.iter().map(|&(id, _)| id));
            page.drain(..).for_each(|(id, job)| {
                let outcome = Outcome::Done;
                take(Finished { id, outcome, job });
            });
        });
    }

    pub(crate) fn take_from(&mut self, source: &mut Self) {
        self.express.take_from(&mut source.express);
        self.ordinary.take_from(&mut source.ordinary);
        self.is_plain = self.express.jobs.is_empty() && self.ordinary.exceptions.is_empty();
    }
}
