//! The chunk being meshed, at a byte a voxel.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u8x64};
use voxweir_voxel::{BlockId, CHUNK_SIZE, CHUNK_VOLUME};

use super::bit_volume::ROWS;

/// The palette under which an index is the block's own number.
pub(super) const IDENTITY_PALETTE: [BlockId; 256] = {
    let mut palette = [BlockId::AIR; 256];
    let mut number = 0;
    while number < palette.len() {
        palette[number] = BlockId::new(number as u16);
        number += 1;
    }
    palette
};

/// A byte for each voxel, and room to compare the last ones with what would follow them.
#[derive(Zeroable)]
#[repr(align(64))]
pub(super) struct Bytes(pub(super) [u8; CHUNK_VOLUME + ROWS]);

/// The voxels in [`VoxelPos::index`](voxweir_voxel::VoxelPos::index) order, as indices into a
/// palette of distinct blocks. Voxels that have no such palette are *wide*: their indices are the
/// low bytes of their numbers.
#[derive(Zeroable)]
pub(super) struct Cells {
    pub(super) indices: Bytes,
    high_bytes: Bytes,
    palette: [u16; 256],
    palette_len: usize,
    is_wide: bool,
}

impl Cells {
    /// Says what [`indices`](Self::indices) refer to.
    #[inline(always)]
    pub(super) fn set_palette(&mut self, palette: &[BlockId]) {
        for (number, block) in self.palette.iter_mut().zip(palette) {
            *number = block.get();
        }
        self.palette_len = palette.len();
        self.is_wide = false;
    }

    /// Fills the cells from whole block numbers.
    #[inline(always)]
    pub(super) fn set_wide<'a>(&mut self, row: impl Fn(usize) -> &'a [BlockId]) {
        let low_rows = self.indices.0.as_chunks_mut::<CHUNK_SIZE>().0;
        let high_rows = self.high_bytes.0.as_chunks_mut::<CHUNK_SIZE>().0;
        for number in 0..ROWS {
            let blocks = &row(number)[..CHUNK_SIZE];
            for (x, block) in blocks.iter().enumerate() {
                [low_rows[number][x], high_rows[number][x]] = block.get().to_le_bytes();
            }
        }
        self.is_wide = true;
    }

    /// The high bytes of the block numbers, if the cells are wide.
    #[inline(always)]
    pub(super) fn high_bytes(&self) -> Option<&Bytes> {
        self.is_wide.then_some(&self.high_bytes)
    }

    /// The palette of cells that are not wide.
    #[inline(always)]
    pub(super) fn palette(&self) -> impl Iterator<Item = BlockId> {
        self.palette[..self.palette_len]
            .iter()
            .map(|&number| BlockId::new(number))
    }

    #[inline(always)]
    pub(super) fn block(&self, voxel: usize) -> BlockId {
        let index = self.indices.0[voxel % CHUNK_VOLUME];
        BlockId::new(match self.high_bytes() {
            None => self.palette[usize::from(index)],
            Some(high_bytes) => u16::from_le_bytes([index, high_bytes.0[voxel % CHUNK_VOLUME]]),
        })
    }
}

/// Widens indices of 1, 2, 4 or 8 bits to a byte each.
#[inline(always)]
pub(super) fn unpack<S: Simd>(simd: S, bits: usize, packed: &[u8], indices: &mut [u8]) {
    match bits {
        1 => unpack_vectors::<S, 8>(simd, packed, indices),
        2 => unpack_vectors::<S, 4>(simd, packed, indices),
        4 => unpack_vectors::<S, 2>(simd, packed, indices),
        _ => indices[..packed.len()].copy_from_slice(packed),
    }
}

#[inline(always)]
fn unpack_vectors<S: Simd, const PER_BYTE: usize>(simd: S, packed: &[u8], indices: &mut [u8]) {
    let outputs = indices
        .as_chunks_mut::<64>()
        .0
        .as_chunks_mut::<PER_BYTE>()
        .0;
    for (input, output) in packed.as_chunks().0.iter().zip(outputs) {
        let mut vectors = [u8x64::load_array_ref(simd, input); PER_BYTE];
        split_fields(&mut vectors, 1);
        split_fields(&mut vectors, 2);
        split_fields(&mut vectors, 4);
        for (vector, output) in vectors.iter().zip(output) {
            vector.store_array(output);
        }
    }
}

/// Gives each half of every byte in the first `filled` vectors a byte of its own, if there is room.
#[inline(always)]
fn split_fields<S: Simd, const N: usize>(vectors: &mut [u8x64<S>; N], filled: usize) {
    if filled < N {
        let half = 4 / filled as u32;
        let mask: u8 = (1 << half) - 1;
        for index in (0..filled).rev() {
            let vector = vectors[index];
            (vectors[2 * index], vectors[2 * index + 1]) =
                (vector & mask).interleave((vector >> half) & mask);
        }
    }
}
