//! The near-to-far walk that rays, swept boxes and nearest-item queries share.

use super::stack::{Room, Stack, WALK};
use crate::Bvh;
use crate::node::Node;
use crate::simd::{LANES, SetBits, Simd, Vector};

/// An item whose box a query has reached, for your own test of the shape inside.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The item's id.
    pub id: u32,
    /// The distance to its box, which is zero from inside.
    pub distance: f32,
    /// The query's limit, or the distance of the best hit so far. A hit beyond it is ignored.
    pub limit: f32,
}

/// The answer to a query.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The item's id.
    pub id: u32,
    /// The distance that your test returned for it.
    pub distance: f32,
}

pub(super) trait Metric<S: Simd> {
    /// The distance to each slot's box, never negative, and the occupied slots within `limit`.
    fn measure(&self, simd: S, node: &Node, limit: S::Vector) -> (S::Vector, u32);
}

/// A subtree to come back to. Distances are not negative, so these sort as their distances do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Deferred(u64);

impl Deferred {
    #[inline(always)]
    fn new(node: &Node, distances: &[f32; LANES], slots: u32) -> Self {
        let slot = slots.trailing_zeros() as usize % LANES;
        Self(u64::from(distances[slot].to_bits()) << 32 | u64::from(node.child(slot)))
    }

    #[inline(always)]
    fn distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline(always)]
    fn index(self) -> usize {
        self.0 as u32 as usize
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

impl Bvh {
    /// The closest hit within `limit`, the lowest id of several; or the first found, if `ANY`.
    #[inline(always)]
    pub(super) fn search<S: Simd, const ANY: bool>(
        &self,
        simd: S,
        metric: &impl Metric<S>,
        mut limit: f32,
        test: &mut impl FnMut(Candidate) -> Option<f32>,
    ) -> Option<Hit> {
        let nodes = &*self.nodes;
        let mut room = Room::<Deferred, WALK>::uninit();
        let mut stack = Stack::new(&mut room);
        // Above every id until there is a hit.
        let mut best_id = u64::MAX;
        let mut index = self.root as usize;
        'walk: loop {
            let node = &nodes[index];
            let (vector, mut slots) = metric.measure(simd, node, simd.splat(limit));
            let distances = vector.to_array();
            let items = slots & node.items(simd);
            slots ^= items;
            for slot in SetBits(items) {
                let id = node.child(slot);
                if let Some(distance) = test(Candidate {
                    id,
                    distance: distances[slot],
                    limit,
                }) && (distance < limit || distance == limit && u64::from(id) < best_id)
                {
                    (best_id, limit) = (id.into(), distance);
                    if ANY {
                        break 'walk;
                    }
                    slots &= vector.less_or_equal(simd.splat(limit));
                }
            }

            if slots == 0 {
                while let Some(deferred) = stack.pop() {
                    if deferred.distance() <= limit {
                        index = deferred.index();
                        continue 'walk;
                    }
                }
                break;
            }
            if slots & (slots - 1) == 0 {
                index = node.child(slots.trailing_zeros() as usize % LANES) as usize;
                continue;
            }
            let next = |slots: &mut u32| {
                let deferred = Deferred::new(node, &distances, *slots);
                *slots &= *slots - 1;
                simd.prefetch(nodes.as_ptr().wrapping_add(deferred.index()));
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
                        stack.push(displace(&mut sorted, next(&mut slots)));
                    }
                    stack.push(sorted[3]);
                }
                stack.push(sorted[2]);
            }
            stack.push(sorted[1]);
            index = sorted[0].index();
        }
        Some(Hit {
            id: best_id.try_into().ok()?,
            distance: limit,
        })
    }
}
