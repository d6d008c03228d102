//! Tunnels and chambers, which exist only at full detail.
//!
//! A tunnel follows the line where a two-dimensional field crosses zero, and its floor rises and
//! falls with another. A column therefore meets each storey of tunnels in one span, and caves cost
//! no more than a height field. Where a floor climbs to the surface there is a mouth.

use std::ops::Range;

use crate::field::{Field, Octaves, Seeds, ease, floor};
use crate::lattice::{Area, Lattice, to_plane};

const STOREYS: usize = 2;

/// The middle height of each storey's floor, and how far it strays from that.
const FLOORS: [(f32, f32); STOREYS] = [(4.0, 30.0), (-42.0, 22.0)];

/// How much wider than a tunnel its lining is.
const LINING_WIDTH: f32 = 1.4;

const SPACING_LOG2: u32 = 2;

#[derive(Clone, Debug)]
pub(crate) struct Caves {
    courses: [Octaves<2>; STOREYS],
    floors: Field,
    widths: Field,
}

/// The caves under an area: for each storey, how far from a tunnel's middle, then the floors'
/// shared swell and the tunnels' width.
pub(crate) struct CaveMap(Lattice<{ STOREYS + 2 }>);

impl Caves {
    pub(crate) fn new(seeds: &mut Seeds) -> Self {
        Self {
            courses: [(); STOREYS].map(|()| Octaves::new(seeds, [(340.0, 1.0), (64.0, 0.1)])),
            floors: Field::new(seeds, 190.0),
            widths: Field::new(seeds, 260.0),
        }
    }

    pub(crate) fn map(&self, area: Area) -> CaveMap {
        CaveMap(Lattice::new(area, SPACING_LOG2, |point| {
            let point = to_plane(point);
            let (upper, lower) = (self.courses[0].at(point), self.courses[1].at(point));
            let width = self.widths.at(point);
            // Tunnels pinch out where the width is low, and swell into chambers where it is high.
            let width = 0.036 * ease(-0.4, -0.2, width) + 0.05 * ease(0.4, 0.75, width);
            [upper, lower, self.floors.at(point), width].map(|value| value as f32)
        }))
    }
}

/// Where a column meets a tunnel, as spans of y.
pub(crate) struct Crossing {
    /// It is empty in a tunnel's wall, and ends at the surface only where it is open to the sky.
    pub(crate) hollow: Range<i16>,
    /// Dark rock around the hollow, so that a mouth looks like one without any shadows.
    pub(crate) lining: Range<i16>,
}

impl CaveMap {
    /// The tunnels in a column whose first block above the ground is `top`, highest first.
    #[inline]
    pub(crate) fn crossings(&self, point: [i64; 2], top: i32) -> impl Iterator<Item = Crossing> {
        let [upper, lower, swell, width] = self.0.at(point);
        let storeys = [(upper, FLOORS[0]), (lower, FLOORS[1])].into_iter();
        let near = storeys.filter(move |(course, _)| course.abs() < width * LINING_WIDTH);
        near.map(move |(course, (middle, stray))| {
            let (bed, full_height) = (middle + stray * swell, (width * 190.0).min(12.0));
            let span = |height: f32| (floor(bed - 0.2 * height), floor(bed + 0.8 * height));
            let arch = (1.0 - (course * course) / (width * width)).max(0.0).sqrt();
            let (bottom, roof) = span(full_height * arch);
            // The roof dips near the shore, so that no cave touches water.
            let roof = roof.min(top - 6 + 3 * (top - 3).max(0));
            // A roof of one block would be full of holes, so it is left off.
            let roof = if roof + 1 >= top { top } else { roof };
            let (lowest, highest) = span(full_height);
            Crossing {
                hollow: if roof - bottom < 2 {
                    0..0
                } else {
                    bottom as i16..roof as i16
                },
                lining: lowest as i16 - 1..highest as i16 + 1,
            }
        })
    }

    /// The first y above the ground once any cave mouth is cut out of it.
    pub(crate) fn lowered_top(&self, point: [i64; 2], top: i32) -> i32 {
        self.crossings(point, top)
            .fold(top, |top, Crossing { hollow, .. }| {
                if hollow.contains(&(top as i16 - 1)) {
                    hollow.start.into()
                } else {
                    top
                }
            })
    }
}
