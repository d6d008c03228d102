//! The priorities of one queue, and the ageing between them.

use super::level::Level;
use crate::ranking::Ticket;

/// A priority that has requests waiting.
struct Rung {
    priority: u8,
    /// How many requests wait here. Each has at least one ticket in `level`.
    live: usize,
    /// The turn of the rung's last service or first request, plus its priority in turns. Serving the
    /// lowest is the same as lowering every waiting priority as turns pass, without touching them.
    due: u64,
    level: Level,
}

pub(super) struct Ladder {
    /// Sorted by priority.
    rungs: Vec<Rung>,
    /// How many requests have been served.
    turn: u64,
    ageing_interval: u64,
    next_serial: u64,
}

/// A copy of one priority's tickets, to be ranked again outside the lock.
pub(crate) struct Survey {
    pub(crate) tickets: Vec<Ticket>,
    priority: u8,
    /// Runs with this serial or a later one were filed after the copy.
    serial: u64,
}

impl Ladder {
    pub(super) fn new(ageing_interval: u32) -> Self {
        Self {
            rungs: Vec::new(),
            turn: 0,
            ageing_interval: ageing_interval.into(),
            next_serial: 0,
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.rungs.is_empty()
    }

    pub(super) fn len(&self) -> usize {
        self.rungs.iter().map(|rung| rung.live).sum()
    }

    pub(super) fn has_stale_tickets(&self) -> bool {
        self.rungs.iter().any(|rung| rung.level.len() != rung.live)
    }

    fn find(&self, priority: u8) -> Result<usize, usize> {
        self.rungs
            .binary_search_by_key(&priority, |rung| rung.priority)
    }

    #[inline]
    fn due_from_now(&self, priority: u8) -> u64 {
        self.turn + u64::from(priority) * self.ageing_interval
    }

    /// Adds requests, whose tickets are sorted best last.
    pub(super) fn file(&mut self, priority: u8, tickets: Vec<Ticket>) {
        let index = self.find(priority).unwrap_or_else(|index| {
            let due = self.due_from_now(priority);
            self.rungs.insert(
                index,
                Rung {
                    priority,
                    live: 0,
                    due,
                    level: Level::default(),
                },
            );
            index
        });
        self.rungs[index].live += tickets.len();
        self.rungs[index].level.file(tickets, self.next_serial);
        self.next_serial += 1;
    }

    /// The rung whose turn it is, and its best live ticket.
    #[inline]
    pub(super) fn peek(&mut self, is_live: impl Fn(Ticket) -> bool) -> Option<(usize, Ticket)> {
        let (index, rung) = self
            .rungs
            .iter_mut()
            .enumerate()
            .min_by_key(|(_, rung)| rung.due)?;
        loop {
            let ticket = rung.level.best()?;
            if is_live(ticket) {
                return Some((index, ticket));
            }
            rung.level.discard_best();
        }
    }

    /// Removes what [`peek`](Self::peek) just returned, which takes a turn.
    #[inline]
    pub(super) fn serve(&mut self, index: usize) {
        self.turn += 1;
        let due = self.due_from_now(self.rungs[index].priority);
        let rung = &mut self.rungs[index];
        rung.due = due;
        rung.level.discard_best();
        self.count_departure(index);
    }

    /// Notes that a request has left out of turn. Its ticket goes stale.
    pub(super) fn withdraw(&mut self, priority: u8) {
        if let Ok(index) = self.find(priority) {
            self.count_departure(index);
        }
    }

    #[inline]
    fn count_departure(&mut self, index: usize) {
        self.rungs[index].live -= 1;
        if self.rungs[index].live == 0 {
            self.rungs.remove(index);
        }
    }

    pub(super) fn compact(&mut self, is_live: impl Fn(Ticket) -> bool) {
        for rung in &mut self.rungs {
            rung.level.compact_if_wasteful(rung.live, &is_live);
        }
    }

    pub(super) fn survey(&self) -> Vec<Survey> {
        let copy = |rung: &Rung| Survey {
            tickets: rung.level.tickets(),
            priority: rung.priority,
            serial: self.next_serial,
        };
        self.rungs.iter().map(copy).collect()
    }

    /// Swaps the runs that were surveyed for their newly ranked tickets, sorted best last.
    pub(super) fn replace(&mut self, survey: Survey) {
        if let Ok(index) = self.find(survey.priority) {
            let level = &mut self.rungs[index].level;
            level.discard_runs_before(survey.serial);
            level.file(survey.tickets, 0);
        }
    }
}
