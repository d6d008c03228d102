//! Unpacks a chunk's voxels a row at a time, straight to where they are wanted.

use std::ops::Range;

use super::{CHUNK_SIZE, CHUNK_VOLUME, Chunk, Indexed, MAX_PALETTE, Repr};
use crate::BlockId;

type Row = [BlockId; CHUNK_SIZE];

/// Some of a chunk's voxels, and their places in a larger array.
pub(crate) struct Window<'a> {
    /// The voxels along x, y and z.
    pub(crate) ranges: [Range<usize>; 3],
    /// It starts at the place of the lowest voxel.
    pub(crate) target: &'a mut [BlockId],
    pub(crate) y_stride: usize,
    pub(crate) z_stride: usize,
}

impl Window<'_> {
    /// `read` gets the number of a row of the chunk, and fills in all of it.
    #[inline]
    fn fill(self, read: impl Fn(usize, &mut Row)) {
        let [xs, ys, zs] = self.ranges;
        for (up, y) in ys.enumerate() {
            for (across, z) in zs.clone().enumerate() {
                let start = up * self.y_stride + across * self.z_stride;
                let (number, target) = (y * CHUNK_SIZE + z, &mut self.target[start..][..xs.len()]);
                if let Ok(row) = target.try_into() {
                    read(number, row);
                } else {
                    let mut row = [BlockId::AIR; CHUNK_SIZE];
                    read(number, &mut row);
                    target.copy_from_slice(&row[xs.clone()]);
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
        self.unpack_into(Window {
            ranges: [const { 0..CHUNK_SIZE }; 3],
            target: &mut blocks,
            y_stride: CHUNK_SIZE * CHUNK_SIZE,
            z_stride: CHUNK_SIZE,
        });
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
        self.unpack_into(Window {
            ranges: [0..CHUNK_SIZE, y..y + 1, 0..CHUNK_SIZE],
            target: &mut layer,
            y_stride: 0,
            z_stride: CHUNK_SIZE,
        });
        layer
    }

    pub(crate) fn unpack_into(&self, window: Window<'_>) {
        match &self.0 {
            Repr::Uniform(block, _) => window.fill(|_, row| *row = [*block; CHUNK_SIZE]),
            Repr::Direct(direct) => {
                window.fill(|number, row| *row = direct.blocks.as_chunks().0[number]);
            }
            Repr::Indexed(indexed) => match indexed.bits {
                1 => indexed.unpack_into::<8, 4>(window),
                2 => indexed.unpack_into::<4, 8>(window),
                4 => indexed.unpack_into::<2, 16>(window),
                _ => indexed.unpack_into::<1, 32>(window),
            },
        }
    }
}

impl Indexed {
    /// A table gives all the blocks of a byte at once.
    fn unpack_into<const PER_BYTE: usize, const ROW_BYTES: usize>(&self, window: Window<'_>) {
        let mut palette = [BlockId::AIR; MAX_PALETTE];
        palette[..self.palette.len()].copy_from_slice(&self.palette);
        let bits = 8 / PER_BYTE;
        let table: [[BlockId; PER_BYTE]; 256] = std::array::from_fn(|byte| {
            std::array::from_fn(|place| palette[byte >> (place * bits) & ((1 << bits) - 1)])
        });
        let rows = self.indices.as_chunks::<ROW_BYTES>().0;
        window.fill(|number, row| {
            let (bytes, groups) = (&rows[number], row.as_chunks_mut::<PER_BYTE>().0);
            // Most rows of most chunks hold one block.
            if *bytes == [bytes[0]; ROW_BYTES] {
                groups.fill(table[usize::from(bytes[0])]);
            } else {
                for (group, &byte) in groups.iter_mut().zip(bytes) {
                    *group = table[usize::from(byte)];
                }
            }
        });
    }
}
