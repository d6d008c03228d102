//! Building a tree.
//!
//! 1. `input` checks the items and turns them into entries.
//! 2. `together` splits the largest spans of entries, with all threads working on each.
//! 3. `divide` gives each remaining span to one thread, which splits it down to single entries:
//!    by `bins` and `partition`, and at the end by `sweep`.
//! 4. `collapse` chooses the wide nodes, a group of a few thousand entries at a time, and then above
//!    the groups.
//! 5. `group` has `assemble` write them, once it is known where each group's nodes go.
//!
//! The thread count decides only where step 2 hands over to step 3, and both split a span alike.
//! The `fast` build has steps of its own in place of 2 and 3. A triangle `mesh` is planned by either
//! build, and written by `leaves` in place of 5.

mod assemble;
mod bins;
mod collapse;
mod divide;
mod fast;
mod group;
mod input;
mod leaves;
mod mesh;
mod partition;
mod sweep;
mod together;

pub(crate) use assemble::assemble;
pub(crate) use divide::Planner;
pub use fast::FastBuilder;
pub(crate) use input::{check_count, check_unique};

use crate::executor::map_jobs;
use crate::memory::Block;
use crate::node::Entry;
use crate::{Bvh, BvhError, Executor, Item, SimdPath};
use assemble::Shape;
use divide::Span;
use group::{Group, plan_crown, write_tree};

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
        Ok(write_tree(
            path,
            &entries,
            &groups,
            Block::zeroed(0),
            executor,
        ))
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
        let crown = plan_crown(path, &groups);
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
