//! The ground under one column of chunks, and the chunks that it makes.

use std::fmt;

use voxweir_voxel::{BlockId, CHUNK_SIZE, CHUNK_VOLUME, Chunk, ChunkKey};

use super::colours::{AIR, BEDROCK, Colours};
use super::surface::Surface;
use crate::region::COLUMNS;

/// A chunk's columns, and one more on each side.
const PADDED: usize = CHUNK_SIZE + 2;

/// How many voxels of a column's colour lie beneath the lowest that can be seen.
const SOIL_DEPTH: i32 = 2;

/// The heights and colours of one column of chunks, at one level of detail.
///
/// [`Heightmap`](crate::Heightmap) makes it, and is the only thing that reads it.
pub struct HeightmapRegion(Box<Columns>);

/// Every y is in voxels. A column outside the world is all zeros.
struct Columns {
    /// The first voxel above the ground.
    tops: [i32; COLUMNS],
    /// The first voxel above the bedrock.
    floors: [i32; COLUMNS],
    covers: [u8; COLUMNS],
}

impl HeightmapRegion {
    pub(super) fn new(surface: &Surface, colours: &Colours, key: ChunkKey) -> Self {
        let (level, [x, _, z]) = (key.level(), key.coords());
        let half = (1 << level) / 2;
        // For each voxel: whether it holds any of the world, and the block nearest to its middle.
        let samples = |axis: usize, chunk: i32| -> [_; PADDED] {
            let last = i64::from(surface.last()[axis]);
            std::array::from_fn(|voxel| {
                let first = (i64::from(chunk) * CHUNK_SIZE as i64 + voxel as i64 - 1) << level;
                let middle = (first + i64::from(half)).clamp(0, last) as u32;
                ((0..=last).contains(&first), surface.tap(axis, middle))
            })
        };
        let (xs, zs) = (samples(0, x), samples(1, z));
        let rises = zs.map(|(_, z)| xs.map(|(_, x)| surface.rise([x, z])));
        // However coarse the level, the ground keeps one voxel.
        let top_of = |rise| ((i32::from(surface.top(rise)) + 1 + half) >> level).max(1);
        let tops = rises.map(|row| row.map(top_of));

        let mut columns = Box::new(Columns {
            tops: [0; COLUMNS],
            floors: [0; COLUMNS],
            covers: [0; COLUMNS],
        });
        for column in 0..COLUMNS {
            let (x, z) = (column % CHUNK_SIZE + 1, column / CHUNK_SIZE + 1);
            if let ((true, x_tap), (true, z_tap)) = (xs[x], zs[z]) {
                let beside = [
                    tops[z][x - 1],
                    tops[z][x + 1],
                    tops[z - 1][x],
                    tops[z + 1][x],
                ];
                let lowest_seen = beside.into_iter().fold(tops[z][x] - 1, i32::min);
                columns.tops[column] = tops[z][x];
                columns.floors[column] = (lowest_seen - SOIL_DEPTH).max(0);
                columns.covers[column] = colours.cover(surface, [x_tap, z_tap], rises[z][x]);
            }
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
