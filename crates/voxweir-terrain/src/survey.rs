//! The noise of an area, sampled as coarsely as its level of detail allows.

use crate::field::{Octaves, Seeds};
use crate::ground::Ground;
use crate::lattice::{Area, Lattice, to_plane};
use crate::relief::{Relief, with_rivers};

/// The fields that decide what grows where.
#[derive(Clone, Debug)]
pub(crate) struct Climate {
    moisture: Octaves<3>,
    warmth: Octaves<3>,
}

impl Climate {
    pub(crate) fn new(seeds: &mut Seeds) -> Self {
        Self {
            moisture: Octaves::new(seeds, [(1500.0, 0.55), (340.0, 0.55), (84.0, 0.22)]),
            warmth: Octaves::new(seeds, [(1100.0, 0.5), (210.0, 0.5), (48.0, 0.2)]),
        }
    }
}

/// The lie of the land over an area, as one level of detail sees it.
pub(crate) struct Survey {
    /// The two values of the land, and its steepness.
    relief: Lattice<3>,
    /// Moisture and warmth.
    climate: Lattice<2>,
}

impl Survey {
    /// Heights are sampled every four blocks at full detail. At other levels it is every two
    /// voxels, which keeps all but the sharpest crests within a voxel of the finest.
    fn height_spacing_log2(level: u8) -> u32 {
        u32::from(level).max(1) + 1
    }

    fn outline_spacing_log2(level: u8) -> u32 {
        u32::from(level).max(2) + 2
    }

    /// The blocks between samples of the outline. No height rests on one that is further away
    /// along an axis.
    pub(crate) fn outline_spacing(level: u8) -> i64 {
        1 << Self::outline_spacing_log2(level)
    }

    pub(crate) fn new(relief: &Relief, climate: &Climate, area: Area, level: u8) -> Self {
        let spacing_log2 = Self::height_spacing_log2(level);
        let step = 1 << spacing_log2;
        // Steepness takes a neighbour on each side.
        let widened = area.snapped(spacing_log2).grown(step);
        let outline = Lattice::new(widened, Self::outline_spacing_log2(level), |point| {
            relief.outline(to_plane(point), Self::outline_spacing(level) as f64)
        });
        let lands = Lattice::new(area.grown(step), spacing_log2, |point| {
            relief.land(to_plane(point), outline.at(point), step as f64)
        });
        let height = |x, z| with_rivers(lands.sample([x, z]));
        // Slopes look gentler between distant samples. This keeps far mountains as rocky as near.
        let steepening = (0.96 + step as f32 / 100.0).min(2.0) / (2 * step) as f32;
        Self {
            relief: Lattice::new(area, spacing_log2, |[x, z]| {
                let east = height(x + step, z) - height(x - step, z);
                let south = height(x, z + step) - height(x, z - step);
                let [height, river] = lands.sample([x, z]);
                [
                    height,
                    river,
                    (east * east + south * south).sqrt() * steepening,
                ]
            }),
            climate: Lattice::new(area, spacing_log2 + 1, |point| {
                let sample = |field: &Octaves<3>| {
                    field.sampled(to_plane(point), (2 * step) as f64, |value| value)
                };
                [
                    sample(&climate.moisture) as f32,
                    sample(&climate.warmth) as f32,
                ]
            }),
        }
    }

    #[inline(always)]
    pub(crate) fn ground(&self, point: [i64; 2]) -> Ground {
        let [height, river, steepness] = self.relief.at(point);
        let [moisture, warmth] = self.climate.at(point);
        Ground {
            height: with_rivers([height, river]),
            steepness,
            moisture,
            warmth,
        }
    }
}
