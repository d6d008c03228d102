//! The height of the ground: continents, hills, mountain ranges, lakes and rivers.

use std::f64::consts::SQRT_2;

use crate::field::{Field, Octaves, Seeds, ease};

/// The size and the height, in blocks, of the ridges that give a range its summits and passes.
const RIDGES: [(f64, f64); 2] = [(860.0, 235.0), (370.0, 115.0)];

/// The same for the spurs and gullies on their flanks.
const CRAGS: [(f64, f64); 4] = [(175.0, 52.0), (80.0, 21.0), (37.0, 7.5), (17.0, 2.2)];

const HILLS: [(f64, f64); 3] = [(340.0, 13.0), (135.0, 4.2), (64.0, 1.1)];

/// The mean of [`crest`]. Crags are measured from it, so that a coarse level, which leaves out the
/// finest, keeps the same height.
const MEAN_CREST: f64 = 0.5;

/// How high the plains rise inland, and how deep the sea falls.
const SHELF: f64 = 27.0;

/// How far the plane is bent along each axis, in blocks.
const BEND: f64 = 34.0;

/// Tips the balance of land and sea towards land.
const LAND_BIAS: f64 = 0.22;

/// Ranges are this many times longer from west to east than from north to south.
const RANGE_STRETCH: f64 = 1.7;

/// Past this, a river is much narrower than a voxel, and would only be speckle.
const WIDEST_SPACING_FOR_RIVERS: f64 = 128.0;

/// The fields that change slowly, and so need few samples: the bend along x and z, then the
/// continents, ranges, rivers, lakes and hills.
pub(crate) type Outline = [f32; 7];

/// The height without rivers, and a field that is zero in the middle of each river.
pub(crate) type Land = [f32; 2];

#[derive(Clone, Debug)]
pub(crate) struct Relief {
    bends: [Field; 2],
    continents: Octaves<3>,
    ranges: Field,
    rivers: Octaves<2>,
    lakes: Field,
    ridges: Octaves<{ RIDGES.len() }>,
    crags: Octaves<{ CRAGS.len() }>,
    hills: Octaves<{ HILLS.len() }>,
}

impl Relief {
    /// No ground outside a mountain range is higher.
    pub(crate) const LOWLAND_CEILING: f64 = SHELF + total_height(&HILLS);

    const MOUNTAIN_CEILING: f64 = total_height(&RIDGES) + total_height(&CRAGS) * (1.0 - MEAN_CREST);

    /// No ground is higher.
    pub(crate) const CEILING: f64 = Self::LOWLAND_CEILING + Self::MOUNTAIN_CEILING;

    pub(crate) fn new(seeds: &mut Seeds) -> Self {
        Self {
            bends: [(); 2].map(|()| Field::new(seeds, 380.0)),
            continents: Octaves::new(seeds, [(6200.0, 0.8), (1900.0, 0.42), (640.0, 0.16)]),
            ranges: Field::new(seeds, 2700.0),
            rivers: Octaves::new(seeds, [(3100.0, 1.0), (700.0, 0.16)]),
            lakes: Field::new(seeds, 900.0),
            ridges: Octaves::new(seeds, RIDGES),
            crags: Octaves::new(seeds, CRAGS),
            hills: Octaves::new(seeds, HILLS),
        }
    }

    /// The outline at one of a lattice's samples, which are `spacing` blocks apart.
    pub(crate) fn outline(&self, point: [f64; 2], spacing: f64) -> Outline {
        // Bending the plane turns noise's round blobs into bays, meanders and curved spurs.
        let (bend_x, bend_z) = (
            BEND * self.bends[0].at(point),
            BEND * self.bends[1].at(point),
        );
        let bent = [point[0] + bend_x, point[1] + bend_z];
        let inland = self.continents.at(bent) + LAND_BIAS;
        let range = self.ranges.at(stretched(point));
        let (river, lake) = (self.rivers.at(bent), self.lakes.at(bent));
        let hills = self.hills.sampled(point, spacing, |value| value);
        [bend_x, bend_z, inland, range, river, lake, hills].map(|value| value as f32)
    }

    /// The land at a sample of a finer lattice.
    pub(crate) fn land(&self, point: [f64; 2], outline: Outline, spacing: f64) -> Land {
        let [bend_x, bend_z, inland, range, river, lake, hills] = outline.map(f64::from);

        let hilliness =
            (0.6 + 0.4 * ease(-0.6, 0.0, range)) * (0.25 + 0.75 * ease(-0.25, 0.15, inland));

        let mut height = SHELF * inland / (inland.abs() + 0.3) + hilliness * hills;

        let uplift = uplift(range, inland) * ease(-0.02, 0.44, river.abs());
        if uplift > 0.0 {
            let bent = [point[0] + bend_x, point[1] + bend_z];
            let bulk = uplift * self.ridges.sampled(bent, 0.0, crest);
            let crags = self
                .crags
                .sampled(bent, spacing, |value| crest(value) - MEAN_CREST);
            height += bulk + ease(0.0, 130.0, bulk).min(uplift * 2.0) * crags;
        }

        let lake = ease(0.36, 0.72, lake) * (1.0 - ease(0.0, 0.3, uplift));
        let river = if spacing > WIDEST_SPACING_FOR_RIVERS {
            1.0
        } else {
            river as f32
        };
        [sink(height as f32, -11.0, lake as f32), river]
    }

    /// A height that no sample within `radius` of a point passes.
    pub(crate) fn ceiling_near(&self, point: [f64; 2], radius: f64) -> f64 {
        let range = self.ranges.most_near(stretched(point), radius);
        if uplift(range, f64::INFINITY) == 0.0 {
            return Self::LOWLAND_CEILING;
        }
        let inland = self.continents.most_near(point, radius + BEND * SQRT_2) + LAND_BIAS;
        let uplift = uplift(range, inland);
        let crags = (uplift * 2.0).min(1.0) * total_height(&CRAGS) * (1.0 - MEAN_CREST);
        Self::LOWLAND_CEILING + uplift * total_height(&RIDGES) + crags
    }
}

/// The height above the sea once the rivers are cut. They are narrow, so they are cut after
/// interpolation: a coarse lattice would break them into ponds.
#[inline]
pub(crate) fn with_rivers([height, river]: Land) -> f32 {
    let bank = 1.0 - (river.abs() * (1.0 / 0.12)).min(1.0);
    sink(height, -7.0, bank * bank)
}

fn stretched([x, z]: [f64; 2]) -> [f64; 2] {
    [x * (1.0 / RANGE_STRETCH), z]
}

/// The share of their full height that mountains reach. It never falls as an argument rises.
fn uplift(range: f64, inland: f64) -> f64 {
    ease(-0.2, 0.5, range) * ease(-0.15, 0.3, inland)
}

/// From 0 to 1, with a sharp crest along the lines where a field crosses zero.
fn crest(value: f64) -> f64 {
    let nearness = 1.0 - value.abs();
    nearness * nearness
}

/// Lowers the ground a share of the way to a bed. It never raises it.
#[inline]
fn sink(height: f32, bed: f32, share: f32) -> f32 {
    height - (height - bed).max(0.0) * share
}

const fn total_height(octaves: &[(f64, f64)]) -> f64 {
    match octaves {
        [] => 0.0,
        [(_, height), rest @ ..] => *height + total_height(rest),
    }
}
