//! Splits up to eight entries by trying every position along every axis.
//!
//! A subset of them is a byte. The area of every subset is tabulated once, so each candidate split,
//! at every level below, costs two look-ups. Ties fall to the id, the axis and the size of the left
//! side, never to the order in which the entries came.

use super::collapse::{BinaryTree, MAX_AREA, Subtree};
use crate::node::{CHILD, Entry, FACES, UPPER, areas, load_padded};
use crate::simd::{LANES, SetBits, Simd, Vector, enabled};

pub(super) const MAX_SWEPT: usize = LANES;

/// Row `i` hides entry `i` from the lanes, numbered as subsets of three entries, that lack it.
const MEMBERSHIP: [[f32; LANES]; 3] = {
    let (no, yes) = (f32::INFINITY, f32::NEG_INFINITY);
    [
        [no, yes, no, yes, no, yes, no, yes],
        [no, no, yes, yes, no, no, yes, yes],
        [no, no, no, no, yes, yes, yes, yes],
    ]
};

pub(super) struct Sweep {
    entries: [Entry; MAX_SWEPT],
    /// For each entry and axis, the subset that comes before it.
    before: [[u32; 4]; MAX_SWEPT],
    /// The faces of each subset's box, eight subsets to a row.
    faces: [[[f32; LANES]; LANES]; 32],
    areas: [[f32; LANES]; 32],
    /// Each subset's area times its size.
    costs: [[f32; LANES]; 32],
    order: [u8; MAX_SWEPT],
    placed: usize,
}

impl Default for Sweep {
    fn default() -> Self {
        Self {
            entries: [Entry::EMPTY; MAX_SWEPT],
            before: [[0; 4]; MAX_SWEPT],
            faces: [[[0.0; LANES]; LANES]; 32],
            areas: [[0.0; LANES]; 32],
            costs: [[0.0; LANES]; 32],
            order: [0; MAX_SWEPT],
            placed: 0,
        }
    }
}

impl Sweep {
    /// Adds the entries' subtree to `tree`, and returns it with its box.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        simd: S,
        entries: &[Entry],
        tree: &mut BinaryTree,
    ) -> (Subtree, Entry) {
        let columns = load_padded(simd, entries);
        let mut bounds = columns[0];
        for (entry, column) in self.entries.iter_mut().zip(columns) {
            entry.0 = column.to_array();
            bounds = bounds.min(column);
        }
        self.rank(simd, &simd.transpose(columns));
        self.tabulate(simd, entries.len());
        self.placed = 0;
        (
            self.subtree(simd, (1 << entries.len()) - 1, tree),
            Entry(bounds.to_array()),
        )
    }

    /// Writes the entries of the last run in their subtree's order.
    #[inline(always)]
    pub(super) fn write_in_order(&self, entries: &mut [Entry]) {
        for (entry, index) in entries.iter_mut().zip(self.order) {
            *entry = self.entries[usize::from(index) % MAX_SWEPT];
        }
    }

    #[inline(always)]
    fn rank<S: Simd>(&mut self, simd: S, rows: &[S::Vector; LANES]) {
        for (entry, before) in self.entries.iter().zip(&mut self.before) {
            let lower_ids = rows[CHILD].bits_less(simd.splat(entry.0[CHILD]));
            for axis in 0..3 {
                let (all, own) = (
                    rows[axis] - rows[UPPER + axis],
                    simd.splat(entry.centroid(axis)),
                );
                before[axis] = all.less(own) | all.equal(own) & lower_ids;
            }
        }
    }

    #[inline(always)]
    fn tabulate<S: Simd>(&mut self, simd: S, count: usize) {
        let mut rows = [simd.splat(f32::INFINITY); LANES];
        for (entry, membership) in self.entries.iter().zip(&MEMBERSHIP) {
            for face in FACES {
                rows[face] = rows[face].min(simd.splat(entry.0[face]).max(simd.load(membership)));
            }
        }
        self.record(simd, 0, &rows);
        // A split must leave something on its left.
        self.costs[0][0] = f32::INFINITY;
        for block in 1..1_usize << count.saturating_sub(3) {
            let newest = block.ilog2() as usize;
            let (without, entry) = (
                &self.faces[(block ^ 1 << newest) % 32],
                &self.entries[(3 + newest) % MAX_SWEPT],
            );
            for face in FACES {
                rows[face] = simd.load(&without[face]).min(simd.splat(entry.0[face]));
            }
            self.record(simd, block % 32, &rows);
        }
    }

    #[inline(always)]
    fn record<S: Simd>(&mut self, simd: S, block: usize, rows: &[S::Vector; LANES]) {
        for face in FACES {
            self.faces[block][face] = rows[face].to_array();
        }
        // Neither NaN nor negative zero is left, so costs can be compared by their bits.
        let areas = areas(rows).min(simd.splat(MAX_AREA)).max(simd.splat(0.0));
        let sizes = simd.load(&[0.0, 1.0, 1.0, 2.0, 1.0, 2.0, 2.0, 3.0])
            + simd.splat(block.count_ones() as f32);
        self.areas[block] = areas.to_array();
        self.costs[block] = (areas * sizes).to_array();
    }

    #[inline(always)]
    fn subtree<S: Simd>(&mut self, simd: S, subset: u32, tree: &mut BinaryTree) -> Subtree {
        let first = subset.trailing_zeros() as usize % MAX_SWEPT;
        match subset.count_ones() {
            1 => {
                self.place(first);
                Subtree::LEAF
            }
            2 => {
                let second = subset.ilog2() as usize;
                let swap = (first ^ second) * usize::from(self.before[first][0] & subset != 0);
                self.place(first ^ swap);
                self.place(second ^ swap);
                tree.join_leaves(self.areas.as_flattened()[subset as u8 as usize])
            }
            _ => self.split(simd, subset, tree),
        }
    }

    #[inline(always)]
    fn place(&mut self, index: usize) {
        self.order[self.placed % MAX_SWEPT] = index as u8;
        self.placed += 1;
    }

    fn split<S: Simd>(&mut self, simd: S, subset: u32, tree: &mut BinaryTree) -> Subtree {
        enabled!(simd, {
            let costs = self.costs.as_flattened();
            let mut best = u64::MAX;
            for first_on_right in SetBits(subset) {
                for axis in 0..3 {
                    let left = self.before[first_on_right][axis] & subset;
                    let cost = costs[left as u8 as usize] + costs[(subset ^ left) as u8 as usize];
                    let tie_break = (axis as u32) << 16 | left.count_ones() << 8 | left;
                    best = best.min(u64::from(cost.to_bits()) << 32 | u64::from(tie_break));
                }
            }
            let left = u32::from(best as u8);
            let children = [
                self.subtree(simd, left, tree),
                self.subtree(simd, subset ^ left, tree),
            ];
            tree.join(
                simd,
                children,
                self.areas.as_flattened()[subset as u8 as usize],
            )
        })
    }
}
