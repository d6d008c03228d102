//! Finds a place from which to see the world.

use std::cmp::Reverse;
use std::ops::Range;

use voxweir_voxel::{Block, BlockPos};

use super::regions::slot_of;
use super::survey::remoteness;
use super::{AnvilWorld, Shared};
use crate::region_file::Listed;
use crate::{Decoder, Fault, GameChunk, ReadError, SLOTS, Section};

/// The search gives up after this many chunks. A region's header counts as one, and a chunk that is past a limit as many.
const MOST_TRIED: usize = 8192;
const COST_OF_A_HUGE_CHUNK: usize = 1024;

/// The chunks around one, on each side, whose sizes count toward its worth.
const REACH: i32 = 2;

impl AnvilWorld {
    /// Where to start looking: the spawn point, raised out of the ground, if there are blocks at it or beside it.
    /// Otherwise the air just above the blocks of the nearest region that has any, and under the roof in the nether.
    ///
    /// It reads a few chunks as a rule, and a few thousand at most, after which it gives `None`. It passes over
    /// those that cannot be read, and does not note them as damage.
    pub fn start(&self) -> Option<BlockPos> {
        let spawn = self.spawn();
        let centre = spawn.map_or([0; 2], |spawn| [spawn.x, spawn.z]);
        (spawn.and_then(|spawn| self.0.at_spawn(spawn))).or_else(|| self.0.among_blocks(centre))
    }
}

impl Shared {
    fn at_spawn(&self, spawn: BlockPos) -> Option<BlockPos> {
        let chunk = |[x, z]: [i32; 2]| {
            let chunk = self.read([(spawn.x >> 4) + x, (spawn.z >> 4) + z], Decoder::decode);
            let chunk = chunk.ok().flatten();
            chunk.filter(|chunk| chunk.sections().iter().any(Section::has_blocks))
        };
        let Some(own) = chunk([0, 0]) else {
            let mut around = (0..9).map(|at| [at % 3 - 1, at / 3 - 1]);
            return around
                .any(|offset| chunk(offset).is_some())
                .then_some(spawn);
        };
        let is_solid = |at| own.block(at).is_some_and(Block::is_opaque_cube);
        let mut feet = spawn;
        while is_solid(feet) || is_solid(feet.offset([0, 1, 0])) {
            feet.y += 1;
        }
        Some(feet)
    }

    fn among_blocks(&self, centre: [i32; 2]) -> Option<BlockPos> {
        let mut nearest: Vec<_> = self
            .index
            .regions()
            .iter()
            .map(|it| remoteness(it.at, centre))
            .collect();
        nearest.sort_unstable();
        let mut left = MOST_TRIED;
        for (_, at) in nearest {
            left = left.checked_sub(1)?;
            let Ok(mut region) = self.regions.open(at) else {
                continue;
            };
            for place in likeliest_first(region.chunks().unwrap_or_default()) {
                left = left.checked_sub(1)?;
                match (self.decoders).with(|decoder| region.read(place, |it| decoder.decode(it))) {
                    Ok(Some(chunk)) => match standing_place(&chunk, place, &self.index.heights) {
                        None => {}
                        found => return found,
                    },
                    Err(ReadError::Damaged(Fault::TooLarge)) => {
                        left = left.checked_sub(COST_OF_A_HUGE_CHUNK)?
                    }
                    _ => {}
                }
            }
        }
        None
    }
}

/// Blocks take room, so a large chunk among large chunks is likely to be finished, and to be amid the land.
fn likeliest_first(chunks: Vec<([i32; 2], Listed)>) -> Vec<[i32; 2]> {
    let mut sectors = [0; SLOTS];
    for &(chunk, listed) in &chunks {
        sectors[slot_of(chunk)] = u32::from(listed.sectors);
    }
    let worth = |[x, z]: [i32; 2]| {
        let around = |at: i32| (at & 31) - REACH..=(at & 31) + REACH;
        let around = |at| around(at).filter(|at| (0..32).contains(at));
        let places = around(z).flat_map(|z| around(x).map(move |x| [x, z]));
        places.map(|it| sectors[slot_of(it)]).sum::<u32>() * sectors[slot_of([x, z])].min(2)
    };
    let mut chunks: Vec<_> = chunks.into_iter().map(|(chunk, _)| chunk).collect();
    chunks.sort_by_cached_key(|&chunk| Reverse(worth(chunk)));
    chunks
}

/// The air above the blocks nearest to a chunk's middle.
fn standing_place(chunk: &GameChunk, [x, z]: [i32; 2], heights: &Range<i32>) -> Option<BlockPos> {
    let within = chunk
        .sections()
        .iter()
        .filter(|it| heights.contains(&(it.y() * 16)));
    let highest = within.rev().find(|section| section.has_blocks())?.y() * 16 + 15;
    let mut columns: Vec<_> = (0..256).map(|at| [at % 16, at / 16]).collect();
    columns.sort_by_key(|[x, z]: &[i32; 2]| (x - 8).pow(2) + (z - 8).pow(2));
    let mut on_roof = None;
    for [along_x, along_z] in columns {
        let at = |y| BlockPos::new(x * 16 + along_x, y, z * 16 + along_z);
        let mut solid = (heights.start..=highest)
            .rev()
            .filter(|&y| chunk.block(at(y)).is_some());
        let Some(top) = solid.next() else { continue };
        if chunk.block(at(top)).map(Block::name) != Some("minecraft:bedrock") {
            return Some(at(top + 1));
        }
        let mut ceiling = top;
        if let Some(floor) = solid.find(|&y| std::mem::replace(&mut ceiling, y) - y > 3) {
            return Some(at(floor + 1));
        }
        on_roof.get_or_insert(at(top + 1));
    }
    on_roof
}
