//! Makes a chunk from the rows of an array, or from those rows laid over another chunk.

use fearless_simd::{Level, dispatch, mask8x32, prelude::*, u8x32, u16x16};

use super::indices::{AlignedRows, pack, pack_used};
use super::lanes::{load_blocks, prefetch};
use super::palette::PaletteBuilder;
use super::{CHUNK_SIZE, CHUNK_VOLUME, Chunk, Direct, Repr, Row};
use crate::voxel_set::set_bits;
use crate::{BlockId, VoxelSet};

/// Where a chunk's voxels are in an array of blocks. Those that are not read may lie outside it.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub(crate) blocks: &'a [BlockId],
    /// The place of voxel (0, 0, 0). It wraps around if that is before the array.
    pub(crate) first: usize,
    pub(crate) y_stride: usize,
    pub(crate) z_stride: usize,
}

impl<'a> Source<'a> {
    pub(super) fn of_chunk(blocks: &'a [BlockId]) -> Self {
        Self {
            blocks,
            first: 0,
            y_stride: CHUNK_SIZE * CHUNK_SIZE,
            z_stride: CHUNK_SIZE,
        }
    }

    /// The place of a row's first voxel.
    #[inline(always)]
    fn start_of(&self, number: usize) -> usize {
        let offset = number / CHUNK_SIZE * self.y_stride + number % CHUNK_SIZE * self.z_stride;
        self.first.wrapping_add(offset)
    }

    #[inline(always)]
    fn row<'b, S: Simd>(&'b self, simd: S, number: usize, spare: &'b mut Row) -> &'b Row {
        self.row_at(simd, self.start_of(number), spare)
    }

    /// A row that passes an end of the array is put together in `spare`.
    #[inline(always)]
    fn row_at<'b, S: Simd>(&'b self, simd: S, start: usize, spare: &'b mut Row) -> &'b Row {
        // The rows lie too far apart for the processor to foresee, so this asks for the one a layer up.
        prefetch(
            simd,
            self.blocks
                .as_ptr()
                .wrapping_add(start.wrapping_add(self.y_stride)),
        );
        match self.blocks.get(start..).and_then(<[_]>::first_chunk) {
            Some(row) => row,
            None => clipped_row(self.blocks, start, spare),
        }
    }
}

#[cold]
fn clipped_row<'a>(blocks: &[BlockId], start: usize, row: &'a mut Row) -> &'a Row {
    for (x, block) in row.iter_mut().enumerate() {
        *block = *blocks.get(start.wrapping_add(x)).unwrap_or(&BlockId::AIR);
    }
    row
}

impl Chunk {
    /// What the chunk's blocks would be with some voxels taken from another chunk, and the voxels that would
    /// change. It is `None` if none would. The new chunk is [bare](Self::bare), and has the smallest palette.
    pub fn overlaid(&self, other: &Self, voxels: VoxelSet) -> Option<(Self, VoxelSet)> {
        let (row, unpacked);
        let source = if let Some(block) = other.as_uniform() {
            row = [block; CHUNK_SIZE];
            Source {
                y_stride: 0,
                z_stride: 0,
                ..Source::of_chunk(&row)
            }
        } else {
            unpacked = other.to_blocks();
            Source::of_chunk(&unpacked)
        };
        self.overlaid_from(Level::new(), source, voxels)
    }

    pub(crate) fn from_source(level: Level, source: Source<'_>) -> Self {
        dispatch!(level, simd => match indexed(simd, source) {
            Some(chunk) => chunk,
            None => direct(simd, source),
        })
    }

    pub(crate) fn overlaid_from(
        &self,
        level: Level,
        source: Source<'_>,
        mut voxels: VoxelSet,
    ) -> Option<(Self, VoxelSet)> {
        let new = dispatch!(level, simd => match overlay_indices(simd, self, source, &mut voxels) {
            Ok(new) => new,
            Err(NoPalette) => overlay_blocks(simd, self, source, &mut voxels),
        });
        Some((new?, voxels))
    }
}

impl Source<'_> {
    /// Takes the voxels that are air out of a set.
    pub(crate) fn remove_air(self, level: Level, voxels: &mut VoxelSet) {
        dispatch!(level, simd => remove_air(simd, self, voxels));
    }
}

#[inline(always)]
fn remove_air<S: Simd>(simd: S, source: Source<'_>, voxels: &mut VoxelSet) {
    let mut spare = [BlockId::AIR; _];
    for (number, lanes) in voxels.rows_mut().iter_mut().enumerate() {
        if *lanes != 0 {
            let [left, right] = load_blocks(simd, source.row(simd, number, &mut spare));
            *lanes &= !(left.saturating_narrow(right).simd_eq(0).to_bitmask() as u32);
        }
    }
}

/// `None` if there are too many kinds of block for a palette.
#[inline(always)]
fn indexed<S: Simd>(simd: S, source: Source<'_>) -> Option<Chunk> {
    let mut spare = [BlockId::AIR; _];
    let first = source.row(simd, 0, &mut spare)[0];
    // Many chunks are one block, or start with many layers of one.
    let mut plain_layers = 0;
    while is_layer_of(simd, source, plain_layers, first) {
        plain_layers += 1;
        if plain_layers == CHUNK_SIZE {
            return Some(Chunk::uniform(first));
        }
    }

    let (mut palette, mut rows) = (PaletteBuilder::new(&[first]), AlignedRows([[0; _]; _]));
    let layers = rows.0.as_chunks_mut::<CHUNK_SIZE>().0;
    for (y, layer) in layers.iter_mut().enumerate().skip(plain_layers) {
        let mut start = source.start_of(y * CHUNK_SIZE);
        for indices in layer {
            let row = source.row_at(simd, start, &mut spare);
            palette
                .indices_of(simd, row, u32::MAX)?
                .store_array(indices);
            start = start.wrapping_add(source.z_stride);
        }
    }
    Some(pack(simd, palette.into_blocks(), &rows.0))
}

#[inline(always)]
fn is_layer_of<S: Simd>(simd: S, source: Source<'_>, y: usize, block: BlockId) -> bool {
    let (repeated, mut differences) = (u16x16::splat(simd, block.get()), u16x16::splat(simd, 0));
    let (mut start, mut spare) = (source.start_of(y * CHUNK_SIZE), [BlockId::AIR; _]);
    for _ in 0..CHUNK_SIZE {
        let [left, right] = load_blocks(simd, source.row_at(simd, start, &mut spare));
        differences |= (left ^ repeated) | (right ^ repeated);
        start = start.wrapping_add(source.z_stride);
    }
    differences.simd_eq(0).all_true()
}

#[inline(always)]
fn direct<S: Simd>(simd: S, source: Source<'_>) -> Chunk {
    let mut direct = Box::new(Direct {
        blocks: [BlockId::AIR; CHUNK_VOLUME],
        extras: None,
    });
    for (number, row) in direct.blocks.as_chunks_mut().0.iter_mut().enumerate() {
        *row = *source.row(simd, number, &mut [BlockId::AIR; _]);
    }
    Chunk(Repr::Direct(direct))
}

/// The old blocks and the new ones together are too many kinds for a palette.
struct NoPalette;

/// Writes a set of voxels, and takes out of it those that were right already. Returns the new chunk, unless that was all of them.
///
/// If it fails, it has still taken out only such voxels.
#[inline(always)]
fn overlay_indices<S: Simd>(
    simd: S,
    chunk: &Chunk,
    source: Source<'_>,
    voxels: &mut VoxelSet,
) -> Result<Option<Chunk>, NoPalette> {
    let mut rows = AlignedRows([[0; _]; _]);
    let mut palette = match &chunk.0 {
        Repr::Uniform(block, _) => PaletteBuilder::new(&[*block]),
        Repr::Indexed(indexed) => {
            indexed.unpack_to(simd, &mut rows.0);
            PaletteBuilder::new(&indexed.palette)
        }
        Repr::Direct(_) => return Err(NoPalette),
    };
    let (mut spare, mut any_changed) = ([BlockId::AIR; _], 0);
    let layers = rows.0.as_chunks_mut::<CHUNK_SIZE>().0.iter_mut();
    let wanted_layers = voxels.rows_mut().as_chunks_mut::<CHUNK_SIZE>().0;
    for (y, (layer, wanted)) in layers.zip(wanted_layers).enumerate() {
        if *wanted == [0; CHUNK_SIZE] {
            continue;
        }
        let mut start = source.start_of(y * CHUNK_SIZE);
        for (indices, lanes) in layer.iter_mut().zip(wanted) {
            if *lanes != 0 {
                let row = source.row_at(simd, start, &mut spare);
                let found = palette.indices_of(simd, row, *lanes).ok_or(NoPalette)?;
                let old = u8x32::from_slice(simd, indices);
                let new = mask8x32::from_bitmask(simd, u64::from(*lanes)).select(found, old);
                new.store_array(indices);
                *lanes = !(new.simd_eq(old).to_bitmask() as u32);
                any_changed |= *lanes;
            }
            start = start.wrapping_add(source.z_stride);
        }
    }
    if any_changed == 0 {
        return Ok(None);
    }
    Ok(Some(pack_used(simd, &palette.into_blocks(), &rows.0)))
}

/// As [`overlay_indices`], for any number of kinds of block.
#[inline(always)]
fn overlay_blocks<S: Simd>(
    simd: S,
    chunk: &Chunk,
    source: Source<'_>,
    voxels: &mut VoxelSet,
) -> Option<Chunk> {
    let (mut blocks, mut spare) = (chunk.to_blocks(), [BlockId::AIR; _]);
    let rows = blocks.as_chunks_mut::<CHUNK_SIZE>().0.iter_mut();
    for (number, (row, lanes)) in rows.zip(voxels.rows_mut()).enumerate() {
        if *lanes != 0 {
            let new = source.row(simd, number, &mut spare);
            for x in set_bits(*lanes) {
                *lanes ^= u32::from(row[x] == new[x]) << x;
                row[x] = new[x];
            }
        }
    }
    (!voxels.is_empty()).then(|| Chunk::from_source(simd.level(), Source::of_chunk(&blocks)))
}

#[cfg(test)]
mod tests;
