//! Spreads one channel of light, from its brightest level down to 1.
//!
//! What a voxel costs does not depend on where light enters it. So the first time that a lit voxel
//! touches it, which is the brightest, decides its level.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u64x8};
use voxweir_voxel::Face;

use super::reading::{Blocks, Reader};
use super::window::{
    Bits, IN_REACH, STACKS, STRIPS, Strip, StripSet, Volume, WIDTH, occupied_rows, span_of_level,
};
use crate::MAX_LIGHT;
use crate::optics::{FIRST_SIDE, FIRST_TOLL};

const TOP: usize = MAX_LIGHT as usize;

/// By level, the voxels that are to get it unless they are lit by then: lamps, and costly blocks.
type Deferred = [Vec<(Strip, usize)>; TOP + 1];

#[derive(Zeroable)]
pub(super) struct Levels {
    /// The voxels that have any light.
    pub(super) lit: Volume,
    /// Each bit of their levels. A level of 15 sets none, which spares the open sky four writes.
    pub(super) planes: Volume<[Strip; 4]>,
    /// The voxels that one round has reached, and their strips.
    reached: Volume,
    reached_strips: Volume<u16>,
}

pub(super) struct Flood {
    pub(super) levels: Box<Levels>,
    /// The strips in which `lit` may not be empty, and those in which `planes` may not.
    pub(super) lit: StripSet,
    dimmed: StripSet,
    deferred: Deferred,
}

/// The strips that a round has changed, and those beyond their first and last rows.
#[derive(Default)]
struct Changes {
    strips: StripSet,
    first_rows: StripSet,
    last_rows: StripSet,
}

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
        for stack in 0..STACKS {
            for y in Bits(self.lit.0[stack]) {
                self.levels.lit[y + WIDTH * stack].store(zero);
            }
            for y in Bits(self.dimmed.0[stack]) {
                for plane in &mut self.levels.planes[y + WIDTH * stack] {
                    plane.store(zero);
                }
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
        finished: StripSet,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let has_details = reader.has_details();
                let mut due = seeded.grown();
                self.lit = seeded;
                for level in (1..=TOP).rev() {
                    let mut changes = Changes::default();
                    due = due & IN_REACH[level] & !finished;
                    if level < TOP && !due.is_empty() {
                        reader.read(simd, if has_details { due.grown() } else { due });
                        let count = if has_details {
                            self.reach::<S, true>(simd, reader.blocks, level, &due, &mut changes)
                        } else {
                            self.reach::<S, false>(simd, reader.blocks, level, &due, &mut changes)
                        };
                        for index in 0..count {
                            let voxels = self.levels.reached[index].load(simd);
                            let strip = self.levels.reached_strips[index].into();
                            self.levels.settle(strip, voxels, level);
                        }
                    } else if self.deferred[level].is_empty() {
                        continue;
                    }
                    self.settle_deferred(simd, level, &mut changes);
                    self.lit = self.lit | changes.strips;
                    self.dimmed = self.dimmed | changes.strips;
                    due = changes.surroundings();
                }
            },
        );
    }

    /// Lists the dark voxels that get `level` from a neighbour, and returns how many strips have any.
    #[inline(always)]
    fn reach<S: Simd, const HAS_DETAILS: bool>(
        &mut self,
        simd: S,
        blocks: &Blocks,
        level: usize,
        due: &StripSet,
        changes: &mut Changes,
    ) -> usize {
        let (levels, mut count) = (&mut *self.levels, 0);
        let near = u64x8::splat(simd, span_of_level(level));
        for stack in 0..STACKS {
            let (mut changed, mut first_rows, mut last_rows) = (0, 0, 0);
            for y in Bits(due.0[stack]) {
                let strip = y + WIDTH * stack;
                let dark = blocks.open[strip].load(simd) & !levels.lit[strip].load(simd) & near;
                let mut voxels = dark & touched::<S, HAS_DETAILS>(simd, &levels.lit, blocks, strip);
                if HAS_DETAILS {
                    voxels = defer_costly(voxels, blocks, strip, level, &mut self.deferred);
                }
                let rows = occupied_rows(voxels);
                levels.reached[count].store(voxels);
                levels.reached_strips[count] = strip as u16;
                count += usize::from(rows != 0);
                changed |= u64::from(rows != 0) << y;
                first_rows |= (rows & 1) << y;
                last_rows |= rows >> 7 << y;
            }
            changes.strips.0[stack] = changed;
            changes.first_rows.0[stack] = first_rows;
            changes.last_rows.0[stack] = last_rows;
        }
        count
    }

    #[inline(always)]
    fn settle_deferred<S: Simd>(&mut self, simd: S, level: usize, changes: &mut Changes) {
        for (voxels, strip) in &self.deferred[level] {
            let voxels = voxels.load(simd) & !self.levels.lit[*strip].load(simd);
            self.levels.settle(*strip, voxels, level);
            changes.strips.insert(*strip);
            changes.first_rows.insert(*strip);
            changes.last_rows.insert(*strip);
        }
        self.deferred[level].clear();
    }
}

impl Levels {
    #[inline(always)]
    fn settle<S: Simd>(&mut self, strip: usize, voxels: u64x8<S>, level: usize) {
        self.lit[strip].add(voxels);
        for (bit, plane) in self.planes[strip].iter_mut().enumerate() {
            plane.add(voxels & ((level % TOP) as u64 >> bit & 1).wrapping_neg());
        }
    }
}

impl Changes {
    /// The strips with a voxel that touches a changed one.
    #[inline(always)]
    fn surroundings(&self) -> StripSet {
        StripSet(std::array::from_fn(|stack| {
            let own = self.strips.0[stack];
            let before = self.last_rows.0[(stack + STACKS - 1) % STACKS];
            own | own << 1 | own >> 1 | before | self.first_rows.0[(stack + 1) % STACKS]
        }))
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
        ($voxels:expr, $face:ident, $strip:expr) => {
            match HAS_SIDES {
                true => {
                    $voxels & !blocks.details[FIRST_SIDE + Face::$face.index()][$strip].load(simd)
                }
                false => $voxels,
            }
        };
    }
    macro_rules! leaving {
        ($face:ident, $strip:expr) => {
            past!(lit[$strip].load(simd), $face, $strip)
        };
    }
    let (before, after) = (strip + STRIPS - WIDTH, strip + WIDTH);
    let southward = leaving!(PosZ, before).slide::<7>(leaving!(PosZ, strip));
    let northward = leaving!(NegZ, strip).slide::<1>(leaving!(NegZ, after));
    past!(leaving!(PosX, strip) << 1, NegX, strip)
        | past!(leaving!(NegX, strip) >> 1, PosX, strip)
        | past!(leaving!(PosY, strip + STRIPS - 1), NegY, strip)
        | past!(leaving!(NegY, strip + 1), PosY, strip)
        | past!(southward, NegZ, strip)
        | past!(northward, PosZ, strip)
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
        if occupied_rows(left) == 0 {
            break;
        }
        let mut paying = left;
        for (bit, &plane) in tolls.iter().enumerate() {
            paying &= plane ^ (toll as u64 >> bit & 1).wrapping_sub(1);
        }
        if occupied_rows(paying) != 0 {
            deferred[level - toll].push((Strip(paying.to_array()), strip));
            left ^= paying;
        }
    }
    voxels ^ costly
}
