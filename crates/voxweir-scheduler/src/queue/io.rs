//! Claiming IO requests in the order of their keys, and undoing the claims that a batch did not reach.

use super::ladder::Turn;
use super::table::Place;
use super::{Claim, Queue};
use crate::{Lane, RequestId};

/// What one claim took from the queue, besides its request.
pub(super) struct Receipt {
    id: RequestId,
    place: Option<Place>,
    /// `None` if a later request on its key pulled it forward.
    turn: Option<Turn>,
    from_urgent: bool,
}

impl<J> Queue<J> {
    pub(super) fn claim_io(&mut self, urgent: bool, limit: usize, claims: &mut Vec<Claim<J>>) {
        self.io_receipts.clear();
        claims.extend(std::iter::from_fn(|| self.claim_one_io(urgent)).take(limit));
    }

    fn claim_one_io(&mut self, from_urgent: bool) -> Option<Claim<J>> {
        let ladder = &mut self.ladders[Lane::Io.index()][usize::from(from_urgent)];
        let (rung, ticket) = ladder.peek(&self.table)?;
        // An earlier request on the same key goes first, and the ticket keeps its place. There is
        // one IO thread, so the order of claims is the order of running.
        let id = self.table.first_with_key_of(ticket.id);
        let place = self.table.place(id);
        let (turn, pending) = if id == ticket.id {
            (Some(ladder.serve(rung)), self.table.remove(id)?)
        } else {
            (None, self.withdraw_from_table(id)?)
        };
        self.io_receipts.push(Receipt {
            id,
            place,
            turn,
            from_urgent,
        });
        Some(Claim {
            pending,
            distance: ticket.distance,
        })
    }

    /// Gives the last `count` claims, which are back in the table, their places and their turns.
    /// Otherwise a write that had aged into a batch of slow reads could be put back for ever.
    pub(super) fn refund_io(&mut self, count: usize) {
        let kept = self.io_receipts.len() - count;
        for receipt in self.io_receipts.drain(kept..).rev() {
            if let Some(place) = receipt.place {
                self.table.take_place(receipt.id, place);
            }
            if let Some(turn) = receipt.turn {
                self.ladders[Lane::Io.index()][usize::from(receipt.from_urgent)].refund(turn);
            }
        }
        let streak = &mut self.urgent_streaks[Lane::Io.index()];
        *streak = streak.saturating_sub(count);
    }
}
