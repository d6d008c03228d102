//! The chunk being meshed, at a byte a voxel.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u8x64, u16x32};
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
    pub(super) fn set_wide<'a, S: Simd>(&mut self, simd: S, row: impl Fn(usize) -> &'a [BlockId]) {
        let outputs = self
            .indices
            .0
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(self.high_bytes.0.as_chunks_mut().0);
        for (pair, (low, high)) in outputs.take(ROWS / 2).enumerate() {
            let (first, second) = (
                load_row(simd, row(2 * pair)),
                load_row(simd, row(2 * pair + 1)),
            );
            simd.narrow_u16x32(first, second).store_array(low);
            simd.narrow_u16x32(first >> 8, second >> 8)
                .store_array(high);
        }
        self.set_palette(&IDENTITY_PALETTE);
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

    /// The block of the voxel with this index.
    #[inline]
    pub(super) fn block(&self, voxel: usize) -> BlockId {
        let high = self.high_bytes().map_or(0, |bytes| bytes.0[voxel]);
        BlockId::new(self.palette_entry(voxel) | u16::from(high) << 8)
    }

    /// The number of a voxel's block, or its low byte if the cells are wide.
    #[inline(always)]
    pub(super) fn palette_entry(&self, voxel: usize) -> u16 {
        self.palette[usize::from(self.indices.0[voxel % CHUNK_VOLUME])]
    }
}

/// The numbers of the first 32 blocks.
#[inline(always)]
pub(super) fn load_row<S: Simd>(simd: S, voxels: &[BlockId]) -> u16x32<S> {
    let mut numbers = [0; CHUNK_SIZE];
    for (number, block) in numbers.iter_mut().zip(&voxels[..CHUNK_SIZE]) {
        *number = block.get();
    }
    u16x32::load_array(simd, numbers)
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
