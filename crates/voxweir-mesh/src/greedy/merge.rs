//! Joins faces into rectangles, in all 32 slices of a chunk at once.
//!
//! Like faces in a line form a *run*. Runs that start and end together, side by side, form a
//! *stack*, which is a rectangle. Neither step depends on a choice made elsewhere, so both are
//! plain bit arithmetic. A rectangle is known by its *anchor*, the face at its highest corner.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u32x8};
use voxweir_voxel::CHUNK_SIZE;

use super::bit_volume::{BitVolume, ROWS, load, row_at, row_stride, store, vector_starts};
use super::faces::Faces;
use super::masks::Masks;
use super::{Group, X, Y, Z};

const LANE_NUMBERS: [u32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

#[derive(Zeroable)]
pub(super) struct Rectangles {
    /// The faces whose run goes on to the next face.
    run_goes_on: BitVolume,
    /// The last faces of the runs whose stack goes on to the next run.
    stack_goes_on: BitVolume,
    /// A circular queue of the rows that hold anchors: their numbers, and the anchors.
    queued_rows: [u32; ROWS + LANE_NUMBERS.len()],
    queued_anchors: [u32; ROWS + LANE_NUMBERS.len()],
    queue_len: usize,
}

/// The axes of runs and of stacks. Runs go along x where they can, since an addition follows them.
#[inline(always)]
const fn run_and_stack_axes(normal: usize) -> [usize; 2] {
    [[Y, Z], [X, Z], [X, Y]][normal]
}

impl Rectangles {
    /// Merges the faces at these heights, and returns the number of rectangles.
    #[inline(always)]
    pub(super) fn merge<S: Simd, const NORMAL: usize>(
        &mut self,
        simd: S,
        faces: &Faces,
        masks: &Masks,
        group: Group,
        heights: Range<usize>,
    ) -> usize {
        let [run_axis, stack_axis] = run_and_stack_axes(NORMAL);
        let [along_u, along_v] = faces.mergeable(group);
        let (in_runs, in_stacks) = if NORMAL == X {
            (along_v, along_u)
        } else {
            (along_u, along_v)
        };
        let zero = S::u32s::splat(simd, 0);
        let (mut count, mut queue_len) = (zero, 0);
        // For runs along y, the state of each vector of rows one step down.
        let mut below = [(zero, zero); CHUNK_SIZE / 4];
        for y in heights {
            for (z, (matched_below, either_below)) in vector_starts::<S>().zip(&mut below) {
                let row = row_at(y, z);
                let goes_on = links(simd, in_runs, masks, row, run_axis);
                let beside_goes_on =
                    links(simd, in_runs, masks, row + row_stride(stack_axis), run_axis);
                let like_beside = links(simd, in_stacks, masks, row, stack_axis);
                let (both, either) = (goes_on & beside_goes_on, goes_on | beside_goes_on);

                // A mark starts where two like runs start together, and travels while both go on.
                let marks = if run_axis == X {
                    both + (like_beside & !(either << 1))
                } else {
                    let marks = *matched_below | (like_beside & !*either_below);
                    (*matched_below, *either_below) = (marks & both, either);
                    marks
                };
                let stack_goes_on = marks & !either;
                self.run_goes_on.set::<S>(row, goes_on);
                self.stack_goes_on.set::<S>(row, stack_goes_on);

                let anchors = faces.visible.get(simd, row) & !(goes_on | stack_goes_on);
                let has_anchors = anchors.simd_ne(zero);
                let rows = load(simd, &LANE_NUMBERS) + row as u32;
                store::<S>(
                    rows.compress(has_anchors),
                    &mut self.queued_rows[queue_len..],
                );
                store::<S>(
                    anchors.compress(has_anchors),
                    &mut self.queued_anchors[queue_len..],
                );
                queue_len += has_anchors.to_bitmask().count_ones() as usize;
                count += anchors.count_ones();
            }
        }
        self.queue_len = queue_len;
        if run_axis == Y {
            self.run_goes_on.swap_x_and_y(simd);
        }
        if stack_axis == Y {
            self.stack_goes_on.swap_x_and_y(simd);
        }
        count.reduce_sum() as usize
    }

    /// The place in the queue at which [`pop_anchor`](Self::pop_anchor) starts.
    #[inline(always)]
    pub(super) fn cursor(&self) -> Cursor {
        Cursor {
            head: 0,
            tail: self.queue_len,
        }
    }

    /// The x, y and z of the next anchor.
    ///
    /// A row gives up one anchor, and goes to the back of the queue if it has more. Unlike a loop
    /// over each row's bits, that has no branch to mispredict.
    #[inline(always)]
    pub(super) fn pop_anchor(&mut self, cursor: &mut Cursor) -> [usize; 3] {
        let (row, anchors) = (
            self.queued_rows[cursor.head % ROWS],
            self.queued_anchors[cursor.head % ROWS],
        );
        let rest = anchors & anchors.wrapping_sub(1);
        self.queued_rows[cursor.tail % ROWS] = row;
        self.queued_anchors[cursor.tail % ROWS] = rest;
        cursor.head += 1;
        cursor.tail += usize::from(rest != 0);
        let (x, row) = (
            anchors.trailing_zeros() as usize % CHUNK_SIZE,
            row as usize % ROWS,
        );
        [x, row / CHUNK_SIZE, row % CHUNK_SIZE]
    }

    /// How many faces an anchor's rectangle reaches back from it, along an axis in its plane.
    #[inline(always)]
    pub(super) fn reach<S: Simd>(
        &self,
        simd: S,
        normal: usize,
        [x, y, z]: [usize; 3],
        axis: usize,
    ) -> u32 {
        let goes_on = if axis == run_and_stack_axes(normal)[0] {
            &self.run_goes_on
        } else {
            &self.stack_goes_on
        };
        match axis {
            X => ones_below(goes_on.rows()[row_at(y, z)], x),
            Y => ones_below(goes_on.rows()[row_at(x, z)], y),
            _ => {
                let mut reach = 0;
                loop {
                    let rows = u32x8::from_slice(
                        simd,
                        goes_on.rows_before::<8>(row_at(y, z) - reach as usize),
                    );
                    let ends = (rows & (1 << x)).simd_eq(0).to_bitmask() as u8;
                    reach += ends.leading_zeros();
                    if ends != 0 {
                        return reach;
                    }
                }
            }
        }
    }
}

/// A place in the queue of anchors, apart from the queue so that it stays in registers.
pub(super) struct Cursor {
    head: usize,
    tail: usize,
}

/// The faces that can merge with the next one along an axis.
#[inline(always)]
fn links<S: Simd>(
    simd: S,
    mergeable: &BitVolume,
    masks: &Masks,
    row: usize,
    axis: usize,
) -> S::u32s {
    mergeable.get(simd, row)
        & mergeable.next(simd, row, axis)
        & masks.same_as_next[axis].get(simd, row)
}

/// The length of the unbroken line of set bits that ends just below `bit`.
#[inline(always)]
fn ones_below(word: u32, bit: usize) -> u32 {
    ((word << 1) << (31 - bit)).leading_ones()
}
