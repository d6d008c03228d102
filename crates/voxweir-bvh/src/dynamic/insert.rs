//! Adds an entry to the tree. A full node splits in two, as in an R-tree, so that a stream of
//! neighbouring boxes grows no long branch.

use super::DynamicBvh;
use crate::node::{Entry, FACES, WIDTH, areas};
use crate::simd::{LANES, SetBits, Simd, Vector, dispatch};

impl DynamicBvh {
    pub(super) fn attach(&mut self, item: Entry) {
        let mut index = dispatch!(self.tree.path, simd => self.choose_node(simd, &item));
        let mut entry = item;
        loop {
            if let Some(place) = self.vacancy(index) {
                self.put(place, &entry);
                return self.refresh_ancestors(index);
            }
            let place = self.place_of(index);
            let halves = self.split(index, entry);
            let Some(place) = place else {
                self.tree.root =
                    dispatch!(self.tree.path, simd => self.make_node(simd, &halves)).child();
                return self.bound_depth();
            };
            self.put(place, &halves[0]);
            (index, entry) = (place.node(), halves[1]);
        }
    }

    /// Descends into whichever subtree the item enlarges least, until its nearest neighbour is
    /// another item, or a subtree no larger than itself.
    #[inline(always)]
    fn choose_node<S: Simd>(&self, simd: S, item: &Entry) -> u32 {
        let own_area = item.area() as f32;
        let mut index = self.tree.root;
        loop {
            let node = self.node(index);
            let (items, subtrees) = (node.items(simd), node.subtrees(simd));
            if subtrees == 0 {
                return index;
            }
            let (mut rows, mut grown) = ([simd.splat(0.0); LANES], [simd.splat(0.0); LANES]);
            for face in FACES {
                rows[face] = node.row(simd, face);
                grown[face] = rows[face].min(simd.splat(item.0[face]));
            }
            let (before, after) = (areas(&rows).to_array(), areas(&grown).to_array());
            let (mut best, mut least) = (subtrees.trailing_zeros() as usize, f32::INFINITY);
            for slot in SetBits(items | subtrees) {
                // Among subtrees that already hold the item, the smallest wins.
                let credit = if items >> slot & 1 == 0 {
                    before[slot] * (1.0 - 1.0 / 1024.0)
                } else {
                    0.0
                };
                if after[slot] - credit < least {
                    (best, least) = (slot, after[slot] - credit);
                }
            }
            if items >> best & 1 != 0 || before[best] < own_area {
                return index;
            }
            index = node.child(best);
        }
    }

    /// Shares a full node's entries, and one more, between two entries that are to replace it.
    fn split(&mut self, index: u32, extra: Entry) -> [Entry; 2] {
        const COUNT: usize = WIDTH + 1;
        let node = self.free_node(index);
        let entries: [Entry; COUNT] = std::array::from_fn(|slot| {
            if slot < WIDTH {
                node.entry(slot)
            } else {
                extra
            }
        });

        let mut best = (f64::INFINITY, entries, COUNT / 2);
        for axis in 0..3 {
            let mut sorted = entries;
            sorted.sort_by(|first, second| first.centroid(axis).total_cmp(&second.centroid(axis)));
            let (mut lefts, mut rights) = (sorted, sorted);
            for step in 1..COUNT {
                lefts[step] = lefts[step].union(&lefts[step - 1]);
                rights[WIDTH - step] = rights[WIDTH - step].union(&rights[COUNT - step]);
            }
            // From the middle outwards, so that a tie splits evenly.
            for on_left in [4, 5, 3, 6, 2, 7] {
                let cost = lefts[on_left - 1].area() * on_left as f64
                    + rights[on_left].area() * (COUNT - on_left) as f64;
                if cost < best.0 {
                    best = (cost, sorted, on_left);
                }
            }
        }
        let (left, right) = best.1.split_at(best.2);
        [left, right].map(|half| dispatch!(self.tree.path, simd => self.make_node(simd, half)))
    }
}
