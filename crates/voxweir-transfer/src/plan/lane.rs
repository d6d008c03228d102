//! A lane's share of the staging buffer, and of each frame.

use voxweir_ring::{Region, Ring};

use crate::Busy;

#[derive(Debug)]
pub(crate) struct LaneSpace {
    pub(crate) ring: Ring,
    /// Where the ring starts in the staging buffer.
    base: u64,
    max_bytes_per_frame: usize,
    /// What is left of this frame's budget.
    pub(crate) budget: usize,
    /// A split upload found no room for its smallest piece. Newcomers stay out until it does, or
    /// they could keep the ring from ever draining.
    pub(crate) is_draining: bool,
}

impl LaneSpace {
    pub(crate) fn new(ring: Ring, base: usize, max_bytes_per_frame: usize) -> Self {
        Self {
            ring,
            base: base as u64,
            max_bytes_per_frame,
            budget: max_bytes_per_frame,
            is_draining: false,
        }
    }

    pub(crate) fn begin_frame(&mut self, last_batch_read: u64) {
        self.ring.reclaim(last_batch_read);
        self.budget = self.max_bytes_per_frame;
    }

    /// The most that can be staged in one piece, given an empty ring and a fresh budget.
    #[inline]
    pub(crate) fn largest_piece(&self) -> usize {
        self.max_bytes_per_frame.min(self.ring.capacity())
    }

    #[inline]
    pub(crate) fn check_budget(&self, len: usize) -> Result<(), Busy> {
        (len <= self.budget).then_some(()).ok_or(Busy::Budget)
    }

    #[inline]
    pub(crate) fn check_not_draining(&self) -> Result<(), Busy> {
        (!self.is_draining).then_some(()).ok_or(Busy::Ring)
    }

    /// Charges a region to the budget, and returns its offset in the staging buffer.
    #[inline]
    pub(crate) fn charge(&mut self, region: Region) -> u64 {
        self.budget -= region.len();
        self.base + region.offset() as u64
    }
}
