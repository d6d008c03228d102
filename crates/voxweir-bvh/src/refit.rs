//! Gives every item a new box, and keeps the tree's shape.

use crate::aabb::check_all;
use crate::executor::map_jobs;
use crate::node::{CHILD, Entry, FACES, Node, TAG, UPPER, WIDTH};
use crate::simd::{SetBits, Simd, Vector, dispatch};
use crate::sync::grain;
use crate::{Aabb, Bvh, Error, Executor, Item};

const NODES_IN_A_JOB: usize = grain(2048, 2);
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
    pub fn refit(
        &mut self,
        executor: &dyn Executor,
        bounds_of: impl Fn(u32) -> Aabb + Sync,
    ) -> Result<(), Error> {
        let path = self.path;
        let mut unions = vec![Entry::EMPTY; self.nodes.len()];
        let jobs = self
            .nodes
            .chunks_mut(NODES_IN_A_JOB)
            .zip(unions.chunks_mut(NODES_IN_A_JOB));
        let findings = map_jobs(executor, jobs.enumerate(), |(job, (nodes, unions))| {
            dispatch!(path, simd => {
                let mut findings = Findings::default();
                for (index, (node, union)) in (job * NODES_IN_A_JOB..).zip(nodes.iter_mut().zip(unions)) {
                    *union = refit_items(simd, node, &bounds_of, &mut findings.refused);
                    for slot in SetBits(node.subtrees(simd)) {
                        findings.parents.push((node.child(slot), index as u32));
                    }
                }
                findings
            })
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

    /// Moves every box by `offset`, in one quick pass, as when the origin of a large world moves.
    ///
    /// Each coordinate is rounded as an `f32` sum, which is exact for whole numbers up to 2²⁴.
    ///
    /// # Errors
    ///
    /// A box would become NaN or infinite. Then nothing moves.
    pub fn translate(&mut self, offset: [f32; 3]) -> Result<(), Error> {
        let moved = |Aabb { min, max }| {
            let add = |corner: [f32; 3]| [0, 1, 2].map(|axis| corner[axis] + offset[axis]);
            Aabb::new(add(min), add(max))
        };
        let Some(bounds) = self.bounds() else {
            return Ok(());
        };
        if !Item::new(0, moved(bounds)).is_valid() {
            return check_all(
                self.items()
                    .map(|item| Item::new(item.id, moved(item.bounds))),
            );
        }
        // Rounding is monotonic, so each box is still the exact union of its children.
        for node in self.nodes.iter_mut() {
            for face in FACES {
                let step = if face < UPPER {
                    offset[face]
                } else {
                    -offset[face - UPPER]
                };
                node.0[face]
                    .iter_mut()
                    .for_each(|coordinate| *coordinate += step);
            }
        }
        Ok(())
    }
}

/// Updates a node's items, and returns the union of those alone.
#[inline(always)]
fn refit_items<S: Simd>(
    simd: S,
    node: &mut Node,
    bounds_of: &impl Fn(u32) -> Aabb,
    refused: &mut Option<Item>,
) -> Entry {
    let items = node.items(simd);
    let mut union = simd.load(&Entry::EMPTY.0);
    if items == 0 {
        return Entry::EMPTY;
    }
    let mut columns = [union; WIDTH];
    for (row, column) in columns.iter_mut().enumerate() {
        *column = node.row(simd, row);
    }
    columns = simd.transpose(columns);
    let mut any_moved = false;
    for slot in SetBits(items) {
        let item = Item::new(node.child(slot), bounds_of(node.child(slot)));
        if item.is_valid() {
            let (old_tag, new) = (node.entry(slot).tag(), Entry::from_item(&item));
            let moved = simd.load(&new.0).equal(columns[slot]) & 0x77 != 0x77;
            any_moved |= moved;
            columns[slot] = simd.load(
                &new.labelled(item.id, old_tag.with_wear(old_tag.is_worn() | moved))
                    .0,
            );
        } else if refused.is_none_or(|refused| item.id < refused.id) {
            *refused = Some(item);
        }
        union = union.min(columns[slot]);
    }
    for (row, vector) in node.0.iter_mut().zip(simd.transpose(columns)) {
        *row = vector.to_array();
    }
    let mut union = Entry(union.to_array());
    (union.0[CHILD], union.0[TAG]) = (0.0, if any_moved { MOVED } else { 0.0 });
    union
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
