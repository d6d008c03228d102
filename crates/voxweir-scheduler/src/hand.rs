//! The requests that one runner holds, from their claim to their publication.

use crate::engine::Shared;
use crate::queue::{Claim, Pending};
use crate::results::Results;
use crate::seat::Seat;
use crate::{Outcome, RequestId};

pub(crate) struct Hand<J> {
    pub(crate) seat: Seat,
    /// Those that have not started.
    pub(crate) batch: Vec<Claim<J>>,
    /// Whether the batch came from its lane's urgent requests.
    pub(crate) is_urgent: bool,
    pub(crate) ended: Results<J>,
    /// Those that were cancelled or failed, until the queue has been told.
    mishaps: Vec<(RequestId, Outcome)>,
}

impl<J> Hand<J> {
    pub(crate) fn new(seat: Seat) -> Self {
        Self {
            seat,
            batch: Vec::new(),
            is_urgent: false,
            ended: Results::default(),
            mishaps: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn end(&mut self, pending: Pending<J>, outcome: Outcome) {
        if !matches!(outcome, Outcome::Done) {
            self.mishaps.push((pending.id, outcome.clone()));
        }
        self.ended.push(pending, outcome);
    }

    /// Hands what has ended to the main thread.
    ///
    /// The queue learns of a mishap first, while the request still has its slot. It learns of a job
    /// that is done afterwards, so that the jobs which waited for that one come back behind it.
    pub(crate) fn publish<B>(&mut self, shared: &Shared<J, B>) {
        if !self.mishaps.is_empty() {
            let mut dispatch = shared.dispatch.lock();
            for (id, outcome) in self.mishaps.drain(..) {
                dispatch.queue().pass_on(id, outcome, &mut self.ended);
            }
            dispatch.unlock();
        }
        shared.mailbox.publish(&mut self.ended);
    }
}
