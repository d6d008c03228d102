//! Joins faces into rectangles, in all 32 slices of a chunk at once.
//!
//! Like faces in a line form a *run*. Runs that start and end together, side by side, form a
//! *stack*, which is a rectangle. Neither step depends on a choice made elsewhere, so both are
//! plain bit arithmetic. A rectangle is known by its *anchor*, the face at its highest corner.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use voxweir_voxel::CHUNK_SIZE;

use super::anchors::Anchors;
use super::bit_volume::{BitVolume, ROWS, coordinates, row_at, row_stride, vector_starts};
use super::faces::Faces;
use super::masks::Masks;
use super::{Group, X, Y, Z};

#[derive(Zeroable)]
pub(super) struct Rectangles {
    /// The faces whose run goes on to the next face.
    run_goes_on: BitVolume,
    /// The last faces of the runs whose stack goes on to the next run.
    stack_goes_on: BitVolume,
}

/// The axes of runs and of stacks. Runs go along x where they can, since an addition follows them.
#[inline(always)]
const fn run_and_stack_axes(normal: usize) -> [usize; 2] {
    [[Y, Z], [X, Z], [X, Y]][normal]
}

impl Rectangles {
    /// Merges the faces at these heights, adds the anchors, and returns the number of faces.
    #[inline(always)]
    pub(super) fn merge<S: Simd, const NORMAL: usize>(
        &mut self,
        simd: S,
        faces: &Faces,
        masks: &Masks,
        group: Group,
        heights: Range<usize>,
        anchors: &mut Anchors,
    ) -> usize {
        let [run_axis, stack_axis] = run_and_stack_axes(NORMAL);
        let [along_u, along_v] = faces.mergeable(group);
        let (in_runs, in_stacks) = if NORMAL == X {
            (along_v, along_u)
        } else {
            (along_u, along_v)
        };
        let zero = S::u32s::splat(simd, 0);
        let mut area = zero;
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

                let visible = faces.visible.get(simd, row);
                anchors.add(simd, row, visible & !(goes_on | stack_goes_on));
                area += visible.count_ones();
            }
        }

        if run_axis == Y {
            self.run_goes_on.swap_x_and_y(simd);
        }
        if stack_axis == Y {
            self.stack_goes_on.swap_x_and_y(simd);
        }
        area.reduce_sum() as usize
    }

    /// How many faces an anchor's rectangle reaches back from it, along an axis in its plane.
    #[inline(always)]
    pub(super) fn reach<S: Simd>(&self, simd: S, normal: usize, anchor: usize, axis: usize) -> u32 {
        let goes_on = if axis == run_and_stack_axes(normal)[0] {
            &self.run_goes_on
        } else {
            &self.stack_goes_on
        };
        let ([x, y, z], row) = (coordinates(anchor), anchor / CHUNK_SIZE % ROWS);
        match axis {
            X => ones_below(goes_on.rows()[row], x),
            Y => ones_below(goes_on.rows()[row_at(x, z)], y),
            _ => goes_on.ones_before(simd, row, x),
        }
    }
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
