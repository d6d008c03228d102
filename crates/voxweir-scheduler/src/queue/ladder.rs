//! The priorities of one queue, and the ageing between them.

use super::Claim;
use super::level::Level;
use super::run::Run;
use super::table::{Pending, Table};
use crate::class::Standing;
use crate::ticket::Ticket;

/// A priority that has requests waiting.
struct Rung<J> {
    priority: u8,
    /// How many requests wait here. Each has at least one ticket in `level`, or a loose one.
    live: usize,
    /// The turn of the rung's last service or first request, plus its priority in turns. Serving the
    /// lowest is the same as lowering every waiting priority as turns pass, without touching them.
    due: u64,
    level: Level<J>,
}

pub(super) struct Ladder<J> {
    /// Sorted by priority.
    rungs: Vec<Rung<J>>,
    urgent: bool,
    /// How many requests have been served.
    turn: u64,
    ageing_interval: u64,
}

/// A copy of one priority's tickets, to be ranked again outside the lock.
pub(crate) struct Survey {
    pub(crate) tickets: Vec<Ticket>,
    priority: u8,
}

/// A rung's priority, and when it was due before it served a request.
pub(super) struct Turn {
    priority: u8,
    due: u64,
}

impl<J> Ladder<J> {
    pub(super) fn new(urgent: bool, ageing_interval: u32) -> Self {
        Self {
            rungs: Vec::new(),
            urgent,
            turn: 0,
            ageing_interval: ageing_interval.into(),
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.rungs.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.rungs.iter().map(|rung| rung.live).sum()
    }

    #[cfg(test)]
    pub(super) fn footprint(&self) -> usize {
        self.rungs.iter().map(|rung| rung.level.footprint()).sum()
    }

    fn find(&self, priority: u8) -> Result<usize, usize> {
        self.rungs
            .binary_search_by_key(&priority, |rung| rung.priority)
    }

    #[inline]
    fn due_from_now(&self, priority: u8) -> u64 {
        self.turn + u64::from(priority) * self.ageing_interval
    }

    /// Adds a request for each ticket of `run`.
    pub(super) fn file(&mut self, priority: u8, run: Run<J>) {
        self.enrol(priority, run.len());
        self.add_tickets(priority, run);
    }

    /// Adds tickets for requests that were enrolled, some of which may have left again.
    pub(super) fn add_tickets(&mut self, priority: u8, run: Run<J>) {
        if let Ok(index) = self.find(priority) {
            self.rungs[index].level.file(run);
        }
    }

    /// Adds `count` requests, which need tickets before the next claim.
    pub(super) fn enrol(&mut self, priority: u8, count: usize) {
        let index = self.find(priority).unwrap_or_else(|index| {
            let rung = Rung {
                priority,
                live: 0,
                due: self.due_from_now(priority),
                level: Level::new(),
            };
            self.rungs.insert(index, rung);
            index
        });
        self.rungs[index].live += count;
    }

    /// The rung whose turn it is, and how many turns in a row it would get.
    #[inline]
    fn next_rung(&self) -> Option<(usize, u64)> {
        let dues = || self.rungs.iter().enumerate().map(|(at, it)| (it.due, at));
        let (_, index) = dues().min()?;
        let Some((rival_due, rival)) = dues().filter(|&(_, at)| at != index).min() else {
            return Some((index, u64::MAX));
        };
        // Each turn puts the rung's next off by one, and a tie goes to the better priority.
        let overtaken_at = rival_due + u64::from(index < rival);
        let turns = overtaken_at.saturating_sub(self.due_from_now(self.rungs[index].priority));
        Some((index, turns.max(1)))
    }

    /// Claims requests in turn, until there are `limit` in `claims`. None may have an IO key.
    pub(super) fn claim(&mut self, limit: usize, table: &mut Table<J>, claims: &mut Vec<Claim<J>>) {
        while claims.len() < limit
            && let Some((index, turns)) = self.next_rung()
        {
            let rung = &mut self.rungs[index];
            let count = turns.min(rung.live.min(limit - claims.len()) as u64) as usize;
            let standing = Standing::new(self.urgent, rung.priority);
            let goal = claims.len() + count;
            while claims.len() < goal {
                let (Ticket { distance, id }, carried) =
                    rung.level.pop().expect("a request has a ticket");
                let pending = match carried {
                    Some((class, job)) => Pending { id, class, job },
                    None => match table.take(id, standing) {
                        Some(pending) => pending,
                        None => continue,
                    },
                };
                claims.push(Claim { pending, distance });
            }
            self.count_turns(index, count);
        }
    }

    /// The rung whose turn it is, and its best live ticket. Every job must be in `table`.
    pub(super) fn peek(&mut self, table: &Table<J>) -> Option<(usize, Ticket)> {
        let (index, _) = self.next_rung()?;
        let Rung {
            level, priority, ..
        } = &mut self.rungs[index];
        while !table.holds(level.best()?.id, Standing::new(self.urgent, *priority)) {
            level.pop();
        }
        Some((index, level.best()?))
    }

    /// Removes what [`peek`](Self::peek) just returned, which takes a turn.
    pub(super) fn serve(&mut self, index: usize) -> Turn {
        let Rung { priority, due, .. } = self.rungs[index];
        self.rungs[index].level.pop();
        self.count_turns(index, 1);
        Turn { priority, due }
    }

    /// Undoes the ageing of the latest turn that has not been refunded.
    pub(super) fn refund(&mut self, Turn { priority, due }: Turn) {
        self.turn -= 1;
        if let Ok(index) = self.find(priority) {
            self.rungs[index].due = due;
        }
    }

    #[inline]
    fn count_turns(&mut self, index: usize, turns: usize) {
        self.turn += turns as u64;
        self.rungs[index].due = self.due_from_now(self.rungs[index].priority);
        self.count_departures(index, turns);
    }

    /// Notes that a request has left out of turn. Its ticket goes stale.
    pub(super) fn withdraw(&mut self, priority: u8) {
        if let Ok(index) = self.find(priority) {
            self.count_departures(index, 1);
        }
    }

    #[inline]
    fn count_departures(&mut self, index: usize, count: usize) {
        self.rungs[index].live -= count;
        if self.rungs[index].live == 0 {
            self.rungs.remove(index);
        }
    }

    pub(super) fn unload(&mut self, table: &mut Table<J>) {
        for rung in &mut self.rungs {
            rung.level.unload(table);
        }
    }

    pub(super) fn compact(&mut self, table: &mut Table<J>) {
        for rung in &mut self.rungs {
            let standing = Standing::new(self.urgent, rung.priority);
            rung.level.compact_if_wasteful(rung.live, table, standing);
        }
    }

    pub(super) fn survey(&mut self, table: &mut Table<J>) -> Vec<Survey> {
        let copy = |rung: &mut Rung<J>| Survey {
            tickets: (rung.level).survey(
                rung.live,
                table,
                Standing::new(self.urgent, rung.priority),
            ),
            priority: rung.priority,
        };
        self.rungs.iter_mut().map(copy).collect()
    }

    /// Swaps the runs that were surveyed for their newly ranked and sorted tickets.
    pub(super) fn replace(&mut self, survey: Survey) {
        if let Ok(index) = self.find(survey.priority) {
            self.rungs[index].level.replace_surveyed(survey.tickets);
        }
    }
}
