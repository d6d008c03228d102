//! Splits a span down to single entries on one thread.

use super::Shape;
use super::bins::{Bins, Grid, MAX_BINS, bin_count, centroid};
use super::collapse::{BinaryTree, MAX_AREA, Subtree};
use super::partition::{Median, Split, partition};
use super::sweep::{MAX_SWEPT, Sweep};
use crate::SimdPath;
use crate::node::Entry;
use crate::simd::{Portable, Simd, Vector, dispatch, enabled};
use crate::sync::grain;

/// The most entries that are collapsed as one, while their binary nodes are in the cache.
pub(super) const MAX_GROUP: usize = grain(4096, 12);

/// Once halving a span all the way would just reach this depth, it is halved. A sweep at the bottom
/// adds a few levels, and a wide tree is no deeper than its binary one.
const DEPTH_LIMIT: u32 = 50;

/// The entries of one binary node. Each split copies them from one buffer to the other.
pub(super) struct Span<'a> {
    pub(super) entries: &'a mut [Entry],
    pub(super) spare: &'a mut [Entry],
    pub(super) centroids: Entry,
    /// At an even depth, `entries` is in the buffer where they began and must end.
    depth: u32,
}

impl<'a> Span<'a> {
    pub(super) fn whole(
        entries: &'a mut [Entry],
        spare: &'a mut [Entry],
        centroids: Entry,
    ) -> Self {
        Self {
            entries,
            spare,
            centroids,
            depth: 0,
        }
    }

    /// The grid to bin this span on, or `None` if it must be halved.
    #[inline(always)]
    pub(super) fn grid(&self, bins: usize) -> Option<Grid> {
        let has_slack = self.depth + (self.entries.len() - 1).ilog2() + 1 < DEPTH_LIMIT;
        if has_slack {
            Grid::new(&self.centroids, bins)
        } else {
            None
        }
    }

    /// The two sides, once the entries have been partitioned into `spare`.
    #[inline(always)]
    pub(super) fn into_sides(self, on_left: usize, centroids: [Entry; 2]) -> [Self; 2] {
        let (left, right) = self.spare.split_at_mut(on_left);
        let (left_spare, right_spare) = self.entries.split_at_mut(on_left);
        let depth = self.depth + 1;
        [
            Self {
                entries: left,
                spare: left_spare,
                centroids: centroids[0],
                depth,
            },
            Self {
                entries: right,
                spare: right_spare,
                centroids: centroids[1],
                depth,
            },
        ]
    }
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

/// One thread's scratch space.
#[derive(Default)]
pub(crate) struct Planner {
    bins: Bins,
    sweep: Box<Sweep>,
    tree: BinaryTree,
    keys: Vec<u64>,
}

impl Planner {
    /// Plans a tree over one or more entries with distinct ids, and puts them in its order.
    pub(crate) fn plan(
        &mut self,
        path: SimdPath,
        entries: &mut [Entry],
        spare: &mut [Entry],
    ) -> Group {
        let centroids = entries.iter().fold(Entry::EMPTY, |all, entry| {
            all.union(&Entry(centroid(Portable.load(&entry.0)).to_array()))
        });
        let span = Span::whole(entries, spare, centroids);
        dispatch!(path, simd => self.group(simd, span))
    }

    /// Plans a span's groups, from left to right.
    pub(super) fn plan_groups(&mut self, path: SimdPath, span: Span<'_>) -> Vec<Group> {
        let (mut groups, mut waiting) = (Vec::new(), vec![span]);
        while let Some(span) = waiting.pop() {
            dispatch!(path, simd => if span.entries.len() <= MAX_GROUP {
                groups.push(self.group(simd, span));
            } else {
                waiting.extend(self.split(simd, span).into_iter().rev());
            });
        }
        groups
    }

    /// Plans the nodes above one or more groups, whose depths spell out the binary tree there.
    pub(super) fn plan_crown(&mut self, path: SimdPath, groups: &[Group]) -> Group {
        self.tree.restart(groups.len());
        let mut waiting: Vec<(u32, (Subtree, Entry))> = Vec::new();
        for group in groups {
            let (mut depth, mut right) = (group.depth, (Subtree::LEAF, group.bounds));
            while let Some((_, left)) = waiting.pop_if(|(left_depth, _)| *left_depth == depth) {
                right = dispatch!(path, simd => self.join(simd, left, right));
                depth -= 1;
            }
            waiting.push((depth, right));
        }
        self.finish(waiting[0].1, groups.len(), 0)
    }

    fn group<S: Simd>(&mut self, simd: S, span: Span<'_>) -> Group {
        let (len, depth) = (span.entries.len(), span.depth);
        self.tree.restart(len);
        let root = self.subtree(simd, span);
        self.finish(root, len, depth)
    }

    fn finish(&self, (root, bounds): (Subtree, Entry), len: usize, depth: u32) -> Group {
        let (wide_area, binary_area) = (self.tree.wide_area(root), self.tree.binary_area());
        Group {
            shapes: self.tree.shapes(root),
            wide_area,
            binary_area,
            bounds,
            len,
            depth,
        }
    }

    fn subtree<S: Simd>(&mut self, simd: S, span: Span<'_>) -> (Subtree, Entry) {
        enabled!(simd, {
            if span.entries.len() <= MAX_SWEPT {
                let swept = self.sweep.run(simd, span.entries, &mut self.tree);
                let home = if span.depth.is_multiple_of(2) {
                    span.entries
                } else {
                    span.spare
                };
                self.sweep.write_in_order(home);
                return swept;
            }
            let [left, right] = self.split(simd, span);
            let (left, right) = (self.subtree(simd, left), self.subtree(simd, right));
            self.join(simd, left, right)
        })
    }

    #[inline(always)]
    fn join<S: Simd>(
        &mut self,
        simd: S,
        left: (Subtree, Entry),
        right: (Subtree, Entry),
    ) -> (Subtree, Entry) {
        let bounds = Entry(simd.load(&left.1.0).min(simd.load(&right.1.0)).to_array());
        let area = (bounds.area() as f32).min(MAX_AREA).abs();
        (self.tree.join(simd, [left.0, right.0], area), bounds)
    }

    #[inline(always)]
    fn split<'a, S: Simd>(&mut self, simd: S, span: Span<'a>) -> [Span<'a>; 2] {
        // Each arm is compiled for its own count, with its loops unrolled.
        let binned = match bin_count(span.entries.len()) {
            8 => self.choose(simd, &span, 8),
            16 => self.choose(simd, &span, 16),
            _ => self.choose(simd, &span, MAX_BINS),
        };
        let (split, on_left) = binned.unwrap_or_else(|| {
            let median = Median::of(span.entries, &span.centroids, &mut self.keys);
            (Split::Median(median), span.entries.len() / 2)
        });
        let centroids = partition(
            simd,
            &split,
            span.entries,
            span.spare.split_at_mut(on_left).into(),
        );
        span.into_sides(on_left, centroids)
    }

    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, span: &Span<'_>, bins: usize) -> Option<(Split, usize)> {
        let grid = span.grid(bins)?;
        self.bins.fill(simd, span.entries, &grid, bins);
        let boundary = self.bins.cheapest(simd, &grid, bins, span.entries.len())?;
        Some((Split::Boundary(boundary), self.bins.count_left(&boundary)))
    }
}
