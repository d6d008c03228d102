//! Finds the blocks that emit light.

use std::cmp::Reverse;

use fearless_simd::prelude::*;
use voxweir_voxel::{Chunk, ChunkData, VoxelPos};

use super::reach::{IN_REACH, steps_to_target, voxels_in_reach};
use super::selection::Selection;
use super::sifting::sift;
use super::spreading::Flood;
use super::strip_set::CROSSING;
use super::window::{Bits, STACKS, Strip, has_voxels, octet_of};
use crate::optics::{EMITS, Optics};
use crate::{Lighter, MAX_LIGHT};

/// The voxels of one strip that have the same emission.
struct Group {
    voxels: Strip,
    strip: usize,
    emission: [u8; 3],
    /// The steps from the nearest of them to the target. Light of that level or less does not arrive.
    steps: u8,
}

impl Group {
    /// [`Lamps::find`] counts the steps once every group is whole.
    fn new(voxels: Strip, strip: usize, emission: [u8; 3]) -> Self {
        Self {
            voxels,
            strip,
            emission,
            steps: 0,
        }
    }

    /// The most light of a colour that it may bring to the target, if its own is dimmed by so much.
    fn arriving(&self, colour: usize, dimming: u8) -> u8 {
        self.emission[colour].saturating_sub(self.steps + dimming)
    }
}

#[derive(Default)]
pub(super) struct Lamps(Vec<Group>);

impl Lamps {
    /// Lists the window's lamps, but for some that are too far or too dim to matter. `with_lamps` has a
    /// bit for each chunk that may have any.
    #[inline(always)]
    pub(super) fn find<S: Simd>(
        &mut self,
        simd: S,
        lighter: &Lighter,
        chunks: &[&Chunk; 27],
        with_lamps: u64,
    ) {
        self.0.clear();
        for index in Bits(with_lamps) {
            let chunk = chunks[index];
            let (brightest, only) = survey(chunk, &lighter.table);
            let selection = Selection::new(chunk, &lighter.table, EMITS);
            let in_reach = IN_REACH[brightest] & CROSSING[index / 3];
            for strip in sift(simd, &selection, &in_reach).iter(simd) {
                let rows = selection.rows::<S, true, true>(simd, octet_of(strip));
                let rows = [rows >> 16, rows << 16, rows << 48][index % 3];
                let rows = rows & voxels_in_reach(simd, brightest, strip);
                if has_voxels(rows) {
                    let voxels = Strip(rows.to_array());
                    match only {
                        Some(emission) => self.0.push(Group::new(voxels, strip, emission)),
                        None => self.push_each(&voxels, strip, chunk, &lighter.table),
                    }
                }
            }
        }
        for group in &mut self.0 {
            group.steps = steps_to_target(&group.voxels, group.strip);
        }
    }

    #[inline(never)]
    fn push_each(&mut self, voxels: &Strip, strip: usize, chunk: &Chunk, table: &[Optics]) {
        let first = self.0.len();
        for (row, &bits) in voxels.0.iter().enumerate() {
            for x in Bits(bits) {
                let [x_in, y, z] =
                    [x, strip / STACKS, strip % STACKS * 8 + row].map(|c| (c + 16) % 32);
                let emission = Optics::find(table, chunk.get(VoxelPos::new(x_in, y, z))).emission;
                let same = (first..self.0.len()).rfind(|&it| self.0[it].emission == emission);
                let group = same.unwrap_or_else(|| {
                    self.0.push(Group::new(Strip([0; 8]), strip, emission));
                    self.0.len() - 1
                });
                self.0[group].voxels.0[row] |= 1 << x;
            }
        }
    }

    /// The colours that some lamp may bring to the target.
    pub(super) fn colours_brightest_first(&self) -> impl Iterator<Item = usize> + use<> {
        let mut colours = [0, 1, 2].map(|colour| (Reverse(self.brightest(colour)), colour));
        colours.sort_unstable();
        let lit = colours.into_iter().filter(|&(level, _)| level.0 > 0);
        lit.map(|(_, colour)| colour)
    }

    fn brightest(&self, colour: usize) -> u8 {
        let levels = self.0.iter().map(|group| group.arriving(colour, 0));
        levels.max().unwrap_or(0)
    }

    /// By how much `colour` is dimmer than `other`, if that is the same for every lamp whose light may
    /// arrive. It is then so in every voxel of the target, and needs no flood of its own.
    pub(super) fn dimming(&self, colour: usize, other: usize) -> Option<u8> {
        let dimming = self.brightest(other).checked_sub(self.brightest(colour))?;
        let mut groups = self.0.iter();
        groups
            .all(|it| it.arriving(colour, 0) == it.arriving(other, dimming))
            .then_some(dimming)
    }

    /// Starts the flood anew with one colour of the lamps.
    #[inline(always)]
    pub(super) fn seed<S: Simd>(&self, simd: S, colour: usize, flood: &mut Flood) {
        flood.clear(simd);
        for group in self.0.iter().filter(|group| group.arriving(colour, 0) > 0) {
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
