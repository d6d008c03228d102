//! Floods the voxels that are not opaque cubes, a level slice at a time, to find a chunk's passages.

use std::array;
use std::sync::Arc;

use bytemuck::Zeroable;
use voxweir_voxel::{CHUNK_SIZE, Face, FaceSet};

use super::bit_volume::side_of;
use super::details::Details;
use super::forms::Pass;
use super::masks::Masks;
use super::{X, Y};
use crate::passages::{Layout, MAX_HOLLOWS, Passages, Windows};

/// A maze could take far longer than its mesh. After this many steps, the rest is one hollow.
const MAX_STEPS: u32 = 1024;
const LAST: usize = CHUNK_SIZE - 1;

/// A word for each z, with a bit for each x.
type Slice = [u32; CHUNK_SIZE];

#[derive(Zeroable)]
#[repr(align(64))]
pub(super) struct Hollows {
    /// The open voxels that are in no hollow yet.
    unclaimed: [Slice; CHUNK_SIZE],
    /// The hollow that is being flooded, from y = −1 to 32. It is empty between floods.
    flooded: [Slice; CHUNK_SIZE + 2],
}

impl Hollows {
    #[inline(always)]
    pub(super) fn trace(&mut self, masks: &Masks, details: &Details, seams: FaceSet) -> Passages {
        let opaque: &[Slice] = masks.solid(Pass::OpaqueCubes).rows().as_chunks().0;
        for (open, opaque) in self
            .unclaimed
            .as_flattened_mut()
            .iter_mut()
            .zip(opaque.as_flattened())
        {
            *open = !opaque;
        }
        let mut layout = Layout {
            hollows: [[0; 6]; MAX_HOLLOWS],
            hollow_count: 0,
            unwalled: FaceSet::EMPTY,
            obstacles: obstacles(opaque),
        };
        for [x, y, z] in details.bulky_models.iter().map(|voxel| voxel.to_array()) {
            layout.obstacles[y / 2][z / 4] |= 1 << ((x & !1) | (z / 2 % 2));
        }
        for face in Face::ALL {
            if details.has_gap_in(face, masks.solid(Pass::OpaqueCubes))
                || !seams.contains(face) && is_unwalled(masks, opaque, face)
            {
                layout.unwalled = layout.unwalled.with(face);
            }
        }
        let (mut steps, mut top) = (MAX_STEPS, LAST);
        while let Some([x, y, z]) = self.highest_seed(top) {
            let index = usize::from(layout.hollow_count);
            layout.hollow_count += 1;
            self.flooded[y + 1][z] = 1 << x;
            if index + 1 == MAX_HOLLOWS || !self.flood(y, &mut steps) {
                layout.hollows[index] = windows(&self.unclaimed);
                self.flooded.fill([0; CHUNK_SIZE]);
                break;
            }
            layout.hollows[index] = windows(&self.flooded[1..=CHUNK_SIZE]);
            let flooded = self.flooded[1..].as_flattened_mut();
            for (open, flooded) in self.unclaimed.as_flattened_mut().iter_mut().zip(flooded) {
                *open &= !std::mem::take(flooded);
            }
            top = y;
        }
        Passages(Arc::new(layout))
    }

    /// An unclaimed voxel on a side of the chunk. A hollow that touches none leads nowhere.
    #[inline(always)]
    fn highest_seed(&self, top: usize) -> Option<[usize; 3]> {
        for y in (0..=top).rev() {
            let inner = if y % LAST == 0 {
                u32::MAX
            } else {
                1 | 1 << LAST
            };
            let mut rim = self.unclaimed[y];
            rim[1..LAST].iter_mut().for_each(|row| *row &= inner);
            if union(&rim) != 0 {
                let z = rim.iter().position(|&row| row != 0)?;
                return Some([rim[z].trailing_zeros() as usize, y, z]);
            }
        }
        None
    }

    /// Spreads from a seed at this height, and returns false if the steps ran out.
    #[inline(always)]
    fn flood(&mut self, seed_y: usize, steps: &mut u32) -> bool {
        let (mut due, mut is_first) = (1_u32 << seed_y, true);
        while let Some(y) = due.checked_ilog2() {
            due ^= 1 << y;
            let open = &self.unclaimed[y as usize];
            let [below, here, above] = [0, 1, 2].map(|step| &self.flooded[y as usize + step]);
            let mut wet = slice_of(|z| (below[z] | here[z] | above[z]) & open[z]);
            if !std::mem::take(&mut is_first) && !differ(&wet, here) {
                continue;
            }
            if !differ(open, &[u32::MAX; CHUNK_SIZE]) {
                wet = *open;
            }
            while differ(&wet, open) {
                let Some(left) = steps.checked_sub(1) else {
                    return false;
                };
                *steps = left;
                let before = wet;
                wet = spread(&before, open);
                if !differ(&wet, &before) {
                    break;
                }
            }
            self.flooded[y as usize + 1] = wet;
            due |= (1 << y) << 1 | (1 << y) >> 1;
        }
        true
    }
}

#[inline(always)]
fn slice_of(row: impl Fn(usize) -> u32) -> Slice {
    let mut slice = [0; CHUNK_SIZE];
    for (z, word) in slice.iter_mut().enumerate() {
        *word = row(z);
    }
    slice
}

#[inline(always)]
fn union(rows: &[u32]) -> u32 {
    rows.iter().fold(0, |union, row| union | row)
}

#[inline(always)]
fn differ(a: &Slice, b: &Slice) -> bool {
    union(&slice_of(|z| a[z] ^ b[z])) != 0
}

/// One step along z and −x. Along +x, a carry runs to the end of the open voxels.
#[inline(always)]
fn spread(wet: &Slice, open: &Slice) -> Slice {
    let mut padded = [0; CHUNK_SIZE + 2];
    padded[1..=CHUNK_SIZE].copy_from_slice(wet);
    slice_of(|z| {
        let reached = (padded[z] | padded[z + 2] | wet[z] | wet[z] >> 1) & open[z];
        reached | (open[z].wrapping_add(reached) ^ open[z]) & open[z]
    })
}

/// Where the voxels of 32 slices meet each side.
#[inline(always)]
fn windows(slices: &[Slice]) -> [Windows; 6] {
    let mut sides = [0; 6];
    let mut add = |face: Face, v: usize, row: u32| {
        sides[face.index()] |= Windows::from(row) << (8 * v);
    };
    for (v, four) in slices.as_chunks::<4>().0.iter().enumerate() {
        let any = slice_of(|z| four[0][z] | four[1][z] | four[2][z] | four[3][z]);
        let (mut low, mut high) = (0, 0);
        for (u, rows) in any.as_chunks::<4>().0.iter().enumerate() {
            low |= (union(rows) & 1) << u;
            high |= (union(rows) >> LAST) << u;
        }
        add(Face::NegX, v, low);
        add(Face::PosX, v, high);
        add(Face::NegZ, v, fours(any[0]));
        add(Face::PosZ, v, fours(any[LAST]));
        add(Face::NegY, v, fours(union(&slices[0][4 * v..][..4])));
        add(Face::PosY, v, fours(union(&slices[LAST][4 * v..][..4])));
    }
    sides
}

/// A bit for each four bits, which is set if any of them is.
#[inline(always)]
fn fours(row: u32) -> u32 {
    let pairs = row | row >> 1;
    let bits = (pairs | pairs >> 2) & 0x1111_1111;
    let bits = (bits | bits >> 3) & 0x0303_0303;
    let bits = (bits | bits >> 6) & 0x000f_000f;
    (bits | bits >> 12) & 0xff
}

#[inline(always)]
fn obstacles(opaque: &[Slice]) -> [[u32; 8]; 16] {
    const EVEN: u32 = 0x5555_5555;
    array::from_fn(|y| {
        let pairs = slice_of(|z| {
            let row = opaque[2 * y][z] | opaque[2 * y + 1][z];
            (row | row >> 1) & EVEN
        });
        array::from_fn(|z| {
            let [a, b, c, d] = pairs.as_chunks().0[z];
            a | b | (c | d) << 1
        })
    })
}

#[inline(always)]
fn is_unwalled(masks: &Masks, opaque: &[Slice], face: Face) -> bool {
    let side = side_of(face);
    let covered = |y: usize| {
        let beyond = &masks.shell.rows_from(y, 0, face.normal())[..CHUNK_SIZE];
        slice_of(|z| opaque[y][z] & beyond[z])
    };
    match face.axis() {
        X => (0..CHUNK_SIZE).any(|y| union(&covered(y)) >> side & 1 == 1),
        Y => union(&covered(side)) != 0,
        _ => (0..CHUNK_SIZE).any(|y| covered(y)[side] != 0),
    }
}
