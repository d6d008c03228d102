//! Distances to viewers, as keys that sort.

use crate::RequestId;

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
        let [x, y, z] = [0, 1, 2].map(|axis| {
            larger(
                larger(self.min[axis] - point[axis], point[axis] - self.max[axis]),
                0.0,
            )
        });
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
pub(crate) fn sort_best_last(tickets: &mut [Ticket]) {
    tickets.sort_unstable_by(|a, b| b.cmp(a));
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

    #[inline]
    fn rank(&self, id: RequestId, bounds: &Bounds) -> Ticket {
        if !bounds.holds_a_point() {
            return Ticket::new(f64::INFINITY, id);
        }
        let distances = self
            .viewers
            .iter()
            .map(|viewer| bounds.squared_distance_to(viewer));
        Ticket::new(distances.reduce(f64::min).unwrap_or(0.0), id)
    }
}
