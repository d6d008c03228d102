//! The subtrees that a near-to-far walk has put off, and which it takes next.

use super::stack::{Stack, WALK};
use crate::node::Node;
use crate::simd::LANES;

/// A subtree to come back to. Distances are not negative, so these sort as their distances do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Deferred(u64);

impl Deferred {
    #[inline(always)]
    fn new(node: &Node, distances: &[f32; LANES], slots: u32) -> Self {
        let slot = slots.trailing_zeros() as usize % LANES;
        Self(u64::from(distances[slot].to_bits()) << 32 | u64::from(node.child(slot)))
    }

    #[inline(always)]
    fn distance_bits(self) -> i32 {
        (self.0 >> 32) as i32
    }

    #[inline(always)]
    fn child(self) -> u32 {
        self.0 as u32
    }
}

/// Inserts `new` among `sorted` without a branch, and returns the farthest, which no longer fits.
#[inline(always)]
fn displace(sorted: &mut [Deferred], mut new: Deferred) -> Deferred {
    for held in sorted {
        (*held, new) = (new.min(*held), new.max(*held));
    }
    new
}

impl Stack<'_, Deferred, WALK> {
    /// The child that was put off last, of those that are still within `limit`.
    #[inline(always)]
    pub(super) fn resume(&mut self, limit: f32) -> Option<u32> {
        // Comparing integers settles the branch sooner. The sum makes zero of a negative zero.
        let limit = (limit + 0.0).to_bits().cast_signed();
        loop {
            let deferred = self.pop()?;
            if deferred.distance_bits() <= limit {
                return Some(deferred.child());
            }
        }
    }

    /// The nearest child among `slots`, of which there is one at least. The others are put off.
    #[inline(always)]
    pub(super) fn descend(
        &mut self,
        node: &Node,
        distances: &[f32; LANES],
        mut slots: u32,
        prefetch: impl Fn(u32),
    ) -> u32 {
        if slots & (slots - 1) == 0 {
            return node.child(slots.trailing_zeros() as usize % LANES);
        }
        let next = |slots: &mut u32| {
            let deferred = Deferred::new(node, distances, *slots);
            *slots &= *slots - 1;
            prefetch(deferred.child());
            deferred
        };
        // The nearest four are sorted in registers. More are rare, and seldom reached.
        let mut sorted = [next(&mut slots); 4];
        sorted[1] = displace(&mut sorted[..1], next(&mut slots));
        if slots != 0 {
            sorted[2] = displace(&mut sorted[..2], next(&mut slots));
            if slots != 0 {
                sorted[3] = displace(&mut sorted[..3], next(&mut slots));
                while slots != 0 {
                    self.push(displace(&mut sorted, next(&mut slots)));
                }
                self.push(sorted[3]);
            }
            self.push(sorted[2]);
        }
        self.push(sorted[1]);
        sorted[0].child()
    }
}
