//! Distances to viewers, as keys that sort.

use crate::RequestId;
use crate::queue::Surveys;
use crate::request::Class;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) min: [f64; 3],
    pub(crate) max: [f64; 3],
}

impl Bounds {
    pub(crate) const EVERYWHERE: Self = Self {
        min: [f64::NEG_INFINITY; 3],
        max: [f64::INFINITY; 3],
    };

    #[inline]
    fn holds_a_point(&self) -> bool {
        (0..3).all(|axis| self.min[axis] <= self.max[axis])
    }

    #[inline]
    fn squared_distance_to(&self, point: &[f64; 3]) -> f64 {
        // Unlike `f64::max`, this is one instruction. No NaN gets this far.
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let gap = |axis: usize| {
            larger(
                larger(self.min[axis] - point[axis], point[axis] - self.max[axis]),
                0.0,
            )
        };
        let (x, y, z) = (gap(0), gap(1), gap(2));
        x * x + y * y + z * z
    }
}

/// A request's place within its priority: by distance, then by when it was submitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(u128);

impl Ticket {
    #[inline]
    fn new(squared_distance: f64, id: RequestId) -> Self {
        // The bits of floats that are not negative sort as the floats do.
        Self(u128::from(squared_distance.to_bits()) << 64 | u128::from(id.bits()))
    }

    #[inline]
    pub(crate) fn id(self) -> RequestId {
        RequestId::from_bits(self.0 as u64)
    }
}

/// Puts the best ticket last, where it is cheapest to take.
fn sort_best_last(tickets: &mut Vec<Ticket>) {
    // Words sort more than twice as fast as tickets. Each holds the top of a distance above an
    // index, and the tickets that this cannot tell apart are sorted in full afterwards.
    let index_mask = tickets.len().next_power_of_two() as u64 - 1;
    let coarse = |ticket: &Ticket| (ticket.0 >> 64) as u64 & !index_mask;
    let mut words: Vec<u64> = tickets
        .iter()
        .zip(0..)
        .map(|(it, index)| coarse(it) | index)
        .collect();
    words.sort_unstable();
    *tickets = words
        .iter()
        .rev()
        .map(|word| tickets[(word & index_mask) as usize])
        .collect();
    for ties in tickets.chunk_by_mut(|a, b| coarse(a) == coarse(b)) {
        ties.sort_unstable_by(|a, b| b.cmp(a));
    }
}

/// Tickets grouped by the queue that they are for, each group sorted best last.
pub(crate) struct SortedRuns(Vec<(Class, Vec<Ticket>)>);

impl SortedRuns {
    #[inline]
    pub(crate) fn new(tickets: impl Iterator<Item = (Class, Ticket)>) -> Self {
        let mut runs: Vec<(Class, Vec<Ticket>)> = Vec::new();
        // A search through `runs` would mispredict whenever classes are mixed.
        let mut run_by_class = [u16::MAX; Class::COUNT];
        for (class, ticket) in tickets {
            let run = &mut run_by_class[class.index()];
            if *run == u16::MAX {
                *run = runs.len() as u16;
                runs.push((class, Vec::new()));
            }
            runs[usize::from(*run)].1.push(ticket);
        }
        runs.iter_mut().for_each(|(_, run)| sort_best_last(run));
        Self(runs)
    }
}

impl IntoIterator for SortedRuns {
    type Item = (Class, Vec<Ticket>);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

/// The process thread's knowledge of where things are. No other thread sees it.
pub(crate) struct Ranking {
    /// The positions that every pending ticket was, or is about to be, ranked by. All are finite.
    viewers: Vec<[f64; 3]>,
    bounds_by_slot: Vec<Bounds>,
    rerank_distance: f64,
}

impl Ranking {
    pub(crate) fn new(rerank_distance: f64) -> Self {
        Self {
            viewers: Vec::new(),
            bounds_by_slot: Vec::new(),
            rerank_distance,
        }
    }

    /// Adopts `viewers` if they differ enough, and returns whether they did.
    pub(crate) fn move_viewers(&mut self, viewers: &mut Vec<[f64; 3]>) -> bool {
        viewers.retain(|viewer| viewer.iter().all(|coordinate| coordinate.is_finite()));
        let has_moved = |(&old, new)| {
            Bounds { min: old, max: old }
                .squared_distance_to(new)
                .sqrt()
                > self.rerank_distance
        };
        let changed = viewers.len() != self.viewers.len()
            || self.viewers.iter().zip(&*viewers).any(has_moved);
        if changed {
            self.viewers.clone_from(viewers);
        }
        changed
    }

    /// Records where a new request is, and ranks it.
    #[inline]
    pub(crate) fn place(&mut self, id: RequestId, bounds: &Bounds) -> Ticket {
        if id.slot() >= self.bounds_by_slot.len() {
            self.bounds_by_slot
                .resize(id.slot() + 1, Bounds::EVERYWHERE);
        }
        self.bounds_by_slot[id.slot()] = *bounds;
        self.rank(id, bounds)
    }

    /// Ranks a request that was placed earlier.
    #[inline]
    pub(crate) fn ticket(&self, id: RequestId) -> Ticket {
        self.rank(id, &self.bounds_by_slot[id.slot()])
    }

    /// Ranks and sorts surveyed tickets afresh. A stale one may get another request's position, which is harmless.
    pub(crate) fn rerank(&self, mut surveys: Surveys) -> Surveys {
        for survey in surveys.iter_mut().flatten().flatten() {
            for ticket in &mut survey.tickets {
                *ticket = self.ticket(ticket.id());
            }
            sort_best_last(&mut survey.tickets);
        }
        surveys
    }

    #[inline]
    fn rank(&self, id: RequestId, bounds: &Bounds) -> Ticket {
        if !bounds.holds_a_point() {
            return Ticket::new(f64::INFINITY, id);
        }
        let distances = self
            .viewers
            .iter()
            .map(|viewer| bounds.squared_distance_to(viewer));
        Ticket::new(
            distances
                .reduce(|a, b| if a < b { a } else { b })
                .unwrap_or(0.0),
            id,
        )
    }
}
