//! Subtrees whose wide nodes have been chosen, and the tree that they add up to.

use std::slice::ChunksMut;

use super::assemble::{Shape, assemble};
use super::collapse::{BinaryTree, MAX_AREA, Subtree};
use crate::executor::map_jobs;
use crate::memory::Block;
use crate::node::{Entry, Node};
use crate::simd::{Portable, Simd, Vector, dispatch};
use crate::sync::grain;
use crate::{Bvh, Executor, SimdPath};

/// The most entries that are collapsed as one, while their binary nodes are in the cache.
pub(super) const MAX_GROUP: usize = grain(4096, 12);

/// Once halving a span all the way would just reach this depth, it is halved. A sweep at the bottom
/// adds a few levels, and a wide tree is no deeper than its binary one.
const DEPTH_LIMIT: u32 = 50;

/// Whether a binary node of `len` entries, two or more, may still be split unevenly.
#[inline(always)]
pub(super) fn has_slack(depth: u32, len: usize) -> bool {
    depth + (len - 1).ilog2() + 1 < DEPTH_LIMIT
}

/// A subtree whose wide nodes have been chosen.
pub(crate) struct Group {
    pub(crate) shapes: Vec<Shape>,
    /// The total area of those nodes.
    pub(crate) wide_area: f64,
    pub(super) binary_area: f64,
    pub(super) bounds: Entry,
    pub(super) len: usize,
    depth: u32,
}

/// A binary subtree and its box.
pub(super) type Bounded = (Subtree, Entry);

/// The area that the collapse weighs a box by.
#[inline(always)]
pub(super) fn capped_area(bounds: &Entry) -> f32 {
    (bounds.area() as f32).min(MAX_AREA).abs()
}

impl BinaryTree {
    #[inline(always)]
    pub(super) fn join_bounded<S: Simd>(
        &mut self,
        simd: S,
        left: Bounded,
        right: Bounded,
    ) -> Bounded {
        let bounds = Entry(simd.load(&left.1.0).min(simd.load(&right.1.0)).to_array());
        (
            self.join(simd, [left.0, right.0], capped_area(&bounds)),
            bounds,
        )
    }

    /// The group of `len` entries under `root`, which is `depth` binary nodes below the tree's.
    pub(super) fn group(&self, (root, bounds): Bounded, len: usize, depth: u32) -> Group {
        Group {
            shapes: self.shapes(root),
            wide_area: self.wide_area(root),
            binary_area: self.binary_area(),
            bounds,
            len,
            depth,
        }
    }
}

/// Plans the nodes above one or more groups, whose depths spell out the binary tree there.
pub(super) fn plan_crown(path: SimdPath, groups: &[Group]) -> Group {
    let mut tree = BinaryTree::default();
    tree.restart(groups.len());
    let mut waiting: Vec<(u32, Bounded)> = Vec::new();
    for group in groups {
        let (mut depth, mut right) = (group.depth, (Subtree::LEAF, group.bounds));
        while let Some((_, left)) = waiting.pop_if(|(left_depth, _)| *left_depth == depth) {
            right = dispatch!(path, simd => tree.join_bounded(simd, left, right));
            depth -= 1;
        }
        waiting.push((depth, right));
    }
    tree.group(waiting[0].1, groups.len(), 0)
}

/// The tree of `groups`, whose entries are in its order. `nodes` is memory to reuse.
pub(super) fn write_tree(
    path: SimdPath,
    entries: &[Entry],
    groups: &[Group],
    mut nodes: Block<Node>,
    executor: &dyn Executor,
) -> Bvh {
    let root = if let [] | [_] = entries {
        nodes.reuse_for(1);
        nodes[0] = Node::pack(Portable, entries, 0).0;
        0
    } else {
        let crown = plan_crown(path, groups);
        let crown_start: usize = groups.iter().map(|group| group.shapes.len()).sum();
        nodes.reuse_for(crown_start + crown.shapes.len());
        let (below, above) = nodes.split_at_mut(crown_start);
        let roots = write_groups(path, entries, groups, below, executor);
        write_nodes(path, &crown.shapes, &roots, above, crown_start).child()
    };
    Bvh {
        nodes,
        root,
        len: entries.len(),
        path,
    }
}

/// Writes the groups one after another, and returns the entry for each one's root.
fn write_groups(
    path: SimdPath,
    mut unread: &[Entry],
    groups: &[Group],
    mut unwritten: &mut [Node],
    executor: &dyn Executor,
) -> Vec<Entry> {
    let mut first = 0;
    let claims = groups.iter().map(|Group { shapes, len, .. }| {
        let own_nodes = unwritten.split_off_mut(..shapes.len()).unwrap_or_default();
        let own_entries = unread.split_off(..*len).unwrap_or_default();
        first += shapes.len();
        (shapes, own_entries, own_nodes, first - shapes.len())
    });
    let mut claims: Vec<_> = claims.collect();
    let roots = map_jobs(executor, jobs_of(&mut claims, executor), |claims| {
        let roots = claims.iter_mut().map(|(shapes, entries, nodes, first)| {
            write_nodes(path, shapes, entries, nodes, *first)
        });
        roots.collect::<Vec<_>>()
    });
    roots.concat()
}

/// Shares out the writing of groups in long runs, which keep threads out of each other's fresh pages.
pub(super) fn jobs_of<'a, T>(claims: &'a mut [T], executor: &dyn Executor) -> ChunksMut<'a, T> {
    let jobs = executor.thread_count().max(1).saturating_mul(8);
    claims.chunks_mut(claims.len().div_ceil(jobs))
}

/// Fills `nodes`, which start at index `first` of their tree, and returns the entry for their root.
fn write_nodes(
    path: SimdPath,
    shapes: &[Shape],
    entries: &[Entry],
    nodes: &mut [Node],
    first: usize,
) -> Entry {
    dispatch!(path, simd => assemble(shapes, entries, #[inline(always)] |position, children| {
        let (node, summary) = Node::pack(simd, children, (first + position) as u32);
        nodes[position] = node;
        summary
    }))
}
