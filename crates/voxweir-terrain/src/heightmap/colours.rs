//! Colour from height and slope: fields, forest, pasture and snow, and rock where it is steep.

use voxweir_voxel::{Block, BlockId, BlockRegistry, RegistryError};

use super::HeightField;
use super::surface::{Surface, Tap, blend};

/// Heights fall into bands, and slopes into grades. There are few enough for a `.vox` palette.
const BANDS: u16 = 24;
const GRADES: u8 = 4;

/// The steepness of a pixel that is as steep as the image's average slope.
const AVERAGE: u64 = 64;

/// Colours at some bands, between which they are mixed.
type Ramp = [(u16, [u8; 3]); 7];

const LEVEL_GROUND: Ramp = [
    (0, [132, 170, 84]),
    (2, [92, 146, 68]),
    (5, [60, 116, 62]),
    (9, [132, 154, 82]),
    (12, [166, 154, 122]),
    (14, [228, 234, 240]),
    (BANDS - 1, [248, 250, 253]),
];

const CLIFFS: Ramp = [
    (0, [72, 110, 60]),
    (2, [62, 96, 58]),
    (5, [84, 96, 74]),
    (9, [118, 110, 98]),
    (12, [116, 110, 108]),
    (17, [122, 122, 132]),
    (BANDS - 1, [206, 212, 224]),
];

/// Indices into the palette. The ground's colours follow them.
pub(super) const AIR: u8 = 0;
pub(super) const BEDROCK: u8 = 1;

#[derive(Clone)]
pub(super) struct Colours {
    pub(super) palette: Vec<BlockId>,
    /// For each pixel. It is relative to the image's average, so that the colours suit the land
    /// however much the options stretch it.
    steepness: Vec<u8>,
}

impl Colours {
    /// Registers every colour, or none.
    pub(super) fn new(
        field: &HeightField,
        blocks: &mut BlockRegistry,
    ) -> Result<Self, RegistryError> {
        let ground = (0..BANDS).flat_map(|band| {
            let ends = [&LEVEL_GROUND, &CLIFFS].map(|ramp| along(ramp, band));
            (0..GRADES).map(move |grade| mix(ends, grade.into(), (GRADES - 1).into()))
        });
        let mut extended = blocks.clone();
        let mut palette = vec![BlockId::AIR];
        for colour in [[112, 100, 90]].into_iter().chain(ground) {
            palette.push(extended.register(Block::of_colour(colour))?);
        }
        *blocks = extended;
        Ok(Self {
            palette,
            steepness: steepness(field),
        })
    }

    /// The palette index of the ground at a column.
    #[inline]
    pub(super) fn cover(&self, surface: &Surface, taps: [Tap; 2], rise: u64) -> u8 {
        let steepness = blend(taps, |index| self.steepness[index].into());
        let unit = u64::from(surface.scale()).pow(2) * AVERAGE;
        // A grade starts at each of these percentages of the average slope.
        let starts = [90, 130, 170].map(|percent| u8::from(100 * steepness >= percent * unit));
        let band = surface.share(rise, BANDS - 1) as u8;
        BEDROCK + 1 + band * GRADES + starts.iter().sum::<u8>()
    }
}

fn along(ramp: &Ramp, band: u16) -> [u8; 3] {
    let next = ramp.partition_point(|&(stop, _)| stop < band).max(1);
    let ((start, from), (end, to)) = (ramp[next - 1], ramp[next]);
    mix([from, to], band - start, end - start)
}

fn mix([from, to]: [[u8; 3]; 2], part: u16, whole: u16) -> [u8; 3] {
    std::array::from_fn(|channel| {
        ((u16::from(from[channel]) * (whole - part) + u16::from(to[channel]) * part) / whole) as u8
    })
}

fn steepness(field: &HeightField) -> Vec<u8> {
    // Seas and lakes are left out of the average, or all the land beside them would be cliffs.
    let (sum, sloping) = slopes(field).fold((0, 0), |(sum, sloping), slope| {
        (sum + slope, sloping + u64::from(slope > 0))
    });
    let factor = (AVERAGE << 32) / (sum / sloping.max(1)).max(1);
    let [width, height] = field.size();
    let mut steepness = Vec::with_capacity(width as usize * height as usize);
    slopes(field).for_each(|slope| {
        steepness.push((slope.saturating_mul(factor) >> 32).min(u8::MAX.into()) as u8);
    });
    steepness
}

/// The length of each pixel's gradient, within a few percent, in an arbitrary unit.
fn slopes(field: &HeightField) -> impl Iterator<Item = u64> {
    let [width, height] = field.size().map(|pixels| pixels as usize);
    (0..height).flat_map(move |z| {
        (0..width).map(move |x| {
            let index = z * width + x;
            // How many pixels away each neighbour is: 1, or 0 if there is none.
            let (mut west, mut east) = (usize::from(x > 0), usize::from(x + 1 < width));
            let (mut north, mut south) = (usize::from(z > 0), usize::from(z + 1 < height));
            if !field.voids.is_empty() {
                let is_ground = |index| usize::from(!field.voids.contains(index));
                if is_ground(index) == 0 {
                    return 0;
                }
                (west, east) = (
                    west & is_ground(index - west),
                    east & is_ground(index + east),
                );
                north &= is_ground(index - north * width);
                south &= is_ground(index + south * width);
            }
            // Beside an edge or a void there is a neighbour on one side only, so the difference
            // counts double.
            let difference = |before: usize, after: usize, stride: usize| {
                let from = field.value(index - before * stride);
                from.abs_diff(field.value(index + after * stride)) * (2 - (before & after) as u32)
            };
            let (across, down) = (difference(west, east, 1), difference(north, south, width));
            u64::from(8 * across.max(down) + 3 * across.min(down))
        })
    })
}
