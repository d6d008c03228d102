//! Splits a span down to single entries on one thread.

use super::bins::{Bins, Grid, MAX_BINS, bin_count, centroid};
use super::collapse::BinaryTree;
use super::group::{Bounded, Group, MAX_GROUP, has_slack};
use super::partition::{Median, Split, partition};
use super::sweep::{MAX_SWEPT, Sweep};
use crate::SimdPath;
use crate::node::Entry;
use crate::simd::{Portable, Simd, Vector, dispatch, enabled};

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
        if has_slack(self.depth, self.entries.len()) {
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

    fn group<S: Simd>(&mut self, simd: S, span: Span<'_>) -> Group {
        let (len, depth) = (span.entries.len(), span.depth);
        self.tree.restart(len);
        let root = self.subtree(simd, span);
        self.tree.group(root, len, depth)
    }

    fn subtree<S: Simd>(&mut self, simd: S, span: Span<'_>) -> Bounded {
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
            self.tree.join_bounded(simd, left, right)
        })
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
