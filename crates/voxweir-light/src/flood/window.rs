//! The 64³ voxels around a chunk, at a bit each.
//!
//! The chunk's lowest voxel is at 16 on each axis. A *row* runs along x, and is one word. A *strip* is
//! eight rows side by side along z, and is one vector. A *layer* is the eight strips at one y, and a
//! *stack* is the 64 strips above one another. A strip's number is `stack + 8 * y`.
//!
//! The outermost voxels are too far to light the border. So nothing guards the window's edges, and
//! what wraps around them does no harm.

use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{prelude::*, u64x8};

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

/// The octet of a chunk's rows that a strip crosses.
#[inline(always)]
pub(super) const fn octet_of(strip: usize) -> usize {
    (strip + 2) % 4 + 4 * ((strip / STACKS + 16) % 32)
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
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
    rows.simd_eq(u64x8::splat(rows.simd, 0)).to_bitmask() ^ 0xff
}

#[inline(always)]
pub(super) fn has_voxels<S: Simd>(rows: u64x8<S>) -> bool {
    let (low, high) = rows.split();
    (low | high).simd_eq(0).any_false()
}

/// Puts each word's lowest byte first in memory, or takes it from there.
#[inline(always)]
pub(super) fn in_byte_order<S: Simd>(words: u64x8<S>) -> u64x8<S> {
    if cfg!(target_endian = "big") {
        words.swap_bytes()
    } else {
        words
    }
}

/// A bit for each voxel, by the number of its strip.
///
/// It has a spare layer at each end, so that no step from a strip needs a test of its bounds.
#[derive(Zeroable)]
pub(super) struct Volume([Strip; STRIPS + 2 * STACKS]);

impl Volume {
    /// The rows that start `step` rows after a strip's first. A step of [`WIDTH`] is a layer up.
    #[inline(always)]
    pub(super) fn rows<const COUNT: usize>(&self, strip: usize, step: isize) -> &[u64; COUNT] {
        let rows: &[u64] = bytemuck::cast_slice(&self.0);
        let first = 8 * (strip % STRIPS) + WIDTH.wrapping_add_signed(step);
        rows[first..].first_chunk().expect("a step is short")
    }
}

impl Index<usize> for Volume {
    type Output = Strip;

    #[inline(always)]
    fn index(&self, strip: usize) -> &Strip {
        &self.0[strip % STRIPS + STACKS]
    }
}

impl IndexMut<usize> for Volume {
    #[inline(always)]
    fn index_mut(&mut self, strip: usize) -> &mut Strip {
        &mut self.0[strip % STRIPS + STACKS]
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
