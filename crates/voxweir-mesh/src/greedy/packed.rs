//! Reads palette-compressed chunks without unpacking more of the neighbours than touches the centre.

use fearless_simd::prelude::*;
use voxweir_voxel::{BlockId, CHUNK_SIZE, ChunkData, Face};

use super::bit_volume::{ROWS, row_at, side_of};
use super::cells::{Cells, unpack};
use super::forms::{FormSet, Forms};
use super::source::{Beyond, IndexPlane, STRIDES, Source, marked_bits};
use super::{X, Y};
use crate::Neighbourhood;

impl Source for Neighbourhood<'_> {
    #[inline(always)]
    fn read_centre<S: Simd>(&mut self, simd: S, cells: &mut Cells) {
        match self.centre().data() {
            ChunkData::Uniform(block) => {
                cells.indices.0.fill(0);
                cells.set_palette(&[block]);
            }
            ChunkData::Indexed {
                palette,
                bits,
                indices,
            } => {
                unpack(simd, bits, indices, &mut cells.indices.0);
                cells.set_palette(palette);
            }
            ChunkData::Direct(blocks) => cells.set_wide(simd, |row| &blocks[row * CHUNK_SIZE..]),
        }
    }

    #[inline(always)]
    fn read_beyond<S: Simd>(&self, simd: S, face: Face, plane: &mut IndexPlane) -> Beyond<'_> {
        match self.neighbour(face).data() {
            ChunkData::Uniform(block) => Beyond::Uniform(block),
            ChunkData::Indexed {
                palette,
                bits,
                indices,
            } => {
                match bits {
                    1 => read_side::<S, 4>(simd, indices, face.opposite(), plane),
                    2 => read_side::<S, 8>(simd, indices, face.opposite(), plane),
                    4 => read_side::<S, 16>(simd, indices, face.opposite(), plane),
                    _ => read_side::<S, 32>(simd, indices, face.opposite(), plane),
                }
                Beyond::Indexed(palette)
            }
            ChunkData::Direct(_) => Beyond::Wide,
        }
    }

    #[inline(always)]
    fn block(&self, voxel: [i32; 3]) -> BlockId {
        Neighbourhood::block(self, voxel)
    }

    fn marked_along(&self, first: [i32; 3], axis: usize, forms: Forms<'_>, wanted: FormSet) -> u32 {
        let chunk = self.chunk(first.map(|c| c.div_euclid(CHUNK_SIZE as i32)));
        let [x, y, z] = first.map(|c| c.rem_euclid(CHUNK_SIZE as i32) as usize);
        let (first, stride) = (row_at(y, z) * CHUNK_SIZE + x, STRIDES[axis]);
        match chunk.data() {
            ChunkData::Uniform(block) => u32::MAX * u32::from(forms.is(block, wanted)),
            ChunkData::Indexed {
                palette,
                bits,
                indices,
            } => marked_bits(forms, wanted, |along| {
                let bit = (first + along * stride) * bits;
                palette[usize::from(indices[bit / 8] >> (bit % 8) & u8::MAX >> (8 - bits))]
            }),
            ChunkData::Direct(voxels) => {
                marked_bits(forms, wanted, |along| voxels[first + along * stride])
            }
        }
    }
}

/// Unpacks the indices on one side of a chunk whose rows take `ROW_BYTES` each.
#[inline(always)]
pub(super) fn read_side<S: Simd, const ROW_BYTES: usize>(
    simd: S,
    indices: &[u8],
    face: Face,
    plane: &mut IndexPlane,
) {
    let bits = ROW_BYTES * 8 / CHUNK_SIZE;
    let rows = &indices.as_chunks::<ROW_BYTES>().0[..ROWS];
    let side = side_of(face);
    match face.axis() {
        X => {
            let (byte, shift) = (side * bits / 8, side * bits % 8);
            gather_column(rows, byte, plane);
            for index in plane {
                *index = *index >> shift & u8::MAX >> (8 - bits);
            }
        }
        Y => unpack(
            simd,
            bits,
            rows[row_at(side, 0)..][..CHUNK_SIZE].as_flattened(),
            plane,
        ),
        _ => {
            let mut gathered = [[0; ROW_BYTES]; CHUNK_SIZE];
            for (y, row) in gathered.iter_mut().enumerate() {
                *row = rows[row_at(y, side)];
            }
            unpack(simd, bits, gathered.as_flattened(), plane);
        }
    }
}

/// Kept out of line, and so scalar: vector gathers are slower than this on most processors.
#[inline(never)]
fn gather_column<const ROW_BYTES: usize>(
    rows: &[[u8; ROW_BYTES]],
    byte: usize,
    plane: &mut IndexPlane,
) {
    for (indices, rows) in plane
        .as_chunks_mut::<8>()
        .0
        .iter_mut()
        .zip(rows.as_chunks::<8>().0)
    {
        *indices = std::array::from_fn(|row| rows[row][byte]);
    }
}
