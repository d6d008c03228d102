//! Mends a worn tree a piece at a time.
//!
//! A piece is a treelet: a node, and its descendants down to a frontier of items and subtrees. The
//! builder makes a new treelet over that frontier. Changed items are marked as worn, and so is every
//! subtree above one, so that work follows what changed.

use std::collections::BinaryHeap;

use super::DynamicBvh;
use crate::build::{Planner, assemble};
use crate::node::{Entry, WIDTH};
use crate::simd::{Portable, SetBits, dispatch};
use crate::{MAX_DEPTH, Serial};

/// The least budget that achieves anything.
const MIN_TREELET: usize = 64;
/// Larger treelets would leave the cache.
const MAX_TREELET: usize = 8192;
const ANCESTOR_PERIOD: u32 = 4;

#[derive(Default)]
struct Treelet {
    planner: Planner,
    /// The nodes to be replaced.
    opened: Vec<u32>,
    frontier: Vec<Entry>,
    /// The frontier, with positions in it for ids: items' ids and nodes' indices can coincide.
    numbered: Vec<Entry>,
    spare: Vec<Entry>,
}

impl DynamicBvh {
    /// Rebuilds worn parts of the tree, and returns how much of `budget` that took: none, once
    /// nothing is worn.
    ///
    /// The budget counts the boxes that are sorted into new nodes, so it is proportional to time, but
    /// gives the same tree on any machine. A budget of [`len`](crate::Bvh::len) costs about as much
    /// as a build, and one below 64 is taken as 64. Four times the number of boxes inserted and
    /// removed since the last call, or a quarter of the boxes that drift, keeps the tree close to a
    /// fresh one.
    pub fn refine(&mut self, budget: usize) -> usize {
        let budget = budget.max(MIN_TREELET);
        if !self.is_worn() {
            return 0;
        }
        if self.len() <= budget && self.len() > MAX_TREELET {
            self.rebuild(&Serial);
            return self.len();
        }
        let (mut treelet, mut path, mut spent) = (Treelet::default(), Vec::new(), 0);
        // What is left of a budget may be too little to do any good.
        while self.is_worn() && budget - spent >= MIN_TREELET.max(budget.min(MAX_TREELET) / 4) {
            let size = MAX_TREELET.min(budget - spent);
            self.refinements = self.refinements.wrapping_add(1);
            let mut index = self.find_worn_subtree(size, &mut path);
            // Subtrees are rebuilt whole, and now and then an ancestor trades pieces between them.
            if self.refinements.is_multiple_of(ANCESTOR_PERIOD) && !path.is_empty() {
                index = path[(self.refinements / ANCESTOR_PERIOD) as usize % path.len()];
            }
            spent += self.rebuild_treelet(index, size, &mut treelet);
        }
        self.bound_depth();
        spent
    }

    fn is_worn(&self) -> bool {
        self.len() > 1 && self.tree.root_entry().tag().is_worn()
    }

    /// A worn subtree of at most `size` items, or a larger one of which only its own items are worn.
    /// `ancestors` gets the nodes above it. Successive calls spread evenly over the worn subtrees.
    fn find_worn_subtree(&self, size: usize, ancestors: &mut Vec<u32>) -> u32 {
        const GOLDEN_RATIO: u32 = 0x9e37_79b9;
        let mut position = f64::from(self.refinements.wrapping_mul(GOLDEN_RATIO)) / 4_294_967_296.0;
        let mut subtree = self.tree.root_entry();
        ancestors.clear();
        while subtree.tag().weight() as usize > size {
            let node = self.node(subtree.child());
            let worn = || {
                node.entries()
                    .filter(|entry| entry.tag().is_worn() && !entry.tag().is_item())
            };
            let weight = |entry: Entry| f64::from(entry.tag().weight());
            let (mut target, mut chosen) = (position * worn().map(weight).sum::<f64>(), None);
            for entry in worn() {
                (chosen, position) = (Some(entry), target / weight(entry));
                target -= weight(entry);
                if target < 0.0 {
                    break;
                }
            }
            let Some(entry) = chosen else { break };
            ancestors.push(subtree.child());
            subtree = entry;
        }
        subtree.child()
    }

    /// Returns the size of the frontier, which is at most `size`.
    fn rebuild_treelet(&mut self, index: u32, size: usize, treelet: &mut Treelet) -> usize {
        let old_area = self.open_treelet(index, size, treelet);
        let Treelet {
            planner,
            opened,
            frontier,
            numbered,
            spare,
        } = treelet;
        numbered.clear();
        numbered.extend(
            (0..)
                .zip(&*frontier)
                .map(|(number, entry)| entry.labelled(number, entry.tag())),
        );
        spare.resize(numbered.len(), Entry::EMPTY);
        let plan = planner.plan(self.tree.path, numbered, spare);

        // Over items alone this is what a build would make. Over subtrees it may be a step back.
        let only_items = frontier.iter().all(|entry| entry.tag().is_item());
        if !only_items && plan.wide_area >= old_area {
            self.forget_wear(index);
            return frontier.len();
        }
        for entry in numbered.iter_mut() {
            let original = frontier[entry.child() as usize];
            *entry = original.with_wear(original.tag().is_worn() && !original.tag().is_item());
        }
        let place = self.place_of(index);
        // The new nodes take the old ones' indices in order, which keeps a subtree together.
        opened.sort_unstable_by(|first, second| second.cmp(first));
        for &index in opened.iter() {
            self.free_node(index);
        }
        let root = dispatch!(self.tree.path, simd => {
            assemble(&plan.shapes, numbered, #[inline(always)] |_, children| self.make_node(simd, children))
        });
        self.graft(place, &root);
        frontier.len()
    }

    /// Opens nodes from the largest down, and returns their total area. A misplaced item swells its
    /// ancestors, so this tends to reach it.
    fn open_treelet(&self, index: u32, size: usize, treelet: &mut Treelet) -> f64 {
        let Treelet {
            opened, frontier, ..
        } = treelet;
        opened.clear();
        frontier.clear();
        let root = self.node(index).summary(index);
        if root.tag().weight() as usize <= size {
            opened.push(index);
            let mut next = 0;
            while let Some(&index) = opened.get(next) {
                next += 1;
                let node = self.node(index);
                frontier.extend(SetBits(node.items(Portable)).map(|slot| node.entry(slot)));
                opened.extend(SetBits(node.subtrees(Portable)).map(|slot| node.child(slot)));
            }
            return f64::INFINITY;
        }
        let key = |entry: &Entry| {
            u64::from((entry.area() as f32).abs().to_bits()) << 32 | u64::from(entry.child())
        };
        let (mut closed, mut area) = (BinaryHeap::from([key(&root)]), 0.0);
        while frontier.len() + closed.len() + WIDTH - 1 <= size
            && let Some(largest) = closed.pop()
        {
            area += f64::from(f32::from_bits((largest >> 32) as u32));
            opened.push(largest as u32);
            for entry in self.node(largest as u32).entries() {
                if entry.tag().is_item() {
                    frontier.push(entry)
                } else {
                    closed.push(key(&entry))
                }
            }
        }
        // A heap's order is the standard library's to change, so none of it may reach the tree.
        let mut closed = closed.into_vec();
        closed.sort_unstable();
        frontier.extend(
            closed
                .into_iter()
                .map(|key| self.entry(self.parents[key as u32 as usize])),
        );
        area
    }

    /// Takes a node's own items as being where they belong.
    fn forget_wear(&mut self, index: u32) {
        let node = &mut self.tree.nodes[index as usize];
        for slot in SetBits(node.items(Portable)) {
            node.set_entry(slot, &node.entry(slot).with_wear(false));
        }
        self.refresh_ancestors(index);
    }

    /// Queries rely on the depth. Only contrived changes get near it, so the cure can be blunt.
    pub(super) fn bound_depth(&mut self) {
        if self.depth() > MAX_DEPTH {
            self.rebuild(&Serial);
        }
    }
}
