//! Which requests wait for which, and how those that were not done ended.
//!
//! A request can wait only for earlier ones, so there is never a cycle.

use std::collections::{BTreeMap, BTreeSet};

use crate::ticket::{Distance, Ticket};
use crate::{Outcome, RequestId};

/// A request that is in the table, and in no ladder.
struct Blocked {
    /// For the ticket that it will get.
    distance: Distance,
    /// Those that had not ended when it was filed.
    prerequisites: Vec<RequestId>,
    /// How many of them are still to end. At zero, only its IO key can hold it.
    countdown: usize,
}

/// Ids are kept as their bits, which sort in the order of submission.
#[derive(Default)]
pub(super) struct Waits {
    blocked: BTreeMap<u64, Blocked>,
    /// A prerequisite that has not ended, and a request that waits for it.
    edges: BTreeSet<(u64, u64)>,
    /// By slot: the last request that was cancelled or failed. It is noted before the main thread
    /// can pop it, so it stays here for as long as a new request can name it.
    mishaps: Vec<Option<(RequestId, Outcome)>>,
}

impl Waits {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.blocked.is_empty()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = RequestId> {
        self.blocked.keys().copied().map(RequestId::from_bits)
    }

    pub(super) fn insert(&mut self, Ticket { distance, id }: Ticket) {
        let blocked = Blocked {
            distance,
            prerequisites: Vec::new(),
            countdown: 0,
        };
        self.blocked.insert(id.bits(), blocked);
    }

    /// Forgets a request and all that it waits for, and returns its ticket.
    pub(super) fn remove(&mut self, id: RequestId) -> Option<Ticket> {
        let blocked = self.blocked.remove(&id.bits())?;
        if blocked.countdown > 0 {
            for prerequisite in blocked.prerequisites {
                self.edges.remove(&(prerequisite.bits(), id.bits()));
            }
        }
        let distance = blocked.distance;
        Some(Ticket { distance, id })
    }

    pub(super) fn add_edge(&mut self, prerequisite: RequestId, dependent: RequestId) {
        if let Some(blocked) = self.blocked.get_mut(&dependent.bits())
            && self.edges.insert((prerequisite.bits(), dependent.bits()))
        {
            blocked.prerequisites.push(prerequisite);
            blocked.countdown += 1;
        }
    }

    /// Removes one edge from `prerequisite`, and returns the request that it led to.
    pub(super) fn take_dependent(&mut self, prerequisite: RequestId) -> Option<RequestId> {
        let bits = prerequisite.bits();
        let &(_, dependent) = self.edges.range((bits, 0)..=(bits, u64::MAX)).next()?;
        self.edges.remove(&(bits, dependent));
        self.blocked.get_mut(&dependent)?.countdown -= 1;
        Some(RequestId::from_bits(dependent))
    }

    /// Whether `id` is blocked, and has no prerequisite left.
    pub(super) fn has_counted_down(&self, id: RequestId) -> bool {
        (self.blocked.get(&id.bits())).is_some_and(|blocked| blocked.countdown == 0)
    }

    /// Some of these may have ended.
    pub(super) fn prerequisites(&self, id: RequestId) -> &[RequestId] {
        (self.blocked.get(&id.bits())).map_or(&[], |blocked| &blocked.prerequisites)
    }

    pub(super) fn rerank(&mut self, rank: impl Fn(RequestId) -> Ticket) {
        for (&bits, blocked) in &mut self.blocked {
            blocked.distance = rank(RequestId::from_bits(bits)).distance;
        }
    }

    pub(super) fn note_mishap(&mut self, id: RequestId, outcome: Outcome) {
        if id.slot() >= self.mishaps.len() {
            self.mishaps.resize(id.slot() + 1, None);
        }
        self.mishaps[id.slot()] = Some((id, outcome));
    }

    pub(super) fn mishap(&self, id: RequestId) -> Option<&Outcome> {
        let (latest, outcome) = self.mishaps.get(id.slot())?.as_ref()?;
        (*latest == id).then_some(outcome)
    }
}
