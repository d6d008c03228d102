//! The near-to-far walk that rays, swept boxes and nearest-item queries share.

use super::deferred::Deferred;
use super::stack::{Room, Stack, WALK};
use crate::Bvh;
use crate::node::Node;
use crate::simd::{SetBits, Simd, Vector};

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

            let prefetch = |index| simd.prefetch(nodes.as_ptr().wrapping_add(index as usize));
            let next = match slots {
                0 => stack.resume(limit),
                _ => Some(stack.descend(node, &distances, slots, prefetch)),
            };
            match next {
                Some(next) => index = next as usize,
                None => break,
            }
        }
        Some(Hit {
            id: best_id.try_into().ok()?,
            distance: limit,
        })
    }
}
