//! The fast build, which sorts items along a curve instead of weighing splits.
//!
//! 1. Each chunk of items gets its `code`s, and is dealt into buckets by their top byte.
//! 2. Each job gathers some buckets from every chunk, and finishes the `sort`.
//! 3. `cut` makes a binary tree of them, which is collapsed and written as the SAH build's is.

mod code;
mod cut;
mod sort;

use std::fmt;
use std::ops::Range;

use super::group::{Group, MAX_GROUP, write_tree};
use super::input::{Survey, check_count, check_surveys};
use crate::executor::map_jobs;
use crate::memory::Block;
use crate::node::Entry;
use crate::simd::{Simd, dispatch};
use crate::sync::grain;
use crate::{Bvh, BvhError, Executor, Item, SimdPath};
pub(super) use code::{Centres, Grid};
use code::{Key, code_of, index_of, key};
use cut::Run;
use sort::{BUCKETS, Starts, deal_by_top_byte};

/// A chunk's items stay in the cache while they are dealt.
const CHUNK: usize = grain(8192, 24);

impl Bvh {
    /// Builds a tree several times sooner than [`build`](Self::build) does, for somewhat slower
    /// queries. It too depends on the set of items alone. To build one every frame, keep a
    /// [`FastBuilder`].
    ///
    /// # Errors
    ///
    /// As for [`build`](Self::build).
    pub fn build_fast(items: &[Item], executor: &dyn Executor) -> Result<Self, BvhError> {
        let mut tree = Self::default();
        FastBuilder::new().rebuild(&mut tree, items, executor)?;
        Ok(tree)
    }
}

/// The working memory of [`Bvh::build_fast`], 88 bytes an item or 116 a triangle, kept from one build to the next.
///
/// ```
/// use voxweir_bvh::{Aabb, Bvh, FastBuilder, Item, Serial};
///
/// let (mut builder, mut tree) = (FastBuilder::new(), Bvh::default());
/// for frame in 0..3 {
///     let spark = |id: u32| Item::new(id, Aabb::new([(id * frame) as f32; 3], [999.0; 3]));
///     let sparks: Vec<Item> = (0..100).map(spark).collect();
///     builder.rebuild(&mut tree, &sparks, &Serial)?;
///     assert_eq!(tree, Bvh::build_fast(&sparks, &Serial)?);
/// }
/// # Ok::<(), voxweir_bvh::BvhError>(())
/// ```
pub struct FastBuilder {
    keys: Block<Key>,
    /// Each chunk's keys, by bucket.
    dealt: Block<Key>,
    /// The entry for each of those. Reading a bucket's from here misses the cache far less than
    /// reading them from all over the caller's items.
    dealt_entries: Block<Entry>,
    spare: Block<Key>,
    entries: Block<Entry>,
    /// The boxes of a mesh's triangles.
    pub(super) items: Vec<Item>,
}

impl FastBuilder {
    /// A builder that has no working memory yet.
    pub fn new() -> Self {
        Self {
            keys: Block::zeroed(0),
            dealt: Block::zeroed(0),
            dealt_entries: Block::zeroed(0),
            spare: Block::zeroed(0),
            entries: Block::zeroed(0),
            items: Vec::new(),
        }
    }

    /// Makes `tree` the one that [`Bvh::build_fast`] gives, in the memory that it has already and
    /// on its [SIMD path](Bvh::set_simd_path).
    ///
    /// # Errors
    ///
    /// As for [`Bvh::build`]. The tree then stays as it was.
    pub fn rebuild(
        &mut self,
        tree: &mut Bvh,
        items: &[Item],
        executor: &dyn Executor,
    ) -> Result<(), BvhError> {
        let path = tree.path;
        let grid = survey(path, items, executor)?;
        let (entries, groups) = self.plan_items(path, items, grid, executor);
        let nodes = std::mem::take(tree).nodes;
        *tree = write_tree(path, entries, &groups, nodes, executor);
        Ok(())
    }

    /// The entries in the tree's order, and the groups that they fall into.
    pub(super) fn plan_items(
        &mut self,
        path: SimdPath,
        items: &[Item],
        grid: Grid,
        executor: &dyn Executor,
    ) -> (&[Entry], Vec<Group>) {
        for keys in [&mut self.keys, &mut self.dealt, &mut self.spare] {
            keys.reuse_for(items.len());
        }
        self.dealt_entries.reuse_for(items.len());
        self.entries.reuse_for(items.len());
        let starts = self.deal_chunks(path, items, grid, executor);
        let groups = self.plan(path, &starts, executor);
        (&self.entries, groups)
    }

    /// Fills `dealt` and `dealt_entries`, and returns where each chunk's buckets start.
    fn deal_chunks(
        &mut self,
        path: SimdPath,
        items: &[Item],
        grid: Grid,
        executor: &dyn Executor,
    ) -> Vec<Starts> {
        let buffers = self
            .keys
            .chunks_mut(CHUNK)
            .zip(self.dealt.chunks_mut(CHUNK));
        let buffers = buffers.zip(self.dealt_entries.chunks_mut(CHUNK));
        let jobs = items.chunks(CHUNK).zip(buffers).enumerate();
        map_jobs(
            executor,
            jobs,
            |(chunk, (items, ((keys, dealt), entries)))| {
                dispatch!(path, simd => {
                    for (at, (slot, item)) in keys.iter_mut().zip(items).enumerate() {
                        simd.prefetch(entries.as_ptr().wrapping_add(at));
                        *slot = key(grid.code(item), at);
                    }
                    let starts = deal_by_top_byte(keys, dealt);
                    for (at, (slot, entry)) in dealt.iter_mut().zip(entries).enumerate() {
                        *entry = Entry::from_item(&items[index_of(*slot)]);
                        *slot = key(code_of(*slot), chunk * CHUNK + at);
                    }
                    starts
                })
            },
        )
    }

    /// Fills `entries` in the tree's order, and returns the groups that they fall into.
    fn plan(&mut self, path: SimdPath, starts: &[Starts], executor: &dyn Executor) -> Vec<Group> {
        let mut totals = [0; BUCKETS + 1];
        for chunk in starts {
            for (total, start) in totals.iter_mut().zip(chunk) {
                *total += start;
            }
        }
        let mut shares = Vec::new();
        share_out(&totals, 0..BUCKETS, 0, &mut shares);

        let (mut keys, mut spare) = (&mut self.keys[..], &mut self.spare[..]);
        let (mut entries, dealt) = (&mut self.entries[..], &self.dealt[..]);
        let sources = &self.dealt_entries[..];
        let jobs = shares.into_iter().map(|(buckets, depth)| {
            let len = within(&totals, &buckets).len();
            let run = Run {
                sources,
                keys: keys.split_off_mut(..len).unwrap_or_default(),
                spare: spare.split_off_mut(..len).unwrap_or_default(),
                entries: entries.split_off_mut(..len).unwrap_or_default(),
            };
            (run, buckets, depth)
        });
        let groups = map_jobs(executor, jobs, |(mut run, buckets, depth)| {
            let mut filled = 0;
            for (first, starts) in (0..).step_by(CHUNK).zip(starts) {
                let Range { start, end } = within(starts, &buckets);
                let piece = first + start..first + end;
                run.keys[filled..][..piece.len()].copy_from_slice(&dealt[piece.clone()]);
                // These arrive while the keys are being sorted.
                let places = sources[piece.clone()].iter().zip(&run.entries[filled..]);
                dispatch!(path, simd => for (source, target) in places.step_by(2) {
                    simd.prefetch(source);
                    simd.prefetch(target);
                });
                filled += piece.len();
            }
            run.plan_groups(path, depth)
        });
        groups.into_iter().flatten().collect()
    }
}

/// Checks the items, and returns the grid around them.
fn survey(path: SimdPath, items: &[Item], executor: &dyn Executor) -> Result<Grid, BvhError> {
    check_count(items)?;
    let surveys = map_jobs(executor, items.chunks(CHUNK), |items| {
        dispatch!(path, _simd => {
            let (mut survey, mut centres) = (Survey::NONE, Centres::NONE);
            for item in items {
                survey.add(item);
                centres = centres.union(Centres::of(item));
            }
            (survey, centres)
        })
    });
    let (surveys, centres): (Vec<_>, Vec<_>) = surveys.into_iter().unzip();
    check_surveys(items, CHUNK, &surveys)?;
    Ok(Grid::new(
        centres.into_iter().fold(Centres::NONE, Centres::union),
    ))
}

fn within(starts: &Starts, buckets: &Range<usize>) -> Range<usize> {
    starts[buckets.start] as usize..starts[buckets.end] as usize
}

/// Halves a range of buckets until each part is one bucket or one group. Lists the parts that are
/// not empty, with their depths in the binary tree.
fn share_out(
    totals: &Starts,
    buckets: Range<usize>,
    depth: u32,
    shares: &mut Vec<(Range<usize>, u32)>,
) {
    let len = within(totals, &buckets).len();
    if len > MAX_GROUP && buckets.len() > 1 {
        let middle = buckets.start.midpoint(buckets.end);
        let halves = [buckets.start..middle, middle..buckets.end];
        let is_cut = halves.iter().all(|half| !within(totals, half).is_empty());
        for half in halves {
            share_out(totals, half, depth + u32::from(is_cut), shares);
        }
    } else if len > 0 {
        shares.push((buckets, depth));
    }
}

impl Default for FastBuilder {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for FastBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("FastBuilder")
            .finish_non_exhaustive()
    }
}
