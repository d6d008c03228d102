//! Keeping a request out of the ladders until those that it waits for are done.
//!
//! A request is blocked while it has a prerequisite left, or the one before it on its IO key is
//! blocked. So on one key, all that are free come before all that are blocked.

use super::{Intake, Queue};
use crate::results::Results;
use crate::ticket::Ticket;
use crate::{Lane, Outcome, RequestId};

impl<J> Queue<J> {
    /// How many requests of `lane` are blocked.
    pub(crate) fn blocked(&self, lane: Lane) -> usize {
        self.blocked_by_lane[lane.index()]
    }

    #[inline]
    pub(crate) fn has_blocked(&self) -> bool {
        !self.waits.is_empty()
    }

    /// Blocks the new requests that have something to wait for.
    pub(super) fn file_waits(&mut self, intake: &mut Intake<J>) {
        if !intake.waits.is_empty() {
            self.unload();
            intake.unqueued.sort_unstable_by_key(|id| id.bits());
        }
        for (ticket, prerequisite) in intake.waits.drain(..) {
            let unqueued =
                (intake.unqueued).binary_search_by_key(&prerequisite.bits(), |id| id.bits());
            if let Some(outcome) = self.waits.mishap(prerequisite) {
                intake.doomed.push((ticket.id, outcome.passed_on()));
            } else if unqueued.is_ok() || self.table.get(prerequisite).is_some() {
                self.block(ticket, &mut intake.hurried);
                self.waits.add_edge(prerequisite, ticket.id);
            }
        }
        intake.unqueued.clear();
        for (ticket, key) in intake.io_keys.drain(..) {
            self.table.join_key(ticket.id, key);
            if self.has_blocked() && self.blocker_on_key(ticket.id).is_some() {
                self.block(ticket, &mut intake.hurried);
            }
        }
    }

    fn block(&mut self, ticket: Ticket, hurried: &mut Vec<RequestId>) {
        let Some(class) = self
            .table
            .class_mut(ticket.id)
            .filter(|it| !it.is_blocked())
        else {
            return;
        };
        let class = std::mem::replace(class, class.with_blocked(true));
        self.ladder(class).withdraw(class.priority());
        self.blocked_by_lane[class.lane().index()] += 1;
        self.waits.insert(ticket);
        hurried.extend(class.is_urgent().then_some(ticket.id));
    }

    /// The request before `id` on its IO key, if that one is blocked.
    pub(crate) fn blocker_on_key(&self, id: RequestId) -> Option<RequestId> {
        let previous = self.table.get(self.table.previous_on_key(id)?)?;
        previous.class.is_blocked().then_some(previous.id)
    }

    /// What `id` was told to wait for, if it is blocked. Some of these may have ended.
    pub(crate) fn prerequisites(&self, id: RequestId) -> &[RequestId] {
        self.waits.prerequisites(id)
    }

    /// The blocked requests that finish at shutdown.
    pub(crate) fn blocked_finishers(&self) -> Vec<RequestId> {
        let finishes = |&id: &RequestId| {
            (self.table.get(id)).is_some_and(|it| it.class.finishes_at_shutdown())
        };
        self.waits.ids().filter(finishes).collect()
    }

    /// Frees `next`, and then each that follows it on its IO key, until one has more to wait for.
    pub(super) fn unblock_from(&mut self, mut next: Option<RequestId>) {
        while let Some(id) = next
            && self.waits.has_counted_down(id)
            && self.blocker_on_key(id).is_none()
            && let Some((ticket, class)) = self.waits.remove(id).zip(self.table.class_mut(id))
        {
            *class = class.with_blocked(false);
            let class = *class;
            self.blocked_by_lane[class.lane().index()] -= 1;
            self.enrol(class, ticket);
            next = self.table.next_on_key(id);
        }
    }

    /// Notes that `id` is done. Returns whether any request was waiting for it.
    pub(crate) fn count_down(&mut self, id: RequestId) -> bool {
        let mut was_awaited = false;
        while let Some(dependent) = self.waits.take_dependent(id) {
            self.unblock_from(Some(dependent));
            was_awaited = true;
        }
        was_awaited
    }

    /// Notes that `id` was cancelled or failed, and ends all that wait for it, however indirectly.
    /// The main thread must not have been told of it yet.
    pub(crate) fn pass_on(&mut self, id: RequestId, outcome: Outcome, ended: &mut Results<J>) {
        if self.has_blocked() {
            let (passed_on, mut causes) = (outcome.passed_on(), Vec::new());
            let mut next = Some(id);
            while let Some(cause) = next {
                while let Some(dependent) = self.waits.take_dependent(cause)
                    && let Some(pending) = self.withdraw(dependent)
                {
                    ended.push(pending, passed_on.clone());
                    self.waits.note_mishap(dependent, passed_on.clone());
                    causes.push(dependent);
                }
                next = causes.pop();
            }
        }
        self.waits.note_mishap(id, outcome);
    }
}
