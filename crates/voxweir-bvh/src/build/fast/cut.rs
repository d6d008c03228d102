//! Cuts a run of keys into a binary tree, each time where the highest bit of their codes changes.
//!
//! A cut never falls between equal codes, so their order leaves no trace. Once a span's codes are
//! all equal, it gets new ones from a grid around its own centres, or failing that from its ids.
//! Cutting stops at a span that fits one wide node, which spares the collapse most of its work.

use std::ops::Range;

use super::code::{Centres, Grid, Key, code_of, index_of, key};
use super::sort::sort;
use crate::SimdPath;
use crate::build::collapse::{BinaryTree, Subtree};
use crate::build::group::{Bounded, Group, MAX_GROUP, capped_area, has_slack};
use crate::node::{Entry, WIDTH};
use crate::simd::{Simd, Vector, dispatch, enabled};

/// One job's share of the tree. Its own three slices are as long as each other.
pub(super) struct Run<'a> {
    /// What the keys' indices point into.
    pub(super) sources: &'a [Entry],
    pub(super) keys: &'a mut [Key],
    pub(super) spare: &'a mut [Key],
    /// Filled with the entry for each key.
    pub(super) entries: &'a mut [Entry],
}

impl Run<'_> {
    /// Puts the entries in the tree's order, and plans their groups from left to right.
    pub(super) fn plan_groups(&mut self, path: SimdPath, depth: u32) -> Vec<Group> {
        let whole = 0..self.keys.len();
        sort(self.keys, self.spare);
        self.fetch(whole.clone());
        let (mut groups, mut tree) = (Vec::new(), BinaryTree::default());
        let mut waiting = vec![(whole, depth)];
        while let Some((span, depth)) = waiting.pop() {
            if span.len() <= MAX_GROUP {
                tree.restart(span.len());
                let root =
                    dispatch!(path, simd => self.subtree(simd, &mut tree, span.clone(), depth));
                groups.push(tree.group(root, span.len(), depth));
            } else {
                let middle = self.cut(span.clone(), depth);
                waiting.extend([
                    (middle..span.end, depth + 1),
                    (span.start..middle, depth + 1),
                ]);
            }
        }
        groups
    }

    fn fetch(&mut self, span: Range<usize>) {
        for (entry, &key) in self.entries[span.clone()].iter_mut().zip(&self.keys[span]) {
            *entry = self.sources[index_of(key)];
        }
    }

    #[inline(always)]
    fn subtree<S: Simd>(
        &mut self,
        simd: S,
        tree: &mut BinaryTree,
        span: Range<usize>,
        depth: u32,
    ) -> Bounded {
        if span.len() > WIDTH {
            return self.branch(simd, tree, span, depth);
        }
        let (keys, entries) = (&self.keys[span.clone()], &mut self.entries[span]);
        if let [only] = entries {
            return (Subtree::LEAF, *only);
        }
        let (mut bounds, mut has_tie) = (simd.load(&entries[0].0), false);
        for slot in 1..WIDTH {
            // The length is as good as random, so this repeats the last entry rather than branch.
            let at = slot.min(entries.len() - 1);
            bounds = bounds.min(simd.load(&entries[at].0));
            has_tie |= code_of(keys[at - 1] ^ keys[at]) == 0;
        }
        if has_tie {
            order_ties_by_id(keys, entries);
        }
        let bounds = Entry(bounds.to_array());
        (
            tree.bunch(simd, entries.len() as u32, capped_area(&bounds)),
            bounds,
        )
    }

    fn branch<S: Simd>(
        &mut self,
        simd: S,
        tree: &mut BinaryTree,
        span: Range<usize>,
        depth: u32,
    ) -> Bounded {
        enabled!(simd, {
            let middle = self.cut(span.clone(), depth);
            let left = self.subtree(simd, tree, span.start..middle, depth + 1);
            let right = self.subtree(simd, tree, middle..span.end, depth + 1);
            tree.join_bounded(simd, left, right)
        })
    }

    /// Where the right side of a span starts.
    #[inline(always)]
    fn cut(&mut self, span: Range<usize>, depth: u32) -> usize {
        let has_slack = has_slack(depth, span.len());
        if !has_slack || differing_bits(&self.keys[span.clone()]) == 0 {
            self.recode(span.clone(), has_slack);
        }
        let keys = &self.keys[span.clone()];
        let bit = key(1 << differing_bits(keys).ilog2(), 0);
        span.start + keys.partition_point(|key| key & bit == 0)
    }

    /// Gives a span codes that are not all equal. Without slack they are ranks, which cut evenly.
    #[cold]
    fn recode(&mut self, span: Range<usize>, has_slack: bool) {
        let (sources, keys) = (self.sources, &mut self.keys[span.clone()]);
        let item = |key| sources[index_of(key)].to_item();
        if has_slack {
            let centres = keys.iter().map(|&key| Centres::of(&item(key)));
            let grid = Grid::new(centres.fold(Centres::NONE, Centres::union));
            for old in &mut *keys {
                *old = key(grid.code(&item(*old)), index_of(*old));
            }
            sort(keys, &mut self.spare[span.clone()]);
        }
        if !has_slack || differing_bits(keys) == 0 {
            keys.sort_unstable_by_key(|&key| (code_of(key), item(key).id));
            for (rank, old) in (0..).zip(keys) {
                *old = key(rank, index_of(*old));
            }
        }
        self.fetch(span);
    }
}

fn order_ties_by_id(keys: &[Key], mut entries: &mut [Entry]) {
    for tied in keys.chunk_by(|first, second| code_of(first ^ second) == 0) {
        let tied = entries.split_off_mut(..tied.len()).unwrap_or_default();
        tied.sort_unstable_by_key(Entry::child);
    }
}

/// The bits in which the first and the last of some sorted keys' codes differ.
#[inline(always)]
fn differing_bits(keys: &[Key]) -> u32 {
    code_of(keys[0] ^ keys[keys.len() - 1])
}
