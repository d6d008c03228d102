//! The field stretched over blocks: exact heights, in integers.

use std::iter::once;

use super::{HeightField, HeightmapOptions};

/// Where a block falls between two columns of pixels, or two rows.
#[derive(Clone, Copy)]
pub(super) struct Tap {
    /// What each adds to a pixel's index.
    offsets: [usize; 2],
    /// They sum to the scale.
    weights: [u64; 2],
}

/// The bilinear mix of four pixels, times the square of the scale.
#[inline]
pub(super) fn blend([x, z]: [Tap; 2], pixel: impl Fn(usize) -> u32) -> u64 {
    let along_row = |row: usize| {
        let term = |side: usize| x.weights[side] * u64::from(pixel(row + x.offsets[side]));
        term(0) + term(1)
    };
    z.weights[0] * along_row(z.offsets[0]) + z.weights[1] * along_row(z.offsets[1])
}

#[derive(Clone)]
pub(super) struct Surface {
    field: HeightField,
    scale: u32,
    height: u16,
    /// The blend of the least value.
    base: u64,
    /// The greatest value's blend above that, and at least 1. It is under 2^44.
    range: u64,
    /// The x and z of the last column.
    last: [u32; 2],
    ground_corners: [[u32; 2]; 2],
}

impl Surface {
    pub(super) fn new(field: HeightField, options: HeightmapOptions) -> Self {
        let scale = options.scale;
        let blend_of = |value: u32| u64::from(value) * u64::from(scale).pow(2);
        let [base, peak] = field.limits().map(blend_of);
        let ground_pixels = field.ground_corners();
        Self {
            ground_corners: ground_pixels.map(|corner| corner.map(|pixel| pixel * scale)),
            last: field.size().map(|pixels| (pixels - 1) * scale),
            field,
            scale,
            height: options.height,
            base,
            range: (peak - base).max(1),
        }
    }

    pub(super) fn last(&self) -> [u32; 2] {
        self.last
    }

    pub(super) fn scale(&self) -> u32 {
        self.scale
    }

    /// The tap of an x (axis 0) or a z (axis 1) that is inside the world.
    #[inline]
    pub(super) fn tap(&self, axis: usize, block: u32) -> Tap {
        self.tap_past(axis, block / self.scale, block % self.scale)
    }

    #[inline]
    fn tap_past(&self, axis: usize, pixel: u32, blocks: u32) -> Tap {
        let stride = [1, self.field.size()[0] as usize][axis];
        let first = pixel as usize * stride;
        Tap {
            offsets: [first, if blocks == 0 { first } else { first + stride }],
            weights: [u64::from(self.scale - blocks), u64::from(blocks)],
        }
    }

    /// Whether a column has ground, which it does unless a void would have a part in its height.
    #[inline]
    pub(super) fn has_ground(&self, [x, z]: [Tap; 2]) -> bool {
        let voids = &self.field.voids;
        let has_void = |row: usize| x.offsets.iter().any(|column| voids.contains(row + column));
        voids.is_empty() || !z.offsets.into_iter().any(has_void)
    }

    /// The least x and z of any ground, and the greatest.
    pub(super) fn ground_corners(&self) -> [[u32; 2]; 2] {
        self.ground_corners
    }

    /// How far the ground is above the lowest pixel, in a unit that `share` understands.
    #[inline]
    pub(super) fn rise(&self, taps: [Tap; 2]) -> u64 {
        blend(taps, |index| self.field.value(index)) - self.base
    }

    /// A rise on a scale from 0 to `whole`. Halves round up.
    #[inline]
    pub(super) fn share(&self, rise: u64, whole: u16) -> u16 {
        ((2 * rise * u64::from(whole) + self.range) / (2 * self.range)) as u16
    }

    /// The y of the top block of a column with this rise.
    #[inline]
    pub(super) fn top(&self, rise: u64) -> u16 {
        self.share(rise, self.height)
    }

    /// The y of the highest block, if any, in a square of columns whose first is inside the world.
    pub(super) fn highest(&self, first: [u32; 2], width: u32) -> Option<u16> {
        // Between pixels the ground is linear along each axis, so it peaks at an edge or a pixel.
        let taps = |axis: usize| {
            let (start, end) = (first[axis], self.last[axis].min(first[axis] + width - 1));
            let pixels = start / self.scale + 1..end.div_ceil(self.scale);
            once(self.tap(axis, start))
                .chain(pixels.map(move |pixel| self.tap_past(axis, pixel, 0)))
                .chain(once(self.tap(axis, end)))
        };
        let columns = taps(0);
        let candidates = taps(1).flat_map(|z| columns.clone().map(move |x| [x, z]));
        let ground = candidates.filter(|&taps| self.has_ground(taps));
        ground
            .map(|taps| self.rise(taps))
            .max()
            .map(|rise| self.top(rise))
    }
}
