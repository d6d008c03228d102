//! The tickets of one priority, as sorted runs that are merged while they are taken.
//!
//! A run is sorted before the lock is taken, and filing it costs nothing more. A ticket is never
//! searched for: when its request leaves by another way it goes stale, and is skipped.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use crate::ranking::Ticket;

/// Runs are compacted when they have room for this many times the tickets that are live.
const WASTE_FACTOR: usize = 8;
const WASTE_ALLOWANCE: usize = 4096;

struct Run {
    best: Ticket,
    /// The other tickets, best last.
    rest: Vec<Ticket>,
    serial: u64,
}

impl Ord for Run {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        other.best.cmp(&self.best)
    }
}

impl PartialOrd for Run {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Run {
    fn eq(&self, other: &Self) -> bool {
        self.best == other.best
    }
}

impl Eq for Run {}

#[derive(Default)]
pub(super) struct Level {
    runs: BinaryHeap<Run>,
    /// How many tickets the runs' allocations have room for.
    footprint: usize,
    /// How many tickets there are, stale ones included.
    len: usize,
}

impl Level {
    /// Adds tickets that are sorted best last.
    pub(super) fn file(&mut self, mut tickets: Vec<Ticket>, serial: u64) {
        self.len += tickets.len();
        if let Some(best) = tickets.pop() {
            self.footprint += tickets.capacity();
            self.runs.push(Run {
                best,
                rest: tickets,
                serial,
            });
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn best(&self) -> Option<Ticket> {
        self.runs.peek().map(|run| run.best)
    }

    #[inline]
    pub(super) fn discard_best(&mut self) {
        let Some(mut run) = self.runs.peek_mut() else {
            return;
        };
        self.len -= 1;
        match run.rest.pop() {
            Some(next) => run.best = next,
            None => self.footprint -= PeekMut::pop(run).rest.capacity(),
        }
    }

    /// A copy of every ticket, stale ones included.
    pub(super) fn tickets(&self) -> Vec<Ticket> {
        let mut tickets = Vec::with_capacity(self.len);
        for run in &self.runs {
            tickets.extend_from_slice(&run.rest);
            tickets.push(run.best);
        }
        tickets
    }

    pub(super) fn discard_runs_before(&mut self, serial: u64) {
        self.runs.retain(|run| run.serial >= serial);
        self.len = self.runs.iter().map(|run| run.rest.len() + 1).sum();
        self.footprint = self.runs.iter().map(|run| run.rest.capacity()).sum();
    }

    /// Keeps memory in proportion to the `live` requests, however many have come and gone.
    pub(super) fn compact_if_wasteful(&mut self, live: usize, is_live: impl Fn(Ticket) -> bool) {
        if self.footprint <= live * WASTE_FACTOR + WASTE_ALLOWANCE {
            return;
        }
        for Run {
            best,
            mut rest,
            serial,
        } in std::mem::take(self).runs
        {
            rest.push(best);
            rest.retain(|&ticket| is_live(ticket));
            rest.shrink_to_fit();
            self.file(rest, serial);
        }
    }
}
