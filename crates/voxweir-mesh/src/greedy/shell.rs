//! The opaque cubes of a chunk and of its border, laid out so that any neighbour is one load away.

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use voxweir_voxel::{CHUNK_SIZE, Face};

use super::bit_volume::{
    BitPlane, BitVolume, MOST_LANES, load, row_at, spread, store, vector_starts,
};
use super::forms::{FormSet, Forms};
use super::source::{Source, first_voxel_towards};
use super::{PADDED_SIZE, X, Y, Z};
use crate::Neighbourhood;

const PADDED_ROWS: usize = PADDED_SIZE * PADDED_SIZE;

#[derive(Zeroable)]
pub(super) struct Shell {
    /// For a step of −1, 0 and 1 along x, the 34 × 34 rows in which bit x is voxel x + step.
    shifted: [[u32; PADDED_ROWS + MOST_LANES]; 3],
    /// The voxels that touch an edge or a corner, as `[y][z][x]` of their direction plus one. They
    /// are stale without ambient occlusion, which alone reads them.
    rim: [[[u32; 3]; 3]; 3],
}

impl Shell {
    /// The rows from the one that is `step` away from row (y, z) of the chunk.
    #[inline(always)]
    pub(super) fn rows_from(&self, y: usize, z: usize, step: [i32; 3]) -> &[u32] {
        let [x_step, y_step, z_step] = [
            (step[0] + 1) as usize,
            (step[1] + 1) as usize,
            (step[2] + 1) as usize,
        ];
        let row = (y % CHUNK_SIZE + y_step.min(2)) * PADDED_SIZE + z % CHUNK_SIZE + z_step.min(2);
        &self.shifted[x_step.min(2)][row..]
    }

    /// For each voxel of a vector of rows, whether the voxel `step` away is opaque.
    #[inline(always)]
    pub(super) fn opaque<S: Simd>(&self, simd: S, y: usize, z: usize, step: [i32; 3]) -> S::u32s {
        load(simd, self.rows_from(y, z, step))
    }

    pub(super) fn read_edges_and_corners(&mut self, source: &impl Source, forms: Forms<'_>) {
        let along = |first, axis| source.marked_along(first, axis, forms, FormSet::OPAQUE_CUBES);
        for (offset, bits) in Neighbourhood::OFFSETS
            .into_iter()
            .zip(self.rim.as_flattened_mut().as_flattened_mut())
        {
            let first = first_voxel_towards(offset);
            *bits = match offset {
                [0, 0, _] | [0, _, 0] | [_, 0, 0] => continue,
                [0, _, _] => along(first, X),
                [_, 0, _] => along(first, Y),
                [_, _, 0] => along(first, Z),
                _ => u32::from(forms.is(source.block(first), FormSet::OPAQUE_CUBES)),
            };
        }
    }

    /// Joins the chunk's voxels, those beyond its faces, and the rim.
    #[inline(always)]
    pub(super) fn assemble<S: Simd>(
        &mut self,
        simd: S,
        centre: &BitVolume,
        beyond: &[BitPlane; 6],
    ) {
        let side = |face: Face, y: usize| beyond[face.index()][y];
        for y in 0..CHUNK_SIZE {
            let ends = |[low, _, high]: [u32; 3], middle| [low >> y & 1, middle, high >> y & 1];
            let back = ends(self.rim[1][0], side(Face::NegZ, y));
            let front = ends(self.rim[1][2], side(Face::PosZ, y));
            let x_sides = [side(Face::NegX, y), side(Face::PosX, y)];
            self.set_height(
                simd,
                y + 1,
                &centre.rows()[row_at(y, 0)..],
                x_sides,
                [back, front],
            );
        }
        for (face, y, [back, [low, _, high], front]) in [
            (Face::NegY, 0, self.rim[0]),
            (Face::PosY, CHUNK_SIZE + 1, self.rim[2]),
        ] {
            self.set_height(simd, y, &beyond[face.index()], [low, high], [back, front]);
        }
    }

    /// Writes the 34 rows at one height, from the 32 in the middle, a bit for each of those at
    /// x = −1 and x = 32, and the two outer rows as the bit at −1, the row, and the bit at 32.
    #[inline(always)]
    fn set_height<S: Simd>(
        &mut self,
        simd: S,
        padded_y: usize,
        middle: &[u32],
        [low, high]: [u32; 2],
        outer_rows: [[u32; 3]; 2],
    ) {
        let first = padded_y * PADDED_SIZE;
        let [before, here, after] = &mut self.shifted;
        for z in vector_starts::<S>() {
            let rows = load(simd, &middle[z..]);
            store::<S>(
                (rows << 1) | spread(simd, u64::from(low >> z), 1),
                &mut before[first + 1 + z..],
            );
            store::<S>(rows, &mut here[first + 1 + z..]);
            store::<S>(
                (rows >> 1) | spread(simd, u64::from(high >> z), 1 << 31),
                &mut after[first + 1 + z..],
            );
        }
        for (index, [low, row, high]) in [
            (first, outer_rows[0]),
            (first + CHUNK_SIZE + 1, outer_rows[1]),
        ] {
            (before[index], here[index], after[index]) =
                (row << 1 | low, row, row >> 1 | high << 31);
        }
    }
}
