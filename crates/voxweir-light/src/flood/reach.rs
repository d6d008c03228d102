//! Where light of each level is near enough to reach the target.
//!
//! Light loses a level with every step along an axis. So it must be fewer steps away than its level.

use fearless_simd::{Simd, u64x8};

use super::strip_set::StripSet;
use super::window::{FIRST, LAST, STACKS, STRIPS, Strip, WIDTH, span};
use crate::MAX_LIGHT;

const LEVELS: usize = MAX_LIGHT as usize + 1;

/// The steps to the target along one axis.
const fn steps(coordinate: usize) -> usize {
    FIRST.saturating_sub(coordinate) + coordinate.saturating_sub(LAST)
}

/// By the level that is left after the steps along y, and then by stack, the voxels in reach.
const VOXELS: &[Strip; LEVELS * STACKS] = &{
    let (mut strips, mut index) = ([Strip([0; 8]); LEVELS * STACKS], 0);
    while index < 8 * strips.len() {
        let (level, z) = (index / (8 * STACKS), index % (8 * STACKS));
        if let Some(spare) = level.checked_sub(steps(z) + 1) {
            strips[index / 8].0[z % 8] = span(FIRST - spare, LAST + spare);
        }
        index += 1;
    }
    strips
};

/// For each strip, how far its entry in [`VOXELS`] is from the first entry of a level.
static OFFSETS: [i8; STRIPS] = {
    let (mut offsets, mut strip) = ([0; STRIPS], 0);
    while strip < STRIPS {
        offsets[strip] = (strip % STACKS) as i8 - (STACKS * steps(strip / STACKS)) as i8;
        strip += 1;
    }
    offsets
};

/// By level, the strips that have a voxel in reach.
pub(super) const IN_REACH: &[StripSet; LEVELS] = &{
    let (mut sets, mut index) = ([StripSet([0; 8]); LEVELS], 0);
    while index < LEVELS * STRIPS {
        let (level, strip) = (index / STRIPS, index % STRIPS);
        let z = 8 * (strip % STACKS);
        let nearest_z = if z < FIRST { z + 7 } else { z };
        if steps(strip / STACKS) + steps(nearest_z) < level {
            sets[level].0[strip / 64] |= 1 << (strip % 64);
        }
        index += 1;
    }
    sets
};

/// The voxels that are in reach at a level, of a strip that [has some](IN_REACH).
#[inline(always)]
pub(super) fn voxels_in_reach<S: Simd>(simd: S, level: usize, strip: usize) -> u64x8<S> {
    let index = (STACKS * level).wrapping_add_signed(OFFSETS[strip % STRIPS].into());
    VOXELS[index % VOXELS.len()].load(simd)
}

/// The steps to the target from the nearest of a strip's voxels, which must be in reach at some level.
pub(super) fn steps_to_target(voxels: &Strip, strip: usize) -> u8 {
    let (mut least, first_z) = (LEVELS, strip % STACKS * 8);
    for (z, row) in (first_z..).zip(voxels.0) {
        if row != 0 {
            let west = (row << (WIDTH - 1 - LAST)).leading_zeros() as usize;
            let east = (row >> FIRST).trailing_zeros() as usize;
            least = least.min(steps(z) + west.min(east).saturating_sub(LAST - FIRST));
        }
    }
    (least + steps(strip / STACKS)) as u8
}
