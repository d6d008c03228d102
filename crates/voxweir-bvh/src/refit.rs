//! Gives every item a new box, and keeps the tree's shape.

use crate::aabb::check_all;
use crate::node::{CHILD, Entry, FACES, Node, TAG, Tag, UPPER, WIDTH, places_of};
use crate::simd::{LANES, SetBits, Simd, Vector, dispatch};
use crate::{Aabb, Bvh, BvhError, Item};

const BATCH: usize = 32;
const NO_PARENT: u32 = u32::MAX;

/// In place of a tag, a union carries this if an item under it has moved, and zero if not. Being
/// the lesser, it spreads upwards with the box.
const MOVED: f32 = -1.0;

impl Bvh {
    /// Replaces each item's box with `bounds_of(id)`, which is called once for each, in the tree's order.
    ///
    /// This is far quicker than a build, but queries slow down as items leave their old neighbours.
    /// [`DynamicBvh::refine`](crate::DynamicBvh::refine) mends that.
    ///
    /// It runs on the calling thread, because a second one did not make it quicker. If your boxes
    /// are costly to work out, do that on your own threads first.
    ///
    /// # Errors
    ///
    /// A box is NaN, infinite or inverted. Such items keep their old boxes, the others get their new
    /// ones, and the error names the lowest refused id.
    ///
    /// # Panics
    ///
    /// If `bounds_of` does. Queries may then miss items, until a later refit succeeds.
    pub fn refit(&mut self, mut bounds_of: impl FnMut(u32) -> Aabb) -> Result<(), BvhError> {
        let (path, nodes) = (self.path, &mut *self.nodes);
        let mut unions = vec![Entry::EMPTY; nodes.len()];
        let mut parents = vec![NO_PARENT; nodes.len()];
        let refused = dispatch!(path, simd => refit_nodes(simd, nodes, &mut unions, &mut parents, &mut bounds_of));
        dispatch!(path, simd => spread_upwards(simd, &mut unions, &parents));
        dispatch!(path, simd => record_unions(simd, nodes, &unions));
        check_all(refused)
    }
}

/// Updates the items, and finds each node's parent and its union of its own items alone. Returns
/// the refused item of the lowest id.
#[inline(always)]
fn refit_nodes<S: Simd>(
    simd: S,
    nodes: &mut [Node],
    unions: &mut [Entry],
    parents: &mut [u32],
    bounds_of: &mut impl FnMut(u32) -> Aabb,
) -> Option<Item> {
    let mut refused = None;
    let mut fetched = [[[0.0; LANES]; WIDTH]; BATCH];
    let (mut ids, mut places) = ([0.0; (BATCH + 1) * WIDTH], [0.0; (BATCH + 1) * WIDTH]);
    let mut index = 0;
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
            *union = refit_items(simd, node, fetched, &mut refused);
            for slot in SetBits(node.subtrees(simd)) {
                parents[node.child(slot) as usize] = index;
            }
            index += 1;
        }
    }
    refused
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

/// Grows each node's union to hold its descendants'. It jumps about, so it reads only these two
/// small arrays.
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

/// Writes each subtree's union into its parent's node.
#[inline(always)]
fn record_unions<S: Simd>(simd: S, nodes: &mut [Node], unions: &[Entry]) {
    for node in nodes {
        for slot in SetBits(node.subtrees(simd)) {
            let (old, union) = (node.entry(slot), unions[node.child(slot) as usize]);
            let is_worn = old.tag().is_worn() | (union.0[TAG] == MOVED);
            let tag = old.tag().with_wear(is_worn);
            node.set_entry(slot, &union.labelled(old.child(), tag));
        }
    }
}
