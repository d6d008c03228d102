//! The tickets of one priority, as sorted runs that are merged while they are taken.
//!
//! A run is sorted before the lock is taken, and filing it costs nothing more. A ticket is never
//! searched for: when its request leaves by another way it goes stale, and is skipped.

use super::run::Run;
use super::table::Table;
use super::tournament::Tournament;
use crate::class::{Class, Standing};
use crate::ticket::Ticket;

/// Runs are compacted when they have room for this many times the tickets that are live.
const WASTE_FACTOR: usize = 8;
const WASTE_ALLOWANCE: usize = 4096;
/// They are also compacted when there are this many, which is far from the tournament's limit.
const MAX_RUNS: usize = 1 << 16;

struct Filed<J> {
    run: Run<J>,
    /// How many tickets the run's allocation has room for.
    footprint: usize,
    /// Whether its tickets were copied by the latest survey.
    is_surveyed: bool,
}

pub(super) struct Level<J> {
    /// By place in the tournament. A run that has run out keeps its place until all are taken.
    runs: Vec<Filed<J>>,
    tournament: Tournament,
    /// The sum of the runs' footprints.
    footprint: usize,
}

impl<J> Level<J> {
    pub(super) fn new() -> Self {
        Self {
            runs: Vec::new(),
            tournament: Tournament::new(1),
            footprint: 0,
        }
    }

    pub(super) fn file(&mut self, run: Run<J>) {
        if self.runs.len() == self.tournament.places() {
            self.keep_only(|_| true);
        }
        self.tournament.set(self.runs.len(), run.best());
        self.footprint += run.len();
        self.runs.push(Filed {
            footprint: run.len(),
            run,
            is_surveyed: false,
        });
    }

    /// Drops the runs that are empty or not `wanted`, and makes places for half as many again.
    fn keep_only(&mut self, wanted: impl Fn(&Filed<J>) -> bool) {
        self.runs.retain(|it| it.run.len() > 0 && wanted(it));
        self.footprint = self.runs.iter().map(|it| it.footprint).sum();
        self.tournament = Tournament::new((self.runs.len() * 3 / 2 + 1).next_power_of_two());
        for (place, filed) in self.runs.iter().enumerate() {
            self.tournament.set(place, filed.run.best());
        }
    }

    #[cfg(test)]
    pub(super) fn footprint(&self) -> usize {
        self.footprint
    }

    pub(super) fn best(&self) -> Option<Ticket> {
        self.runs.get(self.tournament.winner())?.run.best()
    }

    /// Removes the best ticket, with its request unless that is in the table or gone.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<(Ticket, Option<(Class, J)>)> {
        let place = self.tournament.winner();
        let run = &mut self.runs.get_mut(place)?.run;
        let popped = run.pop();
        self.tournament.set(place, run.best());
        popped
    }

    /// Moves to `table` the jobs that the runs carry.
    pub(super) fn unload(&mut self, table: &mut Table<J>) {
        for filed in &mut self.runs {
            filed.run.unload(table);
        }
    }

    /// A copy of the tickets of the `live` requests, with some stale ones. Their jobs move to `table`.
    pub(super) fn survey(
        &mut self,
        live: usize,
        table: &mut Table<J>,
        standing: Standing,
    ) -> Vec<Ticket> {
        let mut tickets = Vec::with_capacity(self.runs.iter().map(|it| it.run.len()).sum());
        for filed in &mut self.runs {
            filed.is_surveyed = true;
            tickets.extend_from_slice(filed.run.unload(table));
        }
        // Looking up every ticket holds the lock, so it waits until most of them are stale.
        if tickets.len() > 2 * live {
            tickets.retain(|ticket| table.holds(ticket.id, standing));
            tickets.shrink_to_fit();
        }
        tickets
    }

    /// Swaps the runs that were surveyed for `tickets`, which are sorted.
    pub(super) fn replace_surveyed(&mut self, tickets: Vec<Ticket>) {
        self.keep_only(|filed| !filed.is_surveyed);
        self.file(Run::bare(tickets));
    }

    /// Keeps memory in proportion to the `live` requests, however many have come and gone.
    pub(super) fn compact_if_wasteful(
        &mut self,
        live: usize,
        table: &mut Table<J>,
        standing: Standing,
    ) {
        let is_wasteful = |level: &Self| level.footprint > live * WASTE_FACTOR + WASTE_ALLOWANCE;
        if is_wasteful(self) {
            self.keep_only(|_| true);
        }
        if is_wasteful(self) || self.runs.len() > MAX_RUNS {
            let mut tickets = self.survey(live, table, standing);
            tickets.sort();
            // A request that has left this priority and come back has a ticket for each time.
            tickets.dedup();
            self.replace_surveyed(tickets);
        }
    }
}
