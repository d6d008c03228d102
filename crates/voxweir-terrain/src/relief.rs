//! The height of the ground: continents, hills, mountain ranges, lakes and rivers.

use crate::field::{Field, Octaves, Seeds, ease};

/// The size and the height of each octave of a mountain range, in blocks.
const RIDGES: [(f64, f64); 6] = [
    (1000.0, 190.0),
    (430.0, 84.0),
    (190.0, 36.0),
    (84.0, 14.0),
    (38.0, 5.0),
    (17.0, 1.6),
];

/// What a ridge octave adds on average. It stands in for those that are too fine to sample.
const MEAN_RIDGE: f64 = 0.45;

/// How high the plains rise inland, and how deep the sea falls.
const SHELF: f64 = 30.0;

const HILLS: [(f64, f64); 3] = [(330.0, 11.0), (130.0, 3.6), (52.0, 0.9)];

/// Ranges are this many times longer from west to east than from north to south.
const RANGE_STRETCH: f64 = 1.7;

#[derive(Clone, Debug)]
pub(crate) struct Relief {
    warp: [Field; 2],
    continents: Octaves<3>,
    ranges: Field,
    ridges: [(Field, f64); RIDGES.len()],
    hills: Octaves<{ HILLS.len() }>,
    lakes: Field,
    rivers: Octaves<2>,
}

impl Relief {
    pub(crate) fn new(seeds: &mut Seeds) -> Self {
        Self {
            warp: [(); 2].map(|()| Field::new(seeds, 380.0)),
            continents: Octaves::new(seeds, [(6200.0, 0.8), (1900.0, 0.42), (640.0, 0.16)]),
            ranges: Field::new(seeds, 2700.0),
            ridges: RIDGES.map(|(size, height)| (Field::new(seeds, size), height)),
            hills: Octaves::new(seeds, HILLS),
            lakes: Field::new(seeds, 900.0),
            rivers: Octaves::new(seeds, [(3100.0, 1.0), (700.0, 0.16)]),
        }
    }

    /// The height above the sea, for a lattice of samples `spacing` blocks apart.
    pub(crate) fn height(&self, point: [f64; 2], spacing: f64) -> f64 {
        // Bending the plane turns noise's round blobs into bays, meanders and curved spurs.
        let bent = [0, 1].map(|axis| point[axis] + 36.0 * self.warp[axis].at(point));
        let inland = self.continents.at(bent, 0.0) + 0.22;
        let range = self.ranges.at(stretched(point));
        let from_river = self.rivers.at(bent, 0.0).abs();

        let hilliness =
            (0.5 + 0.5 * ease(-0.5, 0.1, range)) * (0.3 + 0.7 * ease(-0.25, 0.2, inland));
        let mut height =
            SHELF * inland / (inland.abs() + 0.3) + hilliness * self.hills.at(point, spacing);

        let mountains = uplift(range) * ease(-0.12, 0.3, inland) * ease(0.0, 0.42, from_river);
        if mountains > 0.0 {
            height += mountains * self.ridges(bent, spacing);
        }

        let lake = ease(0.36, 0.72, self.lakes.at(bent)) * (1.0 - ease(0.0, 0.3, mountains));
        height = sink(height, -11.0, lake);
        let bank = 1.0 - (from_river * (1.0 / 0.12)).min(1.0);
        sink(height, -7.0, bank * bank)
    }

    /// Sharp crests where each field crosses zero. An octave is weighted by the one before it, so
    /// the heights are craggy and the valleys smooth.
    fn ridges(&self, point: [f64; 2], spacing: f64) -> f64 {
        let (mut sum, mut weight) = (0.0, 1.0);
        for (field, height) in &self.ridges {
            let mut crest = MEAN_RIDGE;
            if field.shows_at(spacing) {
                let nearness = 1.0 - field.at(point).abs();
                crest = nearness * nearness;
            }
            sum += height * weight * crest;
            weight = (0.25 + 1.5 * crest * weight).min(1.0);
        }
        sum
    }

    /// A height that the ground does not pass within `radius` of a point.
    pub(crate) fn ceiling_near(&self, point: [f64; 2], radius: f64) -> f64 {
        let range = self.ranges.most_near(stretched(point), radius);
        Self::LOWLAND_CEILING + uplift(range) * total_height(&RIDGES)
    }

    /// No ground outside a mountain range is higher.
    pub(crate) const LOWLAND_CEILING: f64 = SHELF + total_height(&HILLS);

    /// No ground is higher.
    pub(crate) const CEILING: f64 = Self::LOWLAND_CEILING + total_height(&RIDGES);
}

fn stretched([x, z]: [f64; 2]) -> [f64; 2] {
    [x * (1.0 / RANGE_STRETCH), z]
}

/// The share of their full height that mountains reach.
fn uplift(range: f64) -> f64 {
    ease(-0.12, 0.56, range)
}

/// Lowers the ground a share of the way to a bed. It never raises it.
fn sink(height: f64, bed: f64, share: f64) -> f64 {
    height - (height - bed).max(0.0) * share
}

const fn total_height(octaves: &[(f64, f64)]) -> f64 {
    match octaves {
        [] => 0.0,
        [(_, height), rest @ ..] => *height + total_height(rest),
    }
}
