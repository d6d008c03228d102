//! Unpacks a chunk's voxels a row at a time, straight to where they are wanted.

use std::ops::Range;

use fearless_simd::{Level, dispatch, mask16x16, prelude::*, u16x16};

use super::lanes::{self, TABLE, Table, join_bytes, load_blocks, look_up, store_blocks};
use super::{CHUNK_SIZE, CHUNK_VOLUME, Chunk, Indexed, MAX_PALETTE, Repr};
use crate::BlockId;

/// Some of a chunk's voxels, and their places in a larger array.
pub(crate) struct Window<'a> {
    /// The voxels along x, y and z.
    pub(crate) ranges: [Range<usize>; 3],
    pub(crate) target: &'a mut [BlockId],
    /// The place of the lowest voxel.
    pub(crate) first: usize,
    pub(crate) y_stride: usize,
    pub(crate) z_stride: usize,
}

impl Window<'_> {
    #[inline(always)]
    fn fill<S: Simd>(self, simd: S, rows: &impl Rows) {
        let [xs, ys, zs] = self.ranges;
        let lanes = (1 << xs.end) - (1 << xs.start);
        let is_left_wanted = mask16x16::from_bitmask(simd, lanes & 0xffff);
        let is_right_wanted = mask16x16::from_bitmask(simd, lanes >> 16);
        for (up, y) in ys.enumerate() {
            for (across, z) in zs.clone().enumerate() {
                let start = self.first + up * self.y_stride + across * self.z_stride;
                let [mut left, mut right] = rows.read(simd, y * CHUNK_SIZE + z);
                // Part of a row is blended into the blocks around it, which is quicker than a copy of any length.
                let around = self.target.get_mut(start.wrapping_sub(xs.start)..);
                if let Some(row) = around.and_then(<[_]>::first_chunk_mut) {
                    if xs.len() < CHUNK_SIZE {
                        let [old_left, old_right] = load_blocks(simd, row);
                        left = is_left_wanted.select(left, old_left);
                        right = is_right_wanted.select(right, old_right);
                    }
                    store_blocks([left, right], row);
                } else {
                    let mut row = [BlockId::AIR; CHUNK_SIZE];
                    store_blocks([left, right], &mut row);
                    self.target[start..][..xs.len()].copy_from_slice(&row[xs.clone()]);
                }
            }
        }
    }

    /// A palette of more than a table's size is read a block at a time.
    #[inline(always)]
    fn fill_from_bytes(self, indexed: &Indexed) {
        let mut palette = [BlockId::AIR; MAX_PALETTE];
        palette[..indexed.palette.len()].copy_from_slice(&indexed.palette);
        let ([xs, ys, zs], rows) = (self.ranges, indexed.indices.as_chunks::<CHUNK_SIZE>().0);
        for (up, y) in ys.enumerate() {
            for (across, z) in zs.clone().enumerate() {
                let start = self.first + up * self.y_stride + across * self.z_stride;
                let (row, target) = (
                    &rows[y * CHUNK_SIZE + z],
                    &mut self.target[start..][..xs.len()],
                );
                // Most rows of most chunks hold one block.
                if let Some(whole) = target.as_mut_array()
                    && *row == [row[0]; CHUNK_SIZE]
                {
                    *whole = [palette[usize::from(row[0])]; CHUNK_SIZE];
                } else {
                    for (block, &index) in target.iter_mut().zip(&row[xs.clone()]) {
                        *block = palette[usize::from(index)];
                    }
                }
            }
        }
    }
}

impl Chunk {
    /// Every voxel's block, in [`VoxelPos::index`](crate::VoxelPos::index) order. This is far quicker
    /// than asking for each.
    pub fn to_blocks(&self) -> Vec<BlockId> {
        let mut blocks = vec![BlockId::AIR; CHUNK_VOLUME];
        self.unpack_into(
            Level::new(),
            Window {
                ranges: [const { 0..CHUNK_SIZE }; 3],
                target: &mut blocks,
                first: 0,
                y_stride: CHUNK_SIZE * CHUNK_SIZE,
                z_stride: CHUNK_SIZE,
            },
        );
        blocks
    }

    /// Whether two chunks hold the same blocks, whatever their attachments and game data.
    pub fn has_same_blocks(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Repr::Uniform(a, _), Repr::Uniform(b, _)) => a == b,
            (Repr::Indexed(a), Repr::Indexed(b))
                if (a.bits, &a.palette) == (b.bits, &b.palette) =>
            {
                a.indices == b.indices
            }
            _ => (0..CHUNK_SIZE).all(|y| self.layer(y) == other.layer(y)),
        }
    }

    fn layer(&self, y: usize) -> [BlockId; CHUNK_SIZE * CHUNK_SIZE] {
        let mut layer = [BlockId::AIR; _];
        self.unpack_into(
            Level::new(),
            Window {
                ranges: [0..CHUNK_SIZE, y..y + 1, 0..CHUNK_SIZE],
                target: &mut layer,
                first: 0,
                y_stride: 0,
                z_stride: CHUNK_SIZE,
            },
        );
        layer
    }

    pub(crate) fn unpack_into(&self, level: Level, window: Window<'_>) {
        dispatch!(level, simd => match &self.0 {
            Repr::Uniform(block, _) => window.fill(simd, block),
            Repr::Direct(direct) => window.fill(simd, &direct.blocks),
            Repr::Indexed(indexed) => match indexed.bits {
                1 => window.fill(simd, &SmallPalette::<4>::of(indexed)),
                2 => window.fill(simd, &SmallPalette::<8>::of(indexed)),
                4 => window.fill(simd, &SmallPalette::<16>::of(indexed)),
                _ => window.fill_from_bytes(indexed),
            },
        });
    }
}

/// One of the ways in which a chunk holds its voxels.
trait Rows {
    fn read<S: Simd>(&self, simd: S, number: usize) -> [u16x16<S>; 2];
}

impl Rows for BlockId {
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, _: usize) -> [u16x16<S>; 2] {
        [u16x16::splat(simd, self.get()); 2]
    }
}

impl Rows for [BlockId; CHUNK_VOLUME] {
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, number: usize) -> [u16x16<S>; 2] {
        load_blocks(simd, &self.as_chunks().0[number])
    }
}

/// Rows of `BYTES` each, whose palette fits in a table.
struct SmallPalette<'a, const BYTES: usize> {
    rows: &'a [[u8; BYTES]],
    low_bytes: Table,
    high_bytes: Table,
}

impl<'a, const BYTES: usize> SmallPalette<'a, BYTES> {
    fn of(indexed: &'a Indexed) -> Self {
        let (mut low_bytes, mut high_bytes) = ([0; TABLE], [0; TABLE]);
        for (index, block) in indexed.palette.iter().enumerate() {
            [low_bytes[index], high_bytes[index]] = block.get().to_le_bytes();
        }
        Self {
            rows: indexed.indices.as_chunks().0,
            low_bytes,
            high_bytes,
        }
    }
}

impl<const BYTES: usize> Rows for SmallPalette<'_, BYTES> {
    #[inline(always)]
    fn read<S: Simd>(&self, simd: S, number: usize) -> [u16x16<S>; 2] {
        let indices = lanes::unpack(simd, &self.rows[number]);
        join_bytes([
            look_up(&self.low_bytes, indices),
            look_up(&self.high_bytes, indices),
        ])
    }
}
