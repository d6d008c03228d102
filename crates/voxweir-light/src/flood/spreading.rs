//! Spreads one channel of light, from its brightest level down to 1.
//!
//! What a voxel costs does not depend on where light enters it. So the first time that a lit voxel
//! touches it, which is the brightest, decides its level.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u64x8};
use voxweir_voxel::Face;

use super::reach::{IN_REACH, voxels_in_reach};
use super::reading::{Blocks, Reader};
use super::strip_set::StripSet;
use super::window::{Bits, STRIPS, Strip, Volume, WIDTH, has_voxels, occupied_rows};
use crate::MAX_LIGHT;
use crate::optics::{FIRST_SIDE, FIRST_TOLL};

const TOP: usize = MAX_LIGHT as usize;

/// By level, the voxels that are to get it unless they are lit by then: lamps, and costly blocks.
type Deferred = [Vec<(Strip, usize)>; TOP + 1];

#[derive(Zeroable)]
pub(super) struct Levels {
    /// The voxels that have any light.
    pub(super) lit: Volume,
    /// Each bit of how far their levels are below 15. Counting down spares the open sky four writes.
    pub(super) dimming: [Volume; 4],
    /// The voxels that one round has reached, in the strips that it has changed.
    reached: Volume,
}

pub(super) struct Flood {
    pub(super) levels: Box<Levels>,
    /// The strips in which `lit` may not be empty, and those in which `dimming` may not.
    pub(super) lit: StripSet,
    pub(super) dimmed: StripSet,
    deferred: Deferred,
}

/// What a round has done.
#[derive(Default)]
struct Changes {
    strips: StripSet,
    /// Those strips, and the ones beside them whose rows a changed row touches.
    touched: StripSet,
    /// The strips that it left with no voxel to light.
    finished: StripSet,
}

/// By the rows of a strip that have changed, whether they touch the strip before, itself and the next.
static TOUCHED_STRIPS: [u8; 256] = {
    let (mut table, mut rows) = ([0; 256], 1);
    while rows < table.len() {
        table[rows] = (rows & 1 | 2 | rows >> 7 << 2) as u8;
        rows += 1;
    }
    table
};

impl Flood {
    pub(super) fn new() -> Self {
        Self {
            levels: bytemuck::zeroed_box(),
            lit: StripSet::default(),
            dimmed: StripSet::default(),
            deferred: Deferred::default(),
        }
    }

    #[inline(always)]
    pub(super) fn clear<S: Simd>(&mut self, simd: S) {
        let zero = u64x8::splat(simd, 0);
        for strip in self.lit.iter(simd) {
            self.levels.lit[strip].store(zero);
        }
        for strip in self.dimmed.iter(simd) {
            for plane in &mut self.levels.dimming {
                plane[strip].store(zero);
            }
        }
        (self.lit, self.dimmed) = Default::default();
    }

    #[inline(always)]
    pub(super) fn defer(&mut self, level: usize, strip: usize, voxels: Strip) {
        self.deferred[level].push((voxels, strip));
    }

    /// Spreads what has been deferred, and the level of 15 that `seeded` strips have been given.
    /// `finished` strips have no voxel left to light.
    #[inline(never)]
    pub(super) fn spread<S: Simd>(
        &mut self,
        simd: S,
        reader: &mut Reader<'_>,
        seeded: StripSet,
        mut finished: StripSet,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let has_details = reader.has_details;
                let mut due = seeded.grown(simd);
                self.lit = seeded;
                for level in (1..=TOP).rev() {
                    let mut changes = Changes::default();
                    due = due & IN_REACH[level] & !finished;
                    if level < TOP && !due.is_empty(simd) {
                        reader.read(simd, if has_details { due.grown(simd) } else { due });
                        if has_details {
                            self.reach::<S, true>(simd, reader.blocks, level, &due, &mut changes);
                        } else {
                            self.reach::<S, false>(simd, reader.blocks, level, &due, &mut changes);
                        }
                        let levels = &mut *self.levels;
                        for strip in changes.strips.iter(simd) {
                            levels.settle(strip, levels.reached[strip].load(simd), level);
                        }
                    } else if self.deferred[level].is_empty() {
                        continue;
                    }
                    self.settle_deferred(simd, level, &mut changes);
                    self.lit = self.lit | changes.strips;
                    self.dimmed = self.dimmed | changes.strips;
                    finished = finished | changes.finished;
                    due = changes.touched | changes.strips.above_and_below(simd);
                }
            },
        );
    }

    /// Finds the dark voxels that get `level` from a neighbour.
    #[inline(always)]
    fn reach<S: Simd, const HAS_DETAILS: bool>(
        &mut self,
        simd: S,
        blocks: &Blocks,
        level: usize,
        due: &StripSet,
        changes: &mut Changes,
    ) {
        let levels = &mut *self.levels;
        for word in due.words(simd) {
            let (mut changed, mut beside, mut unfinished) = (0, 0, 0);
            for bit in Bits(due.0[word % 8]) {
                let strip = WIDTH * word + bit;
                let dark = blocks.open[strip].load(simd) & !levels.lit[strip].load(simd);
                let dark = dark & voxels_in_reach(simd, level, strip);
                let mut voxels = dark & touched::<S, HAS_DETAILS>(simd, &levels.lit, blocks, strip);
                if HAS_DETAILS {
                    voxels = defer_costly(voxels, blocks, strip, level, &mut self.deferred);
                }
                let strips = u64::from(TOUCHED_STRIPS[occupied_rows(voxels) as usize]);
                levels.reached[strip].store(voxels);
                changed |= u64::from(strips != 0) << bit;
                beside |= strips.rotate_left(bit as u32);
                unfinished |= u64::from(has_voxels(dark ^ voxels)) << bit;
            }
            changes.strips.0[word % 8] = changed;
            // The outermost rows are never in reach, so no bit comes round from a word's other end.
            changes.touched.0[word % 8] = beside.rotate_right(1);
            changes.finished.0[word % 8] = due.0[word % 8] & !unfinished;
        }
    }

    #[inline(always)]
    fn settle_deferred<S: Simd>(&mut self, simd: S, level: usize, changes: &mut Changes) {
        for (voxels, strip) in &self.deferred[level] {
            let voxels = voxels.load(simd) & !self.levels.lit[*strip].load(simd);
            self.levels.settle(*strip, voxels, level);
            changes.strips.insert(*strip);
            for beside in [*strip + STRIPS - 1, *strip, *strip + 1] {
                changes.touched.insert(beside);
            }
        }
        self.deferred[level].clear();
    }
}

impl Levels {
    #[inline(always)]
    fn settle<S: Simd>(&mut self, strip: usize, voxels: u64x8<S>, level: usize) {
        self.lit[strip].add(voxels);
        for (bit, plane) in self.dimming.iter_mut().enumerate() {
            if (TOP - level) >> bit & 1 == 1 {
                plane[strip].add(voxels);
            }
        }
    }
}

/// The voxels of a strip into which a lit neighbour shines.
#[inline(always)]
fn touched<S: Simd, const HAS_SIDES: bool>(
    simd: S,
    lit: &Volume,
    blocks: &Blocks,
    strip: usize,
) -> u64x8<S> {
    // A closure would not be compiled for the vector instructions.
    macro_rules! past {
        ($voxels:expr, $face:ident, $step:expr) => {{
            let sides = blocks.details[FIRST_SIDE + Face::$face.index()].rows(strip, $step);
            match HAS_SIDES {
                true => $voxels & !u64x8::load_array_ref(simd, sides),
                false => $voxels,
            }
        }};
    }
    macro_rules! leaving {
        ($face:ident, $step:expr) => {
            past!(
                u64x8::load_array_ref(simd, lit.rows(strip, $step)),
                $face,
                $step
            )
        };
    }
    const UP: isize = WIDTH as isize;
    past!(leaving!(PosX, 0) << 1, NegX, 0)
        | past!(leaving!(NegX, 0) >> 1, PosX, 0)
        | past!(leaving!(PosY, -UP), NegY, 0)
        | past!(leaving!(NegY, UP), PosY, 0)
        | past!(leaving!(PosZ, -1), NegZ, 0)
        | past!(leaving!(NegZ, 1), PosZ, 0)
}

/// Puts off the voxels that cost more than 1 to their lower levels, and returns the rest.
#[inline(always)]
fn defer_costly<S: Simd>(
    voxels: u64x8<S>,
    blocks: &Blocks,
    strip: usize,
    level: usize,
    deferred: &mut Deferred,
) -> u64x8<S> {
    let mut tolls = [voxels; 4];
    for (bit, toll) in tolls.iter_mut().enumerate() {
        *toll &= blocks.details[FIRST_TOLL + bit][strip].load(voxels.simd);
    }
    let costly = tolls[0] | tolls[1] | tolls[2] | tolls[3];
    let mut left = costly;
    for toll in 1..level {
        if !has_voxels(left) {
            break;
        }
        let mut paying = left;
        for (bit, &plane) in tolls.iter().enumerate() {
            paying &= plane ^ (toll as u64 >> bit & 1).wrapping_sub(1);
        }
        if has_voxels(paying) {
            deferred[level - toll].push((Strip(paying.to_array()), strip));
            left ^= paying;
        }
    }
    voxels ^ costly
}
