//! Adds an entry to the tree.
//!
//! A full node makes room by moving some of its entries into a new child, which leaves the rest of
//! the tree alone. A stream of neighbouring boxes would grow one long branch that way, so a node
//! that is deep enough splits in two instead, as in an R-tree.

use super::DynamicBvh;
use crate::node::{Entry, FACES, Node, WIDTH, areas};
use crate::simd::{LANES, SetBits, Simd, Vector, dispatch};

const OVERFULL: usize = WIDTH + 1;

impl DynamicBvh {
    pub(super) fn attach(&mut self, item: Entry) {
        dispatch!(self.tree.path, simd => self.attach_with(simd, item));
        self.bound_depth();
    }

    #[inline(always)]
    fn attach_with<S: Simd>(&mut self, simd: S, mut entry: Entry) {
        let (mut index, mut depth) = self.choose_node(simd, &entry);
        // About the depth of a tree whose nodes are half full, and some to spare.
        let deep_enough = self.len().ilog2() / 2 + 6;
        loop {
            if let Some(place) = self.vacancy(index) {
                self.put(place, &entry);
                return self.refresh_ancestors(index);
            }
            let place = self.place_of(index);
            let node = self.free_node(index);
            let (mut entries, on_left) = divide(&node, entry);
            let (left, right) = entries.split_at(on_left);
            let tallest = entries
                .iter()
                .map(|entry| entry.tag().height())
                .max()
                .unwrap_or(0);
            let is_deep = depth + tallest >= deep_enough;
            let above = place.filter(|place| is_deep || self.vacancy(place.node()).is_some());
            if let Some(above) = above {
                let left = self.make_node(simd, left);
                self.put(above, &left);
                (index, depth, entry) = (above.node(), depth - 1, self.make_node(simd, right));
                continue;
            }
            let area = |half: &[Entry]| {
                half.iter()
                    .fold(Entry::EMPTY, |all, one| all.union(one))
                    .area()
            };
            let replacement = if is_deep {
                let halves = [self.make_node(simd, left), self.make_node(simd, right)];
                self.make_node(simd, &halves)
            } else if area(left) < area(right) {
                entries[on_left - 1] = self.make_node(simd, left);
                self.make_node(simd, &entries[on_left - 1..])
            } else {
                entries[on_left] = self.make_node(simd, right);
                self.make_node(simd, &entries[..=on_left])
            };
            return self.graft(place, &replacement);
        }
    }

    /// Descends into whichever subtree the item enlarges least, until its nearest neighbour is
    /// another item, or a subtree smaller than itself. Returns that node and its depth.
    #[inline(always)]
    fn choose_node<S: Simd>(&self, simd: S, item: &Entry) -> (u32, u32) {
        let own_area = item.area() as f32;
        let (mut index, mut depth) = (self.tree.root, 1);
        loop {
            let node = self.node(index);
            let (items, subtrees) = (node.items(simd), node.subtrees(simd));
            if subtrees == 0 {
                return (index, depth);
            }
            let (mut rows, mut grown) = ([simd.splat(0.0); LANES], [simd.splat(0.0); LANES]);
            for face in FACES {
                rows[face] = node.row(simd, face);
                grown[face] = rows[face].min(simd.splat(item.0[face]));
            }
            let (before, after) = (areas(&rows).to_array(), areas(&grown).to_array());
            let (mut best, mut least) = (subtrees.trailing_zeros() as usize, f32::INFINITY);
            for slot in SetBits(items | subtrees) {
                // Of several subtrees that already hold the item, the smallest wins.
                let paid_for = if items >> slot & 1 == 0 {
                    before[slot] * 0.999
                } else {
                    0.0
                };
                if after[slot] - paid_for < least {
                    (best, least) = (slot, after[slot] - paid_for);
                }
            }
            if items >> best & 1 != 0 || before[best] < own_area {
                return (index, depth);
            }
            (index, depth) = (node.child(best), depth + 1);
        }
    }
}

/// Orders a full node's entries and one more, and says how many of them to keep together on the
/// left. Each side gets at least two.
fn divide(node: &Node, extra: Entry) -> ([Entry; OVERFULL], usize) {
    let entries: [Entry; OVERFULL] = std::array::from_fn(|slot| {
        if slot < WIDTH {
            node.entry(slot)
        } else {
            extra
        }
    });
    let mut best = (f64::INFINITY, entries, OVERFULL / 2);
    for axis in 0..3 {
        // Counting what comes before each entry takes no branches, unlike a sort.
        let centroids = entries.map(|entry| entry.centroid(axis));
        let mut sorted = entries;
        for (slot, own) in centroids.iter().enumerate() {
            let earlier = centroids[..slot]
                .iter()
                .filter(|other| *other <= own)
                .count();
            let later = centroids[slot..]
                .iter()
                .filter(|other| *other < own)
                .count();
            sorted[earlier + later] = entries[slot];
        }
        let (mut lefts, mut rights) = (sorted, sorted);
        for step in 1..OVERFULL {
            lefts[step] = lefts[step].union(&lefts[step - 1]);
            rights[WIDTH - step] = rights[WIDTH - step].union(&rights[OVERFULL - step]);
        }
        // From the middle outwards, so that a tie splits evenly.
        for on_left in [4, 5, 3, 6, 2, 7] {
            let cost = lefts[on_left - 1].area() * on_left as f64
                + rights[on_left].area() * (OVERFULL - on_left) as f64;
            if cost < best.0 {
                best = (cost, sorted, on_left);
            }
        }
    }
    (best.1, best.2)
}
