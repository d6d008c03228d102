//! What covers the ground at a place: sand, grass, forest, rock or snow.

use crate::field::{Octaves, Seeds};
use crate::lattice::{Area, Lattice, to_plane};
use crate::material::Material;
use crate::relief::Relief;

const TREE_LINE: f32 = 112.0;
const SNOW_LINE: f32 = 165.0;

/// The fields that decide what grows where.
#[derive(Clone, Debug)]
pub(crate) struct Climate {
    moisture: Octaves<3>,
    warmth: Octaves<3>,
}

impl Climate {
    pub(crate) fn new(seeds: &mut Seeds) -> Self {
        Self {
            moisture: Octaves::new(seeds, [(1500.0, 0.6), (340.0, 0.55), (90.0, 0.2)]),
            warmth: Octaves::new(seeds, [(1100.0, 0.5), (210.0, 0.5), (48.0, 0.2)]),
        }
    }
}

/// The lie of the land over an area, as one level of detail sees it.
pub(crate) struct Survey {
    /// Height and steepness.
    relief: Lattice<2>,
    /// Moisture and warmth.
    climate: Lattice<2>,
}

impl Survey {
    /// The base-2 logarithm of the blocks between height samples: four at full detail, and
    /// otherwise two voxels, which keeps each level within a voxel of the finest.
    pub(crate) fn spacing_log2(level: u8) -> u32 {
        u32::from(level).max(1) + 1
    }

    pub(crate) fn new(relief: &Relief, climate: &Climate, area: Area, level: u8) -> Self {
        let spacing_log2 = Self::spacing_log2(level);
        let step = 1 << spacing_log2;
        let spacing = step as f64;
        let heights = Lattice::new(area.grown(step), spacing_log2, |point| {
            [relief.height(to_plane(point), spacing) as f32]
        });
        Self {
            relief: Lattice::new(area, spacing_log2, |[x, z]| {
                let height = |x, z| heights.sample([x, z])[0];
                let east = height(x + step, z) - height(x - step, z);
                let south = height(x, z + step) - height(x, z - step);
                [
                    height(x, z),
                    (east * east + south * south).sqrt() / (2 * step) as f32,
                ]
            }),
            climate: Lattice::new(area, spacing_log2 + 1, |point| {
                [&climate.moisture, &climate.warmth]
                    .map(|field| field.at(to_plane(point), 2.0 * spacing) as f32)
            }),
        }
    }

    #[inline]
    pub(crate) fn ground(&self, point: [i64; 2]) -> Ground {
        let [height, steepness] = self.relief.at(point);
        let [moisture, warmth] = self.climate.at(point);
        Ground {
            height,
            steepness,
            moisture,
            warmth,
        }
    }
}

/// The ground at one point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ground {
    /// In blocks above the sea.
    pub(crate) height: f32,
    /// Rise over run.
    steepness: f32,
    moisture: f32,
    warmth: f32,
}

impl Ground {
    /// The height as plants and snow feel it. Warmth keeps their limits from being level lines.
    #[inline]
    fn altitude(self) -> f32 {
        self.height - 26.0 * self.warmth
    }

    #[inline]
    fn beach_height(self) -> f32 {
        1.8 + 1.6 * self.warmth
    }

    /// The block on top, and the one beneath it.
    #[inline]
    pub(crate) fn layers(self) -> [Material; 2] {
        let altitude = self.altitude();
        if self.height < -7.0 {
            [Material::Silt; 2]
        } else if self.height < self.beach_height() {
            [Material::Sand; 2]
        } else if altitude > SNOW_LINE + 60.0 * (self.steepness - 0.9).max(-0.3)
            && self.steepness < 2.0
        {
            [Material::Snow; 2]
        } else if self.steepness > 1.55 {
            [Material::Slate; 2]
        } else if self.steepness > ((TREE_LINE + 50.0 - altitude) * 0.014).min(1.0) {
            [Material::Stone; 2]
        } else if self.tree_cover() > 0.35 {
            [Material::Moss, Material::Dirt]
        } else if self.moisture < -0.25 || altitude > TREE_LINE {
            [Material::Meadow, Material::Dirt]
        } else {
            [Material::Grass, Material::Dirt]
        }
    }

    /// How likely a tree is here: near 1 in a forest, a little in the open, and not above 0 where
    /// none can grow.
    #[inline]
    pub(crate) fn tree_cover(self) -> f32 {
        let foothills = (self.height * 0.004).min(0.2);
        let wanted = ((self.moisture + foothills - 0.12) * 5.0).clamp(0.012, 0.85);
        let below_tree_line = (TREE_LINE - self.altitude()) * 0.04;
        let above_beach = (self.height - self.beach_height() - 0.6) * 0.6;
        let footing = (0.92 - self.steepness) * 6.0;
        wanted.min(below_tree_line).min(above_beach).min(footing)
    }

    /// The foliage of a tree here. `quirk`, within ±1, mixes the kinds where their woods meet.
    #[inline]
    pub(crate) fn foliage(self, quirk: f32) -> Material {
        let chill = self.height * 0.013 - self.warmth + 0.2 * quirk;
        if chill > 0.55 {
            Material::Needles
        } else if chill < -0.3 {
            Material::Amber
        } else {
            Material::Leaves
        }
    }

    /// The y of the first voxel above the ground. Land and sea never change places by rounding, so
    /// every level has the same coast.
    #[inline]
    pub(crate) fn top(self, level: u8) -> i32 {
        let rounded = crate::field::floor(self.height * (1.0 / (1 << level) as f32) + 0.5);
        rounded.min(if self.height < -0.5 { -1 } else { i32::MAX })
    }
}
