//! The 64³ voxels around a chunk, at a bit each.
//!
//! The chunk's lowest voxel is at 16 on each axis. A *row* runs along x, and is one word. A *strip* is
//! eight rows side by side along z, and is one vector. A *stack* is the 64 strips above one another.
//!
//! The outermost voxels are too far to light the border. So nothing guards the window's edges, and
//! what wraps around them does no harm.

use std::array;
use std::ops::{BitAnd, BitOr, Index, IndexMut, Not};

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u64x8};

use crate::MAX_LIGHT;

pub(super) const WIDTH: usize = 64;
pub(super) const STACKS: usize = 8;
pub(super) const STRIPS: usize = STACKS * WIDTH;

/// The first and last coordinates of the chunk with its border, which is the *target*.
pub(super) const FIRST: usize = 15;
pub(super) const LAST: usize = 48;

/// The bits from `first` to `last`, both included.
#[inline(always)]
pub(super) const fn span(first: usize, last: usize) -> u64 {
    u64::MAX << first & u64::MAX >> (WIDTH - 1 - last)
}

/// The coordinates on one axis from which light of this level, 1 or more, can reach the target.
#[inline(always)]
pub(super) const fn span_of_level(level: usize) -> u64 {
    span(FIRST + 1 - level, LAST - 1 + level)
}

/// By level, the strips from which light can reach the target.
pub(super) const IN_REACH: &[StripSet; MAX_LIGHT as usize + 1] = &{
    let mut sets = [StripSet([0; STACKS]); MAX_LIGHT as usize + 1];
    let mut level = 1;
    while level < sets.len() {
        let mut stacks = [span_of_level(level); STACKS];
        // The outer stacks are eight voxels from the target.
        stacks[0] = if level > 8 {
            span_of_level(level - 8)
        } else {
            0
        };
        stacks[STACKS - 1] = stacks[0];
        sets[level] = StripSet(stacks);
        level += 1;
    }
    sets
};

#[derive(Clone, Copy, Zeroable)]
#[repr(align(64))]
pub(super) struct Strip(pub(super) [u64; 8]);

impl Strip {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> u64x8<S> {
        u64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(super) fn store<S: Simd>(&mut self, rows: u64x8<S>) {
        rows.store_array(&mut self.0);
    }

    #[inline(always)]
    pub(super) fn add<S: Simd>(&mut self, rows: u64x8<S>) {
        self.store(self.load(rows.simd) | rows);
    }
}

/// A bit for each row that has any voxel.
#[inline(always)]
pub(super) fn occupied_rows<S: Simd>(rows: u64x8<S>) -> u64 {
    rows.simd_ne(u64x8::splat(rows.simd, 0)).to_bitmask()
}

/// Something for each strip, at `y + 64 * stack`. An index wraps around.
#[derive(Zeroable)]
pub(super) struct Volume<T = Strip>([T; STRIPS]);

impl<T> Index<usize> for Volume<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, strip: usize) -> &T {
        &self.0[strip % STRIPS]
    }
}

impl<T> IndexMut<usize> for Volume<T> {
    #[inline(always)]
    fn index_mut(&mut self, strip: usize) -> &mut T {
        &mut self.0[strip % STRIPS]
    }
}

/// For each stack, a bit for each y.
#[derive(Clone, Copy, Default)]
pub(super) struct StripSet(pub(super) [u64; STACKS]);

impl StripSet {
    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.layers() == 0
    }

    /// A bit for each y that has any strip.
    #[inline(always)]
    pub(super) fn layers(self) -> u64 {
        self.0.iter().fold(0, |any, stack| any | stack)
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, strip: usize) {
        self.0[strip / WIDTH % STACKS] |= 1 << (strip % WIDTH);
    }

    /// These strips and those that touch them.
    #[inline(always)]
    pub(super) fn grown(self) -> Self {
        Self(array::from_fn(|stack| {
            let own = self.0[stack];
            let beside = |stack: usize| self.0.get(stack).copied().unwrap_or(0);
            own | own << 1 | own >> 1 | beside(stack.wrapping_sub(1)) | beside(stack + 1)
        }))
    }
}

impl BitAnd for StripSet {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(array::from_fn(|stack| self.0[stack] & other.0[stack]))
    }
}

impl BitOr for StripSet {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

impl Not for StripSet {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(array::from_fn(|stack| !self.0[stack]))
    }
}

/// The places of a word's set bits, lowest first.
pub(super) struct Bits(pub(super) u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lowest = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(lowest)
    }
}
