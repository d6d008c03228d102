//! Changes to a request that has been filed, whether it is waiting, blocked or claimed.

use crate::class::Class;
use crate::dispatch::Locked;
use crate::ranking::Ranking;
use crate::results::Results;
use crate::ticket::Ticket;
use crate::{Outcome, RequestId};

impl<J> Locked<'_, J> {
    /// Ends a request that is waiting, or raises the flag of one that has been claimed.
    pub(crate) fn cancel(&mut self, id: RequestId, ended: &mut Results<J>) {
        if !self.queue().end(id, Outcome::Cancelled, ended) {
            self.flag_claims(|claimed, _| claimed == id);
        }
    }

    /// Returns whether the request is still there, and `change` made a difference to it.
    pub(crate) fn reclassify(&mut self, ticket: Ticket, change: impl Fn(Class) -> Class) -> bool {
        (self.queue().reclassify(ticket, &change))
            .unwrap_or_else(|| self.reclassify_claim(ticket.id, change))
    }

    /// Makes a request urgent, with all that hold it up.
    pub(crate) fn expedite(&mut self, id: RequestId, ranking: &Ranking) {
        self.reclassify(ranking.ticket(id), Class::made_urgent);
        let (mut next, mut promoted) = (Some(id), Vec::new());
        while let Some(id) = next {
            let mut needed = self.queue().prerequisites(id).to_vec();
            needed.extend(self.queue().blocker_on_key(id));
            // One that is urgent already has passed that on, or is about to.
            needed.retain(|&id| self.reclassify(ranking.ticket(id), Class::made_urgent));
            promoted.append(&mut needed);
            next = promoted.pop();
        }
    }

    /// Cancels all but the requests that finish at shutdown, and their prerequisites. The threads
    /// will stop when those have ended.
    pub(crate) fn close(&mut self, ranking: &Ranking, ended: &mut Results<J>) {
        let mut spared = self.queue().blocked_finishers();
        while let Some(id) = spared.pop() {
            let mut needed = self.queue().prerequisites(id).to_vec();
            needed.retain(|&id| self.reclassify(ranking.ticket(id), Class::made_to_finish));
            spared.append(&mut needed);
        }
        for id in self.queue().dispensable() {
            self.queue().end(id, Outcome::Cancelled, ended);
        }
        self.flag_claims(|_, class| !class.finishes_at_shutdown());
        self.begin_closing();
    }
}
