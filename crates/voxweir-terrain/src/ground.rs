//! What covers the ground at a place: sand, grass, forest, rock or snow.

use crate::field::floor;
use crate::material::Material;

const TREE_LINE: f32 = 125.0;
const SNOW_LINE: f32 = 175.0;

/// The ground at one point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ground {
    /// In blocks above the sea.
    pub(crate) height: f32,
    /// Rise over run.
    pub(crate) steepness: f32,
    /// Roughly within ±1, as is warmth.
    pub(crate) moisture: f32,
    pub(crate) warmth: f32,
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
        let snow_line = SNOW_LINE + 36.0 * (self.steepness - 1.0).max(-0.4);
        if self.height < self.beach_height() {
            // The bed darkens with depth, and shows through the water.
            let depth = 3.0 * self.moisture - self.height;
            [match depth {
                ..4.5 => Material::Sand,
                ..11.0 => Material::Silt,
                _ => Material::Slate,
            }; 2]
        } else if altitude > snow_line && self.steepness < 2.7 {
            [Material::Snow; 2]
        } else if self.steepness > 1.8 {
            [Material::Slate; 2]
        } else if self.steepness > ((SNOW_LINE - altitude) * 0.018).min(1.15) {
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
        let footing = (1.1 - self.steepness) * 6.0;
        wanted.min(below_tree_line).min(above_beach).min(footing)
    }

    /// The foliage of a tree here. `quirk`, within ±1, mixes the kinds where their woods meet.
    #[inline]
    pub(crate) fn foliage(self, quirk: f32) -> Material {
        let chill = self.height * 0.013 - self.warmth + 0.2 * quirk;
        if chill > 0.6 {
            Material::Needles
        } else if chill < -0.12 {
            Material::Amber
        } else {
            Material::Leaves
        }
    }

    /// The y of the first voxel above the ground. Land and sea never change places by rounding, so
    /// every level has the same coast.
    #[inline]
    pub(crate) fn top(self, level: u8) -> i32 {
        let rounded = floor(self.height * (1.0 / (1 << level) as f32) + 0.5);
        rounded.min(if self.height < -0.5 { -1 } else { i32::MAX })
    }
}
