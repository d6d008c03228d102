//! The waiting requests and the order in which they run. It knows nothing of threads or positions.

mod ladder;
mod level;
mod table;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use self::ladder::Ladder;
pub(crate) use self::ladder::Survey;
pub(crate) use self::table::Pending;
use self::table::Table;
use crate::ranking::{SortedRuns, Ticket};
use crate::request::{Class, Submission};
use crate::{Lane, RequestId};

/// After this many urgent requests in a row, one ordinary request gets a turn.
const LONGEST_URGENT_STREAK: usize = 64;

/// A request that has left the queue to be run.
pub(crate) struct Claim<J> {
    pub(crate) pending: Pending<J>,
    /// The ticket whose turn it took.
    pub(crate) ticket: Ticket,
}

/// The surveys of each ladder, indexed as [`Queue::ladders`] is.
pub(crate) type Surveys = [[Vec<Survey>; 2]; 2];

pub(crate) struct Queue<J> {
    table: Table<J>,
    /// By lane, and then ordinary before urgent.
    ladders: [[Ladder; 2]; 2],
    /// By lane: how many urgent requests have gone ahead of a waiting ordinary one.
    urgent_streaks: [usize; 2],
    /// Empty between claims.
    chosen: Vec<Ticket>,
}

impl<J> Queue<J> {
    pub(crate) fn new(ageing_interval: u32) -> Self {
        let ladders = [(); 2].map(|()| [(); 2].map(|()| Ladder::new(ageing_interval)));
        Self {
            table: Table::new(),
            ladders,
            urgent_streaks: [0; 2],
            chosen: Vec::new(),
        }
    }

    fn ladder(&mut self, class: Class) -> &mut Ladder {
        &mut self.ladders[class.kind.lane() as usize][usize::from(class.urgent)]
    }

    /// How many requests wait in `lane`: ordinary, then urgent.
    pub(crate) fn waiting(&self, lane: Lane) -> [usize; 2] {
        self.ladders[lane as usize].each_ref().map(Ladder::len)
    }

    pub(crate) fn has_work(&self, lane: Lane) -> bool {
        !self.ladders[lane as usize].iter().all(Ladder::is_empty)
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.has_work(Lane::Pool) && !self.has_work(Lane::Io)
    }

    /// Stores a new job. Its ticket must be [filed](Self::file) before anything else is done.
    #[inline]
    pub(crate) fn store(&mut self, Submission { id, request, job }: Submission<J>) {
        self.table.insert(Pending {
            id,
            class: request.class,
            keyed: request.io_key.is_some(),
            job,
        });
        if let Some(key) = request.io_key {
            self.table.join_key(id, key);
        }
    }

    /// Queues stored jobs.
    pub(crate) fn file(&mut self, runs: SortedRuns) {
        for (class, tickets) in runs {
            self.ladder(class).file(class.kind.priority(), tickets);
        }
    }

    /// Undoes the claims of jobs that have no IO key.
    pub(crate) fn put_back(&mut self, claims: impl Iterator<Item = Claim<J>>) {
        let runs = SortedRuns::new(claims.map(|Claim { pending, ticket }| {
            let class = pending.class;
            self.table.insert(pending);
            (class, ticket)
        }));
        self.file(runs);
    }

    /// Takes a request out of turn, if it is still waiting.
    pub(crate) fn withdraw(&mut self, id: RequestId) -> Option<Pending<J>> {
        let pending = self.table.remove(id)?;
        self.ladder(pending.class)
            .withdraw(pending.class.kind.priority());
        Some(pending)
    }

    /// Moves a waiting request to its lane's urgent ladder.
    pub(crate) fn expedite(&mut self, ticket: Ticket) {
        if let Some(class) = self.table.make_urgent(ticket.id()) {
            self.ladder(Class {
                urgent: false,
                ..class
            })
            .withdraw(class.kind.priority());
            self.ladder(class).file(class.kind.priority(), vec![ticket]);
        }
    }

    /// The waiting requests that a shutdown cancels.
    pub(crate) fn dispensable(&self) -> Vec<RequestId> {
        let dispensable = self
            .table
            .iter()
            .filter(|it| !it.class.kind.finishes_at_shutdown());
        dispensable.map(|pending| pending.id).collect()
    }

    /// Fills the empty `claims` with the next requests of `lane`, up to `limit` of them.
    ///
    /// They are all from one ladder, so that an urgent result never waits for an ordinary job.
    pub(crate) fn claim(&mut self, lane: Lane, limit: usize, claims: &mut VecDeque<Claim<J>>) {
        let [ordinary, urgent] = &self.ladders[lane as usize];
        let streak = &mut self.urgent_streaks[lane as usize];
        let (from_urgent, limit) = match (urgent.is_empty(), ordinary.is_empty()) {
            (true, _) => (false, limit),
            (false, true) => (true, limit),
            (false, false) if *streak == LONGEST_URGENT_STREAK => (false, 1),
            (false, false) => (true, limit.min(LONGEST_URGENT_STREAK - *streak)),
        };
        let overtakes = from_urgent && !ordinary.is_empty();
        let ladder = &mut self.ladders[lane as usize][usize::from(from_urgent)];
        if lane == Lane::Pool && !ladder.has_stale_tickets() {
            // The table is not needed to choose. Reading it afterwards lets its cache misses overlap.
            while self.chosen.len() < limit
                && let Some((rung, ticket)) = ladder.peek(|_| true)
            {
                ladder.serve(rung);
                self.chosen.push(ticket);
            }

            let claim = |ticket: Ticket| {
                Some(Claim {
                    pending: self.table.remove(ticket.id())?,
                    ticket,
                })
            };
            claims.extend(self.chosen.drain(..).filter_map(claim));
        }
        while claims.len() < limit
            && let Some(claim) = self.claim_next(lane, from_urgent)
        {
            claims.push_back(claim);
        }
        let streak = &mut self.urgent_streaks[lane as usize];
        *streak = if overtakes { *streak + claims.len() } else { 0 };
    }

    #[inline]
    fn claim_next(&mut self, lane: Lane, urgent: bool) -> Option<Claim<J>> {
        let ladder = &mut self.ladders[lane as usize][usize::from(urgent)];
        let (rung, ticket) = ladder.peek(|ticket| self.table.holds(ticket.id(), urgent))?;
        if lane == Lane::Io {
            // An earlier request on the same key goes first, and the ticket keeps its place. There
            // is one IO thread, so the order of claims is the order of running.
            let first = self.table.first_with_key_of(ticket.id());
            if first != ticket.id() {
                return Some(Claim {
                    pending: self.withdraw(first)?,
                    ticket,
                });
            }
        }
        ladder.serve(rung);
        Some(Claim {
            pending: self.table.remove(ticket.id())?,
            ticket,
        })
    }

    /// Frees the memory of stale tickets, if there are many.
    pub(crate) fn compact(&mut self) {
        for ladders in &mut self.ladders {
            for (ladder, urgent) in ladders.iter_mut().zip([false, true]) {
                ladder.compact(|ticket| self.table.holds(ticket.id(), urgent));
            }
        }
    }

    /// Copies every ticket, to be ranked again while the queue stays in use.
    pub(crate) fn survey(&self) -> Surveys {
        self.ladders
            .each_ref()
            .map(|ladders| ladders.each_ref().map(Ladder::survey))
    }

    /// Takes the new order. Requests that left meanwhile stay gone, and those put back stay.
    pub(crate) fn reorder(&mut self, surveys: Surveys) {
        for (ladder, surveys) in self
            .ladders
            .iter_mut()
            .flatten()
            .zip(surveys.into_iter().flatten())
        {
            surveys
                .into_iter()
                .for_each(|survey| ladder.replace(survey));
        }
    }
}
