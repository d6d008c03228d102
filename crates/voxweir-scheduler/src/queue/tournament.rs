//! The best of many tickets, kept up to date without a branch that depends on them.
//!
//! A binary heap does the same job, but mispredicts about once for every ticket that is taken.

use crate::id::MAX_CAPACITY;
use crate::ticket::Ticket;

/// A node is a ticket's rank, with a place instead of its id's slot, which decides no order.
const PLACE_MASK: i128 = MAX_CAPACITY as i128 - 1;
/// Ranks after every ticket, since no distance is NaN.
const VACANT: i128 = i128::MAX & !PLACE_MASK;

/// A fixed number of places, each with a ticket or vacant.
pub(super) struct Tournament {
    /// The places fill the second half. Node `n` is the better of nodes `2n` and `2n + 1`.
    nodes: Box<[i128]>,
}

impl Tournament {
    /// All vacant. There can be from 1 to [`MAX_CAPACITY`] places.
    pub(super) fn new(places: usize) -> Self {
        assert!((1..=MAX_CAPACITY).contains(&places));
        Self {
            nodes: vec![VACANT; 2 * places].into(),
        }
    }

    pub(super) fn places(&self) -> usize {
        self.nodes.len() / 2
    }

    /// The place with the best ticket. If all are vacant, it is any of them.
    #[inline(always)]
    pub(super) fn winner(&self) -> usize {
        (self.nodes[1] & PLACE_MASK) as usize
    }

    #[inline(always)]
    pub(super) fn set(&mut self, place: usize, ticket: Option<Ticket>) {
        let mut best = ticket.map_or(VACANT, Ticket::rank) & !PLACE_MASK | place as i128;
        let mut node = self.places() + place;
        let (pairs, _) = self.nodes.as_chunks_mut::<2>();
        while node > 1 {
            let pair = &mut pairs[node / 2];
            let rival = pair[!node % 2];
            pair[node % 2] = best;
            // The compiler would turn `min` into a branch.
            let gain = rival - best;
            best += gain & gain >> 127;
            node /= 2;
        }
        self.nodes[1] = best;
    }
}
