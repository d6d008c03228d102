//! Distances to viewers, as keys that sort.

use crate::queue::Surveys;
use crate::ticket::{Sorter, Ticket};
use crate::{Gaze, RequestId};

pub(crate) type Viewer = ([f64; 3], Gaze);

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

/// The process thread's knowledge of where things are. No other thread sees it.
pub(crate) struct Ranking {
    /// The viewers that every pending ticket was, or is about to be, ranked by. All are finite.
    viewers: Vec<Viewer>,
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
    pub(crate) fn move_viewers(&mut self, viewers: &mut Vec<Viewer>) -> bool {
        viewers.retain(|(eye, _)| eye.iter().all(|coordinate| coordinate.is_finite()));
        let has_moved = |(&(old, old_gaze), (new, gaze)): (&Viewer, &Viewer)| {
            let squared_distance = Bounds { min: old, max: old }.squared_distance_to(new);
            squared_distance.sqrt() > self.rerank_distance || !gaze.is_close_to(&old_gaze)
        };
        let changed = viewers.len() != self.viewers.len()
            || self.viewers.iter().zip(&*viewers).any(has_moved);
        if changed {
            self.viewers.clone_from(viewers);
        }
        changed
    }

    /// Records where a new request is, and ranks it.
    #[inline(always)]
    pub(crate) fn place(&mut self, id: RequestId, bounds: &Bounds) -> Ticket {
        if id.slot() >= self.bounds_by_slot.len() {
            self.make_room_for(id);
        }
        self.bounds_by_slot[id.slot()] = *bounds;
        self.rank(id, bounds)
    }

    #[cold]
    fn make_room_for(&mut self, id: RequestId) {
        let slots = (id.slot() + 1).next_multiple_of(64);
        self.bounds_by_slot.resize(slots, Bounds::EVERYWHERE);
    }

    /// Ranks a request that was placed earlier.
    #[inline]
    pub(crate) fn ticket(&self, id: RequestId) -> Ticket {
        self.rank(id, &self.bounds_by_slot[id.slot()])
    }

    /// Ranks and sorts surveyed tickets afresh. A stale one may get another request's position, which is harmless.
    pub(crate) fn rerank(&self, mut surveys: Surveys) -> Surveys {
        let mut sorter = Sorter::default();
        for survey in surveys.iter_mut().flatten().flatten() {
            for ticket in &mut survey.tickets {
                *ticket = self.ticket(ticket.id);
            }
            let order = sorter.order(&survey.tickets, |&it| it).iter();
            let sorted = order.map(|it| survey.tickets[it.index()]).collect();
            survey.tickets = sorted;
        }
        surveys
    }

    #[inline(always)]
    fn rank(&self, id: RequestId, bounds: &Bounds) -> Ticket {
        if !bounds.holds_a_point() {
            return Ticket::new(f64::INFINITY, id);
        }
        let distances = self.viewers.iter().map(|(eye, gaze)| {
            bounds.squared_distance_to(eye) * gaze.weight(*eye, bounds.min, bounds.max)
        });
        Ticket::new(
            distances
                .reduce(|a, b| if a < b { a } else { b })
                .unwrap_or(0.0),
            id,
        )
    }
}
