//! Sorted tickets, and the jobs that travel with them.
//!
//! A new job lies beside its ticket, so that workers read jobs in the order of memory. It moves to
//! the table, once, when something must find it by id: an amendment, a wait, a re-ranking or a key.

use std::vec;

use super::table::{Pending, Table};
use crate::class::Class;
use crate::ticket::Ticket;

/// Tickets, best first.
pub(super) enum Run<J> {
    /// With their jobs, which are all of this class and all still wanted.
    Loaded(Class, vec::IntoIter<(Ticket, J)>),
    /// Their jobs are in the table, or have left.
    Bare(vec::IntoIter<Ticket>),
}

impl<J> Run<J> {
    pub(super) fn bare(tickets: Vec<Ticket>) -> Self {
        Self::Bare(tickets.into_iter())
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Loaded(_, jobs) => jobs.len(),
            Self::Bare(tickets) => tickets.len(),
        }
    }

    #[inline(always)]
    pub(super) fn best(&self) -> Option<Ticket> {
        match self {
            Self::Loaded(_, jobs) => jobs.as_slice().first().map(|&(ticket, _)| ticket),
            Self::Bare(tickets) => tickets.as_slice().first().copied(),
        }
    }

    /// Removes the best ticket, with its request if that is here.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<(Ticket, Option<(Class, J)>)> {
        match self {
            Self::Loaded(class, jobs) => {
                let (ticket, job) = jobs.next()?;
                Some((ticket, Some((*class, job))))
            }
            Self::Bare(tickets) => Some((tickets.next()?, None)),
        }
    }

    /// Moves any jobs to `table`, and returns the tickets.
    pub(super) fn unload(&mut self, table: &mut Table<J>) -> &[Ticket] {
        match self {
            Self::Bare(tickets) => tickets.as_slice(),
            Self::Loaded(class, jobs) => {
                let unload = |(ticket, job): (Ticket, J)| {
                    let (id, class) = (ticket.id, *class);
                    table.insert(Pending { id, class, job });
                    ticket
                };
                *self = Self::bare(jobs.map(unload).collect());
                self.unload(table)
            }
        }
    }
}
