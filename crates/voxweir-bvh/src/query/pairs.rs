//! Overlapping pairs, within a tree or between two.
//!
//! All the work is one kind of job: test one entry, the probe, against the slots of one node. If the
//! probe is an item, it goes on into the subtrees that it overlaps. If it is a subtree, each slot that
//! it overlaps becomes a probe into *its* node, so the two sides descend in turn. A job has no
//! branches, and a batch of jobs has no dependencies, so the processor overlaps them.

use std::hint::select_unpredictable;

use super::Flow;
use super::region::overlapping_slots;
use super::stack::{Room, Stack, WALK};
use crate::Bvh;
use crate::node::{CHILD, Node, WIDTH, places_of};
use crate::simd::{Simd, Vector, dispatch};

const BATCH: usize = 32;
/// With more jobs waiting than this, they are taken one at a time, which bounds the stack.
const CROWDED: usize = 1024;
const MAX_JOBS: usize = CROWDED + BATCH * WIDTH + 2 * WALK;
const MAX_FOUND: usize = (BATCH + 1) * WIDTH;

/// Set in a probe that is in the second tree. Below it are the probe's node and slot.
const SECOND: u32 = 1 << 31;

/// A list of pairs of words, as two stacks, so that a vector can be pushed on each.
struct Pairs<'a, const CAPACITY: usize>([Stack<'a, u32, CAPACITY>; 2]);

impl<'a, const CAPACITY: usize> Pairs<'a, CAPACITY> {
    #[inline(always)]
    fn new([first, second]: &'a mut [Room<u32, CAPACITY>; 2]) -> Self {
        Self([Stack::new(first), Stack::new(second)])
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.0[0].len()
    }

    /// Pairs `fixed` with each chosen lane of `varying`. It comes first if `fixed_is_first`.
    #[inline(always)]
    fn push<V: Vector>(&mut self, fixed: V, varying: V, lanes: u32, fixed_is_first: bool) {
        let varying = varying.compress(lanes);
        let count = (lanes as u8).count_ones();
        let first = select_unpredictable(fixed_is_first, fixed, varying);
        let second = select_unpredictable(fixed_is_first, varying, fixed);
        self.0[0].push_first(bytemuck::must_cast(first.to_array()), count);
        self.0[1].push_first(bytemuck::must_cast(second.to_array()), count);
    }

    #[inline(always)]
    fn iter_from(&mut self, start: usize) -> impl Iterator<Item = (u32, u32)> {
        let [first, second] = &mut self.0;
        let (first, second) = (
            &first.as_mut_slice()[start..],
            &second.as_mut_slice()[start..],
        );
        first.iter().copied().zip(second.iter().copied())
    }

    #[inline(always)]
    fn truncate(&mut self, len: usize) {
        self.0[0].truncate(len);
        self.0[1].truncate(len);
    }
}

struct PairSearch<'a, S, const TWO_TREES: bool> {
    simd: S,
    trees: [&'a [Node]; 2],
    /// Probes, and the nodes to test them against.
    jobs: Pairs<'a, MAX_JOBS>,
    found: Pairs<'a, MAX_FOUND>,
}

impl<S: Simd, const TWO_TREES: bool> PairSearch<'_, S, TWO_TREES> {
    /// Tests a probe against the given slots of a node.
    #[inline(always)]
    fn test(&mut self, probe: u32, target: u32, slots: u32) {
        let simd = self.simd;
        let in_first = !TWO_TREES || probe & SECOND == 0;
        let own_tree = self.trees[usize::from(!in_first)];
        let entry = own_tree[(probe & !SECOND) as usize / WIDTH].entry(probe as usize % WIDTH);
        let node = &self.trees[usize::from(TWO_TREES && in_first)][target as usize];
        let hits = overlapping_slots(simd, node, &entry.0) & slots;

        let is_item = entry.tag().is_item();
        let pairs = hits & node.items(simd) & select_unpredictable(is_item, !0, 0);
        let (own_child, children) = (simd.splat(entry.0[CHILD]), node.row(simd, CHILD));
        self.found.push(own_child, children, pairs, in_first);

        let side = if TWO_TREES { !probe & SECOND } else { 0 };
        let probes = places_of(simd, target).with_bits(!0, side);
        let fixed = select_unpredictable(is_item, probe, entry.child());
        let varying = select_unpredictable(is_item, children, probes);
        self.jobs.push(
            simd.splat(f32::from_bits(fixed)),
            varying,
            hits ^ pairs,
            is_item,
        );
    }

    /// Works until at most `leftover` jobs remain. Returns whether `visit` stopped it.
    #[inline(always)]
    fn drain<F: Flow>(&mut self, leftover: usize, visit: &mut impl FnMut(u32, u32) -> F) -> bool {
        let mut batch = [(0, 0); BATCH];
        loop {
            for (first, second) in self.found.iter_from(0) {
                if visit(first, second).stops() {
                    return true;
                }
            }
            self.found.truncate(0);
            let waiting = self.jobs.len();
            if waiting <= leftover {
                return false;
            }
            let count = if waiting > CROWDED {
                1
            } else {
                waiting.min(BATCH)
            };
            for (place, job) in batch.iter_mut().zip(self.jobs.iter_from(waiting - count)) {
                *place = job;
            }
            self.jobs.truncate(waiting - count);
            for &(probe, target) in &batch[..count] {
                self.test(probe, target, !0);
            }
        }
    }
}

impl Bvh {
    /// Visits every two items whose boxes overlap or touch, once, with the lower id first.
    pub fn overlapping_pairs<F: Flow>(&self, mut visit: impl FnMut(u32, u32) -> F) {
        let mut visit = |first: u32, second: u32| visit(first.min(second), first.max(second));
        dispatch!(self.path, simd => self.find_pairs::<_, _, false>(simd, self, &mut visit));
    }

    /// Visits every item of this tree and item of `other` whose boxes overlap or touch, in that order.
    pub fn overlapping_pairs_with<F: Flow>(
        &self,
        other: &Self,
        mut visit: impl FnMut(u32, u32) -> F,
    ) {
        dispatch!(self.path, simd => self.find_pairs::<_, _, true>(simd, other, &mut visit));
    }

    #[inline(always)]
    fn find_pairs<S: Simd, F: Flow, const TWO_TREES: bool>(
        &self,
        simd: S,
        other: &Self,
        visit: &mut impl FnMut(u32, u32) -> F,
    ) {
        let (mut job_room, mut found_room) = ([Room::uninit(); 2], [Room::uninit(); 2]);
        let mut search = PairSearch::<S, TWO_TREES> {
            simd,
            trees: [&self.nodes, &other.nodes],
            jobs: Pairs::new(&mut job_room),
            found: Pairs::new(&mut found_room),
        };
        // An empty slot overlaps nothing, so it does no harm as a probe, and a free node has no others.
        if TWO_TREES {
            for slot in 0..WIDTH as u32 {
                search.test(self.root * WIDTH as u32 + slot, other.root, !0);
            }
        } else {
            // Two items meet in the one node that has them in different slots.
            for index in 0..self.nodes.len() as u32 {
                for slot in 0..WIDTH as u32 - 1 {
                    search.test(index * WIDTH as u32 + slot, index, !1 << slot);
                }
                if search.drain(BATCH - 1, visit) {
                    return;
                }
            }
        }
        search.drain(0, visit);
    }
}
