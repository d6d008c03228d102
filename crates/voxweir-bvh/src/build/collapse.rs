//! Turns a binary tree into the wide tree whose nodes have the least total area.
//!
//! This is the dynamic programme of Ylitie, Karras and Laine (2017). As each binary node is made, it
//! works out the least cost of fitting its subtree into one to eight slots of a wide node.

use super::Shape;
use crate::node::WIDTH;
use crate::simd::{LANES, Simd, Vector};

/// Areas are capped at this, so that no sum of them overflows.
pub(super) const MAX_AREA: f32 = 1e29;
/// Nodes of no area still cost this, so that the fewest of them win.
const MIN_AREA: f32 = 1e-30;

/// The low bits of a cost say how it is reached: with one more than this many slots for the left
/// child, or, if all are set, with a wide node of the subtree's own.
const CHOICE: u32 = 7;

/// For each share of the left child: which of the right child's costs each lane adds to it, and a
/// floor that rules out the lanes with no slot left over.
const SHARES: [([u32; LANES], [f32; LANES]); WIDTH - 1] = {
    let mut shares = [([0; LANES], [f32::MAX; LANES]); WIDTH - 1];
    let mut cell = 0;
    while cell < (WIDTH - 1) * LANES {
        let (share, lane) = (cell / LANES, cell % LANES);
        if lane > share {
            shares[share].0[lane] = (lane - share - 1) as u32;
            shares[share].1[lane] = 0.0;
        }
        cell += 1;
    }
    shares
};

#[derive(Clone, Copy)]
pub(super) struct Subtree(u32);

impl Subtree {
    /// Leaves are all alike: their order says which entry each is.
    pub(super) const LEAF: Self = Self(0);
}

#[derive(Clone, Copy)]
struct BinaryNode {
    /// Lane `i` is the least area of the wide nodes below, given `i + 1` slots.
    costs: [f32; LANES],
    children: [Subtree; 2],
    leaves: u32,
    area: f32,
}

const LEAF: BinaryNode = BinaryNode {
    costs: [0.0; LANES],
    children: [Subtree::LEAF; 2],
    leaves: 1,
    area: 0.0,
};

#[derive(Default)]
pub(super) struct BinaryTree {
    nodes: Vec<BinaryNode>,
}

impl BinaryTree {
    pub(super) fn restart(&mut self, leaves: usize) {
        self.nodes.clear();
        self.nodes.reserve(leaves);
        self.nodes.push(LEAF);
    }

    #[inline(always)]
    pub(super) fn join_leaves(&mut self, area: f32) -> Subtree {
        let mut costs = [0.0; LANES];
        costs[0] = f32::from_bits((area + MIN_AREA).to_bits() | CHOICE);
        self.push(BinaryNode {
            costs,
            leaves: 2,
            area,
            ..LEAF
        })
    }

    /// A subtree of two to eight leaves that is never cut: it takes a slot for each, or one for a
    /// wide node of its own.
    #[inline(always)]
    pub(super) fn bunch<S: Simd>(&mut self, simd: S, leaves: u32, area: f32) -> Subtree {
        let alone = simd.splat(area + MIN_AREA).with_bits(!0, CHOICE);
        let too_few_slots = (1 << (leaves - 1)) - 1;
        self.push(BinaryNode {
            costs: simd.splat(0.0).replace(too_few_slots, alone).to_array(),
            leaves,
            area,
            ..LEAF
        })
    }

    /// `area` must be at most [`MAX_AREA`].
    #[inline(always)]
    pub(super) fn join<S: Simd>(&mut self, simd: S, children: [Subtree; 2], area: f32) -> Subtree {
        let (left, right) = (self.node(children[0]), self.node(children[1]));
        let left_costs = simd.load(&left.costs).with_bits(!CHOICE, 0);
        let right_costs = simd.load(&right.costs).with_bits(!CHOICE, 0);
        let mut shared = simd.splat(f32::INFINITY);
        for (share, (sources, floor)) in SHARES.iter().enumerate() {
            let sum = left_costs.permute(&[share as u32; LANES]) + right_costs.permute(sources);
            shared = shared.bits_min(sum.max(simd.load(floor)).with_bits(!CHOICE, share as u32));
        }
        let alone = shared.permute(&[WIDTH as u32 - 1; LANES]) + simd.splat(area + MIN_AREA);
        let costs = shared.bits_min(alone.with_bits(!0, CHOICE)).to_array();
        self.push(BinaryNode {
            costs,
            children,
            leaves: left.leaves + right.leaves,
            area,
        })
    }

    #[inline(always)]
    fn push(&mut self, node: BinaryNode) -> Subtree {
        self.nodes.push(node);
        Subtree(self.nodes.len() as u32 - 1)
    }

    #[inline(always)]
    fn node(&self, subtree: Subtree) -> &BinaryNode {
        &self.nodes[subtree.0 as usize]
    }

    /// The total area of the binary nodes.
    pub(super) fn binary_area(&self) -> f64 {
        self.nodes.iter().map(|node| f64::from(node.area)).sum()
    }

    /// The total area of the wide nodes.
    pub(super) fn wide_area(&self, root: Subtree) -> f64 {
        self.node(root).costs[0].into()
    }

    /// The wide nodes. A lone leaf has none.
    pub(super) fn shapes(&self, root: Subtree) -> Vec<Shape> {
        let mut shapes = Vec::with_capacity(self.nodes.len() / 4);
        self.fit(root, 1, &mut 0, &mut shapes);
        shapes
    }

    /// Fits a subtree into at most `slots`, and returns how many it takes. `waiting` counts the
    /// leaves passed since the last shape.
    #[inline(always)]
    fn fit(&self, subtree: Subtree, slots: u32, waiting: &mut u16, shapes: &mut Vec<Shape>) -> u8 {
        let node = self.node(subtree);
        if node.leaves <= slots {
            *waiting += node.leaves as u16;
            return node.leaves as u8;
        }
        self.fit_crowded(node, slots, waiting, shapes)
    }

    fn fit_crowded(
        &self,
        node: &BinaryNode,
        slots: u32,
        waiting: &mut u16,
        shapes: &mut Vec<Shape>,
    ) -> u8 {
        let choice = |slots: u32| node.costs[slots as usize - 1].to_bits() & CHOICE;
        let alone = choice(slots) == CHOICE;
        let slots = if alone { WIDTH as u32 } else { slots };
        let children = if node.leaves <= slots {
            *waiting += node.leaves as u16;
            node.leaves as u8
        } else {
            let on_left = choice(slots) + 1;
            self.fit(node.children[0], on_left, waiting, shapes)
                + self.fit(node.children[1], slots - on_left, waiting, shapes)
        };
        if !alone {
            return children;
        }
        shapes.push(Shape {
            entries_before: std::mem::take(waiting),
            children,
        });
        1
    }
}
