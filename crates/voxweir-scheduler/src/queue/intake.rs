//! New requests, sorted into runs before the queue's lock is taken.

use std::num::NonZeroU64;

use super::Pending;
use super::run::Run;
use crate::class::Class;
use crate::ticket::{Entry, Sorter, Ticket};
use crate::{Outcome, RequestId};

/// A longer run would be sorted outside the core's own cache.
const LONGEST_RUN: usize = 16_384;
/// The memory of this many piles is kept for the next frame.
const SPARE_PILES: usize = 16;
const NO_PILE: u16 = u16::MAX;

/// Requests of one class, in the order of submission.
struct Pile<J> {
    class: Class,
    /// Each is `None` only once it has moved to its run.
    jobs: Vec<Option<(Ticket, J)>>,
}

impl<J> Pile<J> {
    fn sort(&mut self, sorter: &mut Sorter) -> (Class, Run<J>) {
        let jobs = &mut self.jobs[..];
        let order = sorter.order(jobs, |job| job.as_ref().expect("none has moved").0);
        let take = |entry: &Entry| jobs[entry.index()].take().expect("each moves once");
        let sorted: Vec<_> = order.iter().map(take).collect();
        self.jobs.clear();
        (self.class, Run::Loaded(self.class, sorted.into_iter()))
    }
}

pub(crate) struct Intake<J> {
    /// The first `piles_in_use` belong to a class each, and the rest are spare.
    piles: Vec<Pile<J>>,
    piles_in_use: usize,
    /// A search through `piles` would mispredict whenever classes are mixed.
    pile_by_class: Box<[u16; Class::COUNT]>,
    sorter: Sorter,
    pub(super) runs: Vec<(Class, Run<J>)>,
    /// In the order of submission.
    pub(super) io_keys: Vec<(Ticket, NonZeroU64)>,
    /// A new request, and one of its prerequisites.
    pub(crate) waits: Vec<(Ticket, RequestId)>,
    /// The requests that are neither queued nor known to have ended. Only `waits` needs them.
    pub(crate) unqueued: Vec<RequestId>,
    /// Left by filing: new requests with a prerequisite that had been cancelled or had failed, and
    /// how they are to end.
    pub(crate) doomed: Vec<(RequestId, Outcome)>,
    /// Left by filing: new requests that are urgent and blocked.
    pub(crate) hurried: Vec<RequestId>,
}

impl<J> Intake<J> {
    pub(crate) fn new() -> Self {
        Self {
            piles: Vec::new(),
            piles_in_use: 0,
            // It is too large for the stack of a thread in a loom model.
            pile_by_class: (vec![NO_PILE; Class::COUNT].try_into()).expect("the lengths agree"),
            sorter: Sorter::default(),
            runs: Vec::new(),
            io_keys: Vec::new(),
            waits: Vec::new(),
            unqueued: Vec::new(),
            doomed: Vec::new(),
            hurried: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, class: Class, ticket: Ticket, io_key: Option<NonZeroU64>, job: J) {
        if self.pile_by_class[class.index()] == NO_PILE {
            self.start_pile(class);
        }
        let pile = &mut self.piles[usize::from(self.pile_by_class[class.index()])];
        pile.jobs.push(Some((ticket, job)));
        if pile.jobs.len() == LONGEST_RUN {
            self.runs.push(pile.sort(&mut self.sorter));
        }
        if let Some(key) = io_key {
            self.io_keys.push((ticket, key));
        }
    }

    #[cold]
    fn start_pile(&mut self, class: Class) {
        match self.piles.get_mut(self.piles_in_use) {
            Some(spare) => spare.class = class,
            None => self.piles.push(Pile {
                class,
                jobs: Vec::new(),
            }),
        }
        self.pile_by_class[class.index()] = self.piles_in_use as u16;
        self.piles_in_use += 1;
    }

    /// Sorts all that has been added, ready to be [filed](super::Queue::file).
    pub(crate) fn sort(&mut self) {
        for pile in &mut self.piles[..std::mem::take(&mut self.piles_in_use)] {
            self.pile_by_class[pile.class.index()] = NO_PILE;
            if !pile.jobs.is_empty() {
                self.runs.push(pile.sort(&mut self.sorter));
            }
        }
        self.piles.truncate(SPARE_PILES);
    }

    /// Takes out the sorted requests whose lane is not among the first `lanes`.
    pub(crate) fn take_strays(&mut self, lanes: usize) -> impl Iterator<Item = Pending<J>> {
        let is_stray = move |(class, _): &mut (Class, _)| class.lane().index() >= lanes;
        self.runs.extract_if(.., is_stray).flat_map(|(_, mut run)| {
            std::iter::from_fn(move || {
                let (Ticket { id, .. }, carried) = run.pop()?;
                carried.map(|(class, job)| Pending { id, class, job })
            })
        })
    }
}
