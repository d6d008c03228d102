//! The ground under one column of chunks, and the chunks that it makes.

use std::fmt;

use voxweir_voxel::{BlockId, CHUNK_SIZE, CHUNK_VOLUME, Chunk, ChunkKey};

use super::colours::{AIR, BEDROCK, Colours};
use super::footprint::{Footprint, PADDED};
use super::surface::Surface;
use crate::region::COLUMNS;

/// How many voxels of a column's colour lie beneath the lowest that can be seen.
const SOIL_DEPTH: i32 = 2;

/// The heights and colours of one column of chunks, at one level of detail.
///
/// [`Heightmap`](crate::Heightmap) makes it, and is the only thing that reads it.
pub struct HeightmapRegion(Box<Columns>);

/// Every y is in voxels. A column outside the world, or in a void, is all zeros.
struct Columns {
    /// The first voxel above the ground.
    tops: [i32; COLUMNS],
    /// The first voxel above the bedrock.
    floors: [i32; COLUMNS],
    covers: [u8; COLUMNS],
}

impl HeightmapRegion {
    pub(super) fn new(surface: &Surface, colours: &Colours, key: ChunkKey) -> Self {
        let level = key.level();
        let half = (1 << level) / 2;
        let footprint = Footprint::new(surface, key);
        let mut columns = Box::new(Columns {
            tops: [0; COLUMNS],
            floors: [0; COLUMNS],
            covers: [0; COLUMNS],
        });
        // A void is given no top, so that the ground's side shows bedrock there, as at an edge.
        let mut tops = [[i32::MAX; PADDED]; PADDED];
        for (z, x) in (0..PADDED * PADDED).map(|index| (index / PADDED, index % PADDED)) {
            let Some(taps) = footprint.sample([x, z]) else {
                continue;
            };
            let rise = surface.rise(taps);
            // However coarse the level, the ground keeps one voxel.
            tops[z][x] = ((i32::from(surface.top(rise)) + 1 + half) >> level).max(1);
            let is_own = |voxel: usize| (1..=CHUNK_SIZE).contains(&voxel);
            if is_own(x) && is_own(z) && footprint.keeps([x, z]) {
                let column = (z - 1) * CHUNK_SIZE + x - 1;
                columns.tops[column] = tops[z][x];
                columns.covers[column] = colours.cover(surface, taps, rise);
            }
        }
        for column in 0..COLUMNS {
            let (x, z) = (column % CHUNK_SIZE + 1, column / CHUNK_SIZE + 1);
            let beside = [
                tops[z][x - 1],
                tops[z][x + 1],
                tops[z - 1][x],
                tops[z + 1][x],
            ];
            let lowest_seen = beside.into_iter().fold(columns.tops[column] - 1, i32::min);
            columns.floors[column] = (lowest_seen - SOIL_DEPTH).max(0);
        }
        Self(columns)
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    /// The chunk that is `chunk_y` chunks above y = 0.
    pub(super) fn chunk(&self, chunk_y: i32, palette: &[BlockId]) -> Chunk {
        if chunk_y < 0 {
            return Chunk::default();
        }
        let bottom = chunk_y.saturating_mul(CHUNK_SIZE as i32);
        let layer_of = |y: i32| (y - bottom).clamp(0, CHUNK_SIZE as i32) as u8;
        let [tops, floors]: [[u8; COLUMNS]; 2] = [&self.0.tops, &self.0.floors]
            .map(|heights| std::array::from_fn(|column| layer_of(heights[column])));
        let ground_end = tops.into_iter().fold(0, u8::max);
        if ground_end == 0 {
            return Chunk::default();
        } else if floors == [CHUNK_SIZE as u8; COLUMNS] {
            return Chunk::uniform(palette[usize::from(BEDROCK)]);
        }

        let mut voxels = [AIR; CHUNK_VOLUME];
        for (y, layer) in (0..ground_end).zip(voxels.as_chunks_mut::<COLUMNS>().0) {
            // Bytes and selects alone, so that it vectorises.
            for column in 0..COLUMNS {
                let cover = self.0.covers[column];
                let ground = if y < floors[column] { BEDROCK } else { cover };
                layer[column] = if y < tops[column] { ground } else { AIR };
            }
        }
        Chunk::from_indices(palette, &voxels)
    }
}

impl fmt::Debug for HeightmapRegion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("HeightmapRegion")
            .finish_non_exhaustive()
    }
}
