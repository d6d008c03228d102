//! Gives every item a new box, and keeps the tree's shape.

use crate::aabb::check_all;
use crate::executor::map_jobs;
use crate::node::{CHILD, Entry, FACES, Node, TAG, Tag, UPPER, WIDTH, places_of};
use crate::simd::{LANES, SetBits, Simd, Vector, dispatch};
use crate::sync::grain;
use crate::{Aabb, Bvh, BvhError, Executor, Item};

const NODES_IN_A_JOB: usize = grain(2048, 2);
const BATCH: usize = 32;
const NO_PARENT: u32 = u32::MAX;

/// In place of a tag, a union carries this if an item under it has moved, and zero if not. Being
/// the lesser, it spreads upwards with the box.
const MOVED: f32 = -1.0;

/// What one job learns beside its nodes' unions.
#[derive(Default)]
struct Findings {
    /// Each subtree's index, and its parent's.
    parents: Vec<(u32, u32)>,
    refused: Option<Item>,
}

impl Bvh {
    /// Replaces each item's box with `bounds_of(id)`, in parallel.
    ///
    /// This is far quicker than a build, but queries slow down as items leave their old neighbours.
    /// [`DynamicBvh::refine`](crate::DynamicBvh::refine) mends that.
    ///
    /// # Errors
    ///
    /// A box is NaN, infinite or inverted. Such items keep their old boxes, the others get their new
    /// ones, and the error names the lowest refused id.
    ///
    /// # Panics
    ///
    /// If `bounds_of` does. Queries may then miss items, until a later refit succeeds.
    pub fn refit(
        &mut self,
        executor: &dyn Executor,
        bounds_of: impl Fn(u32) -> Aabb + Sync,
    ) -> Result<(), BvhError> {
        let path = self.path;
        let mut unions = vec![Entry::EMPTY; self.nodes.len()];
        let jobs = self
            .nodes
            .chunks_mut(NODES_IN_A_JOB)
            .zip(unions.chunks_mut(NODES_IN_A_JOB));
        let findings = map_jobs(executor, jobs.enumerate(), |(job, (nodes, unions))| {
            let first = (job * NODES_IN_A_JOB) as u32;
            dispatch!(path, simd => refit_nodes(simd, first, nodes, unions, &bounds_of))
        });

        let mut parents = vec![NO_PARENT; unions.len()];
        for &(child, parent) in findings.iter().flat_map(|findings| &findings.parents) {
            parents[child as usize] = parent;
        }
        dispatch!(path, simd => spread_upwards(simd, &mut unions, &parents));

        map_jobs(executor, self.nodes.chunks_mut(NODES_IN_A_JOB), |nodes| {
            dispatch!(path, simd => for node in nodes {
                for slot in SetBits(node.subtrees(simd)) {
                    let (old, union) = (node.entry(slot), unions[node.child(slot) as usize]);
                    let tag = old.tag().with_wear(old.tag().is_worn() | (union.0[TAG] == MOVED));
                    node.set_entry(slot, &union.labelled(old.child(), tag));
                }
            });
        });
        check_all(findings.into_iter().filter_map(|findings| findings.refused))
    }
}

/// Updates the items of the nodes from index `first`, and finds each node's union of those alone.
#[inline(always)]
fn refit_nodes<S: Simd>(
    simd: S,
    first: u32,
    nodes: &mut [Node],
    unions: &mut [Entry],
    bounds_of: &impl Fn(u32) -> Aabb,
) -> Findings {
    let mut findings = Findings::default();
    let mut fetched = [[[0.0; LANES]; WIDTH]; BATCH];
    let (mut ids, mut places) = ([0.0; (BATCH + 1) * WIDTH], [0.0; (BATCH + 1) * WIDTH]);
    let mut index = first;
    for (nodes, unions) in nodes.chunks_mut(BATCH).zip(unions.chunks_mut(BATCH)) {
        let mut count = 0;
        for (position, node) in (0..).zip(&*nodes) {
            let items = node.items(simd);
            ids[count..][..WIDTH]
                .copy_from_slice(&node.row(simd, CHILD).compress(items).to_array());
            places[count..][..WIDTH]
                .copy_from_slice(&places_of(simd, position).compress(items).to_array());
            count += items.count_ones() as usize;
        }
        // The caller's boxes are in another order than the tree's, so most of these miss the cache.
        // In a loop of their own, the misses overlap.
        for (id, place) in ids[..count].iter().zip(&places) {
            let Aabb { min, max } = bounds_of(id.to_bits());
            let words = &mut fetched.as_flattened_mut()[place.to_bits() as usize % (BATCH * WIDTH)];
            words[..3].copy_from_slice(&min);
            words[UPPER..][..3].copy_from_slice(&max);
        }
        for ((node, union), fetched) in nodes.iter_mut().zip(unions).zip(&fetched) {
            *union = refit_items(simd, node, fetched, &mut findings.refused);
            for slot in SetBits(node.subtrees(simd)) {
                findings.parents.push((node.child(slot), index));
            }
            index += 1;
        }
    }
    findings
}

/// `fetched` has the minima and the plain maxima for each slot that holds an item.
#[inline(always)]
fn refit_items<S: Simd>(
    simd: S,
    node: &mut Node,
    fetched: &[[f32; LANES]; WIDTH],
    refused: &mut Option<Item>,
) -> Entry {
    let (zero, far) = (simd.splat(0.0), simd.splat(f32::INFINITY));
    let mut rows = [zero; LANES];
    for (row, words) in rows.iter_mut().zip(fetched) {
        *row = simd.load(words);
    }
    rows = simd.transpose(rows);
    let items = node.items(simd);
    let mut valid = items;
    for axis in 0..3 {
        let (min, max) = (rows[axis], rows[UPPER + axis]);
        valid &= simd.splat(f32::MIN).less_or_equal(min) & min.less_or_equal(max) & max.less(far);
        // As in `Entry::from_item`, neither leaves a negative zero.
        (rows[axis], rows[UPPER + axis]) = (min + zero, zero - max);
    }
    for slot in SetBits(items ^ valid) {
        let [x, y, z, _, max_x, max_y, max_z, _] = fetched[slot];
        let item = Item::new(
            node.child(slot),
            Aabb::new([x, y, z], [max_x, max_y, max_z]),
        );
        *refused = refused.filter(|lowest| lowest.id < item.id).or(Some(item));
    }

    let mut unmoved = u32::MAX;
    for face in FACES {
        let old = node.row(simd, face);
        let new = old.replace(valid, rows[face]);
        unmoved &= new.equal(old);
        node.0[face] = new.to_array();
        rows[face] = far.replace(items, new);
    }
    let (moved, tags) = (items & !unmoved, node.row(simd, TAG));
    node.0[TAG] = tags
        .replace(moved, tags.with_bits(!0, Tag::WORN))
        .to_array();
    (rows[CHILD], rows[TAG]) = (zero, zero.replace(moved, simd.splat(MOVED)));
    let mut union = far;
    for column in simd.transpose(rows) {
        union = union.min(column);
    }
    Entry(union.to_array())
}

/// Grows each node's union to hold its descendants'. This is the one serial step, so it reads only
/// these two small arrays.
#[inline(always)]
fn spread_upwards<S: Simd>(simd: S, unions: &mut [Entry], parents: &[u32]) {
    for (index, &parent) in parents.iter().enumerate() {
        let (union, mut ancestor) = (simd.load(&unions[index].0), parent as usize);
        while let Some(above) = unions.get_mut(ancestor) {
            let old = simd.load(&above.0);
            above.0 = old.min(union).to_array();
            // A later node has its own turn to come, and an unchanged one has had it.
            if ancestor > index || union.less(old) == 0 {
                break;
            }
            ancestor = parents[ancestor] as usize;
        }
    }
}
