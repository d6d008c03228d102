//! Building a tree.
//!
//! 1. `input` checks the items and turns them into entries.
//! 2. `together` splits the largest spans of entries, with all threads working on each.
//! 3. `divide` gives each remaining span to one thread, which splits it down to single entries:
//!    by `bins` and `partition`, and at the end by `sweep`.
//! 4. `collapse` chooses the wide nodes, a group of a few thousand entries at a time, and then above
//!    the groups.
//! 5. `assemble` writes them, once it is known where each group's nodes go.
//!
//! The thread count decides only where step 2 hands over to step 3, and both split a span alike.

mod assemble;
mod bins;
mod collapse;
mod divide;
mod input;
mod partition;
mod sweep;
mod together;

pub(crate) use assemble::assemble;
pub(crate) use divide::Planner;
pub(crate) use input::check_unique;

use crate::executor::map_jobs;
use crate::memory::Block;
use crate::node::{Entry, Node};
use crate::simd::dispatch;
use crate::{Bvh, BvhError, Executor, Item, SimdPath};
use assemble::Shape;
use divide::{Group, Span};

impl Bvh {
    /// Builds a tree. It depends on the set of items alone: not on their order, nor on `executor`.
    ///
    /// # Errors
    ///
    /// A box is NaN, infinite or inverted, two items share an id, or there are more than
    /// [`MAX_ITEMS`](crate::MAX_ITEMS). Of several such items, the error names the lowest id.
    pub fn build(items: &[Item], executor: &dyn Executor) -> Result<Self, BvhError> {
        Self::build_on(SimdPath::best(), items, executor)
    }

    /// Builds the same tree as [`build`](Self::build) with chosen instructions, which its queries
    /// then use too.
    ///
    /// # Errors
    ///
    /// As for [`build`](Self::build).
    pub fn build_on(
        path: SimdPath,
        items: &[Item],
        executor: &dyn Executor,
    ) -> Result<Self, BvhError> {
        let (entries, groups) = plan(path, items, executor)?;
        if let [] | [_] = *entries {
            let mut tree = Self {
                len: items.len(),
                path,
                ..Self::default()
            };
            tree.nodes[0] = Node::pack(crate::simd::Portable, &entries, 0).0;
            return Ok(tree);
        }
        let crown = Planner::default().plan_crown(path, &groups);
        let crown_start: usize = groups.iter().map(|group| group.shapes.len()).sum();
        let mut nodes = Block::<Node>::zeroed(crown_start + crown.shapes.len());

        let (mut unwritten, mut unread, mut first) = (&mut nodes[..], &entries[..], 0);
        let claims = groups.iter().map(|Group { shapes, len, .. }| {
            let own_nodes = unwritten.split_off_mut(..shapes.len()).unwrap_or_default();
            let own_entries = unread.split_off(..*len).unwrap_or_default();
            first += shapes.len();
            (shapes, own_entries, own_nodes, first - shapes.len())
        });
        let mut claims: Vec<_> = claims.collect();
        // Long runs keep threads out of each other's fresh pages.
        let run = groups
            .len()
            .div_ceil(executor.thread_count().max(1).saturating_mul(8));
        let roots = map_jobs(executor, claims.chunks_mut(run), |claims| {
            let roots = claims.iter_mut().map(|(shapes, entries, nodes, first)| {
                write_nodes(path, shapes, entries, nodes, *first)
            });
            roots.collect::<Vec<_>>()
        })
        .concat();
        let root = write_nodes(path, &crown.shapes, &roots, unwritten, crown_start).child();
        Ok(Self {
            nodes,
            root,
            len: items.len(),
            path,
        })
    }

    /// The SAH cost of the binary tree that [`build`](Self::build) makes of these items, before it
    /// widens the nodes: the area of every node and every item, over the root's.
    ///
    /// This is the figure to compare with another builder's. See also [`sah_cost`](Self::sah_cost).
    ///
    /// # Errors
    ///
    /// As for [`build`](Self::build).
    // It tells of how the build works, so it is for the benchmarks and no part of the API.
    #[doc(hidden)]
    pub fn binary_sah_cost(items: &[Item], executor: &dyn Executor) -> Result<f64, BvhError> {
        let path = SimdPath::best();
        let (entries, groups) = plan(path, items, executor)?;
        if groups.is_empty() {
            return Ok(0.0);
        }
        let crown = Planner::default().plan_crown(path, &groups);
        let nodes: f64 = groups
            .iter()
            .chain([&crown])
            .map(|group| group.binary_area)
            .sum();
        let leaves: f64 = entries.iter().map(Entry::area).sum();
        Ok(crate::inspect::relative_area(nodes + leaves, &crown.bounds))
    }
}

/// The entries in the tree's order, and the groups that they fall into.
fn plan(
    path: SimdPath,
    items: &[Item],
    executor: &dyn Executor,
) -> Result<(Block<Entry>, Vec<Group>), BvhError> {
    let ([mut entries, mut spare], centroids) = input::read(path, items, executor)?;
    if items.is_empty() {
        return Ok((entries, Vec::new()));
    }
    let whole = Span::whole(&mut entries, &mut spare, centroids);
    let mut spans: Vec<_> = together::split(path, whole, executor)
        .into_iter()
        .enumerate()
        .collect();

    // Starting with the longest leaves the short ones to even out the threads' loads.
    spans.sort_by_key(|(_, span)| std::cmp::Reverse(span.entries.len()));
    let mut planned = map_jobs(executor, spans, |(position, span)| {
        (position, Planner::default().plan_groups(path, span))
    });
    planned.sort_by_key(|(position, _)| *position);
    let groups = planned.into_iter().flat_map(|(_, groups)| groups).collect();
    Ok((entries, groups))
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
