//! Morton codes, which put items in order along a curve through their space.

use crate::Item;
use crate::simd::{Vector, lesser};

/// A code has this many levels. Each halves a cube along all three axes.
const LEVELS: u32 = 10;
const CELLS: usize = 1 << LEVELS;

/// Before each of these levels, a code has one more bit, which is set for an item whose longest
/// side is over so many of the finest cells. It keeps a wall or a floor from swelling the boxes of
/// all the small things that share its centre's cell.
const SIZE_BITS: [(u32, f32); 2] = [(1, 128.0), (4, 24.0)];

/// Where the lowest of a level's three bits is.
const fn shift_of(level: u32) -> u32 {
    3 * (LEVELS - 1 - level) + (level < SIZE_BITS[0].0) as u32 + (level < SIZE_BITS[1].0) as u32
}

/// A cell's number along one axis, with each bit at its level's place.
static SPREAD: [u32; CELLS] = {
    let mut table = [0; CELLS];
    let mut cell = 1;
    while cell < CELLS {
        let level = LEVELS - 1 - cell.trailing_zeros();
        table[cell] = table[cell & (cell - 1)] | 1 << shift_of(level);
        cell += 1;
    }
    table
};

/// An item's code above the index at which to find it, so that keys sort by code.
pub(super) type Key = u64;

#[inline(always)]
pub(super) fn key(code: u32, index: usize) -> Key {
    u64::from(code) << 32 | index as u64
}

#[inline(always)]
pub(super) fn code_of(key: Key) -> u32 {
    (key >> 32) as u32
}

#[inline(always)]
pub(super) fn index_of(key: Key) -> usize {
    key as u32 as usize
}

/// Half of an item's centre. Neither this nor the difference of two can overflow.
#[inline(always)]
fn half_centre(item: &Item, axis: usize) -> f32 {
    item.bounds.min[axis] * 0.25 + item.bounds.max[axis] * 0.25
}

/// The range of some items' half centres, with the highest negated.
#[derive(Clone, Copy)]
pub(crate) struct Centres([[f32; 3]; 2]);

impl Centres {
    pub(crate) const NONE: Self = Self([[f32::INFINITY; 3]; 2]);

    #[inline(always)]
    pub(super) fn of(item: &Item) -> Self {
        let [x, y, z] = [
            half_centre(item, 0),
            half_centre(item, 1),
            half_centre(item, 2),
        ];
        Self([[x, y, z], [-x, -y, -z]])
    }

    /// The range between two half centres, which are in the first three lanes.
    #[inline(always)]
    pub(crate) fn between(lowest: impl Vector, highest: impl Vector) -> Self {
        let ([x, y, z, ..], [top_x, top_y, top_z, ..]) = (lowest.to_array(), highest.to_array());
        Self([[x, y, z], [-top_x, -top_y, -top_z]])
    }

    #[inline(always)]
    pub(crate) fn union(mut self, other: Self) -> Self {
        for (own, other) in self
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.0.as_flattened())
        {
            *own = lesser(*own, *other);
        }
        self
    }
}

/// A cube of cells around some centres.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    origin: [f32; 3],
    /// Zero if the centres coincide.
    scale: f32,
}

impl Grid {
    pub(crate) fn new(Centres([lowest, highest]): Centres) -> Self {
        let side = (0..3).fold(0.0, |side: f32, axis| {
            side.max(-highest[axis] - lowest[axis])
        });
        // The margin keeps the highest centre in the last cell, however it rounds.
        let scale = (CELLS as f32 - 1.125) / side;
        Self {
            origin: lowest,
            scale: if scale.is_finite() { scale } else { 0.0 },
        }
    }

    #[inline(always)]
    pub(super) fn code(&self, item: &Item) -> u32 {
        // Adding this leaves the nearest whole number in the low bits, sooner than a conversion.
        const BIAS: f32 = (1 << 23) as f32;
        let (mut code, mut longest) = (0, 0.0);
        for axis in 0..3 {
            let cell = (half_centre(item, axis) - self.origin[axis]) * self.scale + BIAS;
            code |= SPREAD[cell.to_bits() as usize % CELLS] << (2 - axis);
            let quarter_side = item.bounds.max[axis] * 0.25 - item.bounds.min[axis] * 0.25;
            longest = if quarter_side > longest {
                quarter_side
            } else {
                longest
            };
        }
        for (level, cells) in SIZE_BITS {
            code |= u32::from(longest * self.scale > cells / 2.0) << (shift_of(level) + 3);
        }
        code
    }
}
