//! Finds the blocks that emit light.

use std::cmp::Reverse;

use fearless_simd::prelude::*;
use voxweir_voxel::{Chunk, ChunkData, VoxelPos};

use super::selection::Selection;
use super::spreading::Flood;
use super::window::{Bits, IN_REACH, Strip, WIDTH, occupied_rows, span_of_level};
use crate::optics::{EMITS, Optics};
use crate::{Lighter, MAX_LIGHT};

/// The voxels of one strip that have the same emission.
struct Group {
    voxels: Strip,
    strip: usize,
    emission: [u8; 3],
}

#[derive(Default)]
pub(super) struct Lamps(Vec<Group>);

impl Lamps {
    /// Lists the window's lamps, but for some that are too far or too dim to matter.
    #[inline(always)]
    pub(super) fn find<S: Simd>(&mut self, simd: S, lighter: &Lighter, chunks: &[&Chunk; 27]) {
        self.0.clear();
        if lighter.flags & EMITS == 0 {
            return;
        }
        for (index, chunk) in chunks.iter().enumerate() {
            let (brightest, only) = survey(chunk, &lighter.table);
            if brightest == 0 {
                continue;
            }
            let (selection, _) = Selection::new(chunk, &lighter.table, EMITS);
            let [across, along, up] = [index % 3, index / 3 % 3, index / 9];
            let layers = [0xffff, 0xffff_ffff << 16, 0xffff << 48][up];
            for stack in [0..2, 2..6, 6..8][along].clone() {
                for y in Bits(IN_REACH[brightest].0[stack] & layers) {
                    let octet = (stack + 2) % 4 + 4 * ((y + 16) % 32);
                    if !selection.may_have(simd, octet) {
                        continue;
                    }
                    let rows = selection.rows::<S, true, true>(simd, octet);
                    let rows = [rows >> 16, rows << 16, rows << 48][across];
                    let rows = rows & span_of_level(brightest);
                    if occupied_rows(rows) != 0 {
                        let (voxels, strip) = (Strip(rows.to_array()), y + WIDTH * stack);
                        match only {
                            Some(emission) => self.0.push(Group {
                                voxels,
                                strip,
                                emission,
                            }),
                            None => self.push_each(&voxels, strip, chunk, &lighter.table),
                        }
                    }
                }
            }
        }
    }

    #[inline(never)]
    fn push_each(&mut self, voxels: &Strip, strip: usize, chunk: &Chunk, table: &[Optics]) {
        let first = self.0.len();
        for (row, &bits) in voxels.0.iter().enumerate() {
            for x in Bits(bits) {
                let [x_in, y, z] = [x, strip, strip / WIDTH * 8 + row].map(|c| (c + 16) % 32);
                let emission = Optics::find(table, chunk.get(VoxelPos::new(x_in, y, z))).emission;
                let same = (first..self.0.len()).rfind(|&it| self.0[it].emission == emission);
                let group = same.unwrap_or_else(|| {
                    self.0.push(Group {
                        voxels: Strip([0; 8]),
                        strip,
                        emission,
                    });
                    self.0.len() - 1
                });
                self.0[group].voxels.0[row] |= 1 << x;
            }
        }
    }

    /// The colours that some lamp has.
    pub(super) fn colours_brightest_first(&self) -> impl Iterator<Item = usize> + use<> {
        let mut colours = [0, 1, 2].map(|colour| (Reverse(self.brightest(colour)), colour));
        colours.sort_unstable();
        let lit = colours.into_iter().filter(|&(level, _)| level.0 > 0);
        lit.map(|(_, colour)| colour)
    }

    fn brightest(&self, colour: usize) -> u8 {
        let levels = self.0.iter().map(|group| group.emission[colour]);
        levels.max().unwrap_or(0)
    }

    /// By how much `colour` is dimmer than `other`, if that is the same for every lamp. It is then so in
    /// every voxel, and needs no flood of its own.
    pub(super) fn dimming(&self, colour: usize, other: usize) -> Option<u8> {
        let dimming = self.brightest(other).checked_sub(self.brightest(colour))?;
        let mut emissions = self.0.iter().map(|group| group.emission);
        emissions
            .all(|it| it[colour] == it[other].saturating_sub(dimming))
            .then_some(dimming)
    }

    /// Starts the flood anew with one colour of the lamps.
    #[inline(always)]
    pub(super) fn seed<S: Simd>(&self, simd: S, colour: usize, flood: &mut Flood) {
        flood.clear(simd);
        for group in self.0.iter().filter(|group| group.emission[colour] > 0) {
            flood.defer(group.emission[colour].into(), group.strip, group.voxels);
        }
    }
}

/// The most light that a block of the chunk may emit, and the emission of all its lamps if they have one.
#[inline]
fn survey(chunk: &Chunk, table: &[Optics]) -> (usize, Option<[u8; 3]>) {
    let palette = match chunk.data() {
        ChunkData::Uniform(block) => &[block],
        ChunkData::Indexed { palette, .. } => palette,
        ChunkData::Direct(_) => return (MAX_LIGHT.into(), None),
    };
    let (mut brightest, mut only) = (0, None);
    for &block in palette {
        let Optics { flags, emission } = Optics::find(table, block);
        if flags & EMITS != 0 {
            only = (brightest == 0 || only == Some(emission)).then_some(emission);
            brightest = emission.into_iter().fold(brightest, u8::max);
        }
    }
    (brightest.into(), only)
}
