//! What a column of chunks shares.

use std::fmt;

use voxweir_voxel::{CHUNK_SIZE, ChunkKey};

use crate::caves::{CaveMap, Crossing};
use crate::field::Dice;
use crate::forest::{self, CANOPY_HEIGHT, Growth, LAST_LEVEL_WITH_TREES};
use crate::lattice::Area;
use crate::material::Material;
use crate::survey::Survey;

/// The number of voxel columns in a chunk.
pub(crate) const COLUMNS: usize = CHUNK_SIZE * CHUNK_SIZE;

/// The ground that a column of chunks stands on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Footprint {
    origin: [i64; 2],
    level: u8,
}

impl Footprint {
    pub(crate) fn of(key: ChunkKey) -> Self {
        let [x, _, z] = key.coords();
        Self {
            origin: [x, z].map(|c| i64::from(c) * i64::from(key.width())),
            level: key.level(),
        }
    }

    pub(crate) fn level(self) -> u8 {
        self.level
    }

    pub(crate) fn area(self) -> Area {
        Area {
            min: self.origin,
            max: self
                .origin
                .map(|c| c + ((CHUNK_SIZE as i64) << self.level) - 1),
        }
    }

    /// The block at the middle of a column of voxels.
    #[inline]
    fn centre(self, column: usize) -> [i64; 2] {
        let offset = |voxel: usize| ((2 * voxel as i64 + 1) << self.level) / 2;
        [
            self.origin[0] + offset(column % CHUNK_SIZE),
            self.origin[1] + offset(column / CHUNK_SIZE),
        ]
    }
}

/// The ground, trees and caves of one column of chunks, at one level of detail.
///
/// [`Terrain`](crate::Terrain) makes it, and is the only thing that reads it.
pub struct TerrainRegion {
    /// For each column, the y of the first voxel above the ground. Every y here is in voxels.
    pub(crate) tops: Box<[i16; COLUMNS]>,
    /// The ground's top voxel.
    pub(crate) covers: Box<[u8; COLUMNS]>,
    /// The `soil_depth` voxels beneath that, above the stone.
    pub(crate) soils: Box<[u8; COLUMNS]>,
    pub(crate) soil_depth: i32,
    /// The least and the greatest of `tops`.
    pub(crate) top_limits: [i32; 2],
    pub(crate) growths: Vec<Growth>,
    /// Each with its column.
    pub(crate) crossings: Vec<(u16, Crossing)>,
}

impl TerrainRegion {
    pub(crate) fn new(
        footprint: Footprint,
        survey: &Survey,
        caves: Option<&CaveMap>,
        trees: Dice,
    ) -> Self {
        let level = footprint.level;
        let mut region = Self {
            tops: Box::new([0; COLUMNS]),
            covers: Box::new([0; COLUMNS]),
            soils: Box::new([0; COLUMNS]),
            soil_depth: if level == 0 { 3 } else { 1 },
            top_limits: [0; 2],
            growths: Vec::new(),
            crossings: Vec::new(),
        };
        for column in 0..COLUMNS {
            let centre = footprint.centre(column);
            let ground = survey.ground(centre);
            let (mut top, [mut cover, mut soil]) = (ground.top(level), ground.layers());
            if level > LAST_LEVEL_WITH_TREES && cover == Material::Moss {
                top += CANOPY_HEIGHT >> level;
                cover = ground.foliage(0.0);
            }
            if level > 0 || ground.steepness > 0.8 {
                // Otherwise every step of two voxels would show as a speck of soil.
                soil = cover;
            }
            region.tops[column] = top as i16;
            region.covers[column] = cover as u8;
            region.soils[column] = soil as u8;
            if let Some(caves) = caves {
                caves
                    .crossings(centre, top)
                    .for_each(|crossing| region.crossings.push((column as u16, crossing)));
            }
        }
        let widen = |[least, greatest]: [i16; 2], &top: &i16| [least.min(top), greatest.max(top)];
        region.top_limits = region
            .tops
            .iter()
            .fold([i16::MAX, i16::MIN], widen)
            .map(i32::from);
        if level <= LAST_LEVEL_WITH_TREES {
            region.growths = forest::plant(trees, footprint, survey, caves);
        }
        region
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(&*self.tops)
            + size_of_val(&*self.covers)
            + size_of_val(&*self.soils)
            + self.growths.capacity() * size_of::<Growth>()
            + self.crossings.capacity() * size_of::<(u16, Crossing)>()
    }
}

impl fmt::Debug for TerrainRegion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("TerrainRegion")
            .field("top_limits", &self.top_limits)
            .finish_non_exhaustive()
    }
}
