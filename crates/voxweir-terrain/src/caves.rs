//! Tunnels and chambers, which exist only at full detail.
//!
//! A tunnel follows the line where a two-dimensional field crosses zero, and its floor rises and
//! falls with another. A column therefore meets each storey of tunnels in one span, and caves cost
//! no more than a height field. Where a floor climbs to the surface there is a mouth.

use std::ops::Range;

use crate::field::{Field, Octaves, Seeds, ease, floor};
use crate::lattice::{Area, Lattice, to_plane};

pub(crate) const STOREYS: usize = 2;

/// The middle height of each storey's floor, and how far it strays from that.
const FLOORS: [(f64, f64); STOREYS] = [(4.0, 30.0), (-42.0, 22.0)];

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

impl CaveMap {
    /// The spans of y that are hollow in a column whose first block above the ground is `top`.
    /// Only a span that is open to the sky ends at `top`.
    #[inline]
    pub(crate) fn hollows(&self, point: [i64; 2], top: i32) -> [Range<i32>; STOREYS] {
        let [upper, lower, swell, width] = self.0.at(point);
        let hollow = |course: f32, (middle, stray): (f64, f64)| {
            if course.abs() >= width {
                return 0..0;
            }
            let arch =
                (1.0 - (course * course) / (width * width)).sqrt() * (width * 190.0).min(12.0);
            let bed = middle as f32 + stray as f32 * swell;
            let (bottom, roof) = (floor(bed - 0.2 * arch), floor(bed + 0.8 * arch));
            // The roof dips near the shore, so that no cave touches water.
            let roof = roof.min(top - 6 + 3 * (top - 3).max(0));
            // A roof of one block would be full of holes, so it is left off.
            let roof = if roof + 1 >= top { top } else { roof };
            if roof - bottom < 2 {
                0..0
            } else {
                bottom..roof
            }
        };
        [hollow(upper, FLOORS[0]), hollow(lower, FLOORS[1])]
    }

    /// The first y above the ground once any cave mouth is cut out of it.
    pub(crate) fn lowered_top(&self, point: [i64; 2], top: i32) -> i32 {
        let lower = |top, hollow: Range<i32>| {
            if hollow.contains(&(top - 1)) {
                hollow.start
            } else {
                top
            }
        };
        self.hollows(point, top).into_iter().fold(top, lower)
    }
}
