//! Everything that decides which faces show and which merge, at a bit a voxel.

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u8x64};
use voxweir_voxel::{BlockId, BlockRegistry, CHUNK_SIZE, CHUNK_VOLUME, Face, Opacity};

use super::bit_volume::{BitPlane, BitVolume, ROWS, row_at, side_of};
use super::cells::{Bytes, Cells};
use super::index_set::{IndexSet, join_rows, split_rows};
use super::packed::read_side;
use super::shell::Shell;
use super::source::{Beyond, IndexPlane, STRIDES, Source, first_voxel_towards};
use super::{X, Y, Z};
use crate::{Layer, Quad};

#[derive(Zeroable)]
pub(super) struct Masks {
    /// The voxels of each [`Layer`].
    solid: [BitVolume; 2],
    has: [bool; 2],
    /// For each axis, the voxels whose block is that of the next voxel in the chunk.
    pub(super) same_as_next: [BitVolume; 3],
    /// For each face, the voxels beyond it that are opaque.
    opaque_beyond: [BitPlane; 6],
    /// For each face, the voxels beyond it that hide a translucent voxel on this side.
    pub(super) hiding_translucent: [BitPlane; 6],
    pub(super) shell: Shell,
}

impl Masks {
    /// Whether any voxel is in this layer. If none is in either, the other masks are stale.
    #[inline(always)]
    pub(super) fn has(&self, layer: Layer) -> bool {
        self.has[layer as usize]
    }

    #[inline(always)]
    pub(super) fn solid(&self, layer: Layer) -> &BitVolume {
        &self.solid[layer as usize]
    }

    /// Fills the masks that depend on the chunk alone.
    #[inline(always)]
    pub(super) fn scan<S: Simd>(&mut self, simd: S, cells: &Cells, blocks: &BlockRegistry) {
        let [opaque, translucent] = &mut self.solid;
        let (opaque, translucent) = (opaque.rows_mut(), translucent.rows_mut());
        if let Some(high_bytes) = cells.high_bytes() {
            classify_wide(
                simd,
                [&cells.indices, high_bytes],
                blocks,
                opaque,
                translucent,
            );
        } else {
            let indices = &cells.indices.0[..CHUNK_VOLUME];
            IndexSet::new(cells.palette(), blocks, |opacity| {
                opacity != Opacity::Opaque
            })
            .mark_others(simd, indices, opaque);
            IndexSet::new(cells.palette(), blocks, |opacity| {
                opacity == Opacity::Translucent
            })
            .mark_others(simd, indices, translucent);
            translucent.iter_mut().for_each(|row| *row = !*row);
        }
        self.has = [any_set(opaque), any_set(translucent)];
        if self.has == [false; 2] {
            return;
        }
        self.compare_with_next::<S, false>(simd, &cells.indices);
        if let Some(high_bytes) = cells.high_bytes() {
            self.compare_with_next::<S, true>(simd, high_bytes);
        }
        for row in self.same_as_next[X].rows_mut() {
            *row &= u32::MAX >> 1;
        }
        self.same_as_next[Y].set_side(simd, Face::PosY, &[0; CHUNK_SIZE]);
        self.same_as_next[Z].set_side(simd, Face::PosZ, &[0; CHUNK_SIZE]);
    }

    /// Sets `same_as_next`, or with `REFINE` narrows it, as if the chunk did not end.
    #[inline(always)]
    fn compare_with_next<S: Simd, const REFINE: bool>(&mut self, simd: S, bytes: &Bytes) {
        for pair in 0..ROWS / 2 {
            let here = u8x64::from_slice(simd, &bytes.0[64 * pair..][..64]);
            for (same, stride) in self.same_as_next.iter_mut().zip(STRIDES) {
                let next = u8x64::from_slice(simd, &bytes.0[64 * pair + stride..][..64]);
                let rows = &mut same.rows_mut().as_chunks_mut().0[pair];
                let so_far = if REFINE { join_rows(*rows) } else { u64::MAX };
                *rows = split_rows(so_far & here.simd_eq(next).to_bitmask());
            }
        }
    }

    /// Fills the masks that depend on the voxels around the chunk.
    #[inline(always)]
    pub(super) fn read_surroundings<S: Simd>(
        &mut self,
        simd: S,
        source: &impl Source,
        cells: &Cells,
        blocks: &BlockRegistry,
        ambient_occlusion: bool,
    ) {
        let (mut outside, mut inside) = ([0; ROWS], [0; ROWS]);
        for face in Face::ALL {
            let beyond = source.read_beyond(simd, face, &mut outside);
            let opaque = &mut self.opaque_beyond[face.index()];
            let is_opaque = |block| blocks.opacity(block) == Opacity::Opaque;
            match beyond {
                Beyond::Uniform(block) => opaque.fill(u32::MAX * u32::from(is_opaque(block))),
                Beyond::Indexed(palette) => {
                    IndexSet::new(palette.iter().copied(), blocks, |opacity| {
                        opacity != Opacity::Opaque
                    })
                    .mark_others(simd, &outside, opaque)
                }
                Beyond::Wide => {
                    let ([u, v], mut first) =
                        (Quad::axes(face), first_voxel_towards(face.normal()));
                    for row in opaque.iter_mut() {
                        *row = source.opaque_along(first, u, blocks);
                        first[v] += 1;
                    }
                }
            }
            if !self.has[Layer::Translucent as usize] {
                continue;
            }
            let hiding = &mut self.hiding_translucent[face.index()];
            *hiding = *opaque;
            let palette = match beyond {
                _ if cells.high_bytes().is_some() => None,
                Beyond::Wide => None,
                Beyond::Indexed(palette) => Some(palette),
                Beyond::Uniform(ref block) => {
                    outside.fill(0);
                    Some(std::slice::from_ref(block))
                }
            };
            if let Some(palette) = palette {
                read_side::<S, CHUNK_SIZE>(simd, &cells.indices.0, face, &mut inside);
                mark_same_translucent(simd, (&inside, cells), (&outside, palette), blocks, hiding);
            } else {
                mark_one_by_one(face, hiding, |within, beyond| {
                    let block = source.block(beyond);
                    is_opaque(block) || block == source.block(within)
                });
            }
        }
        if ambient_occlusion {
            self.shell.read_edges_and_corners(source, blocks);
        }
        self.shell.assemble(
            simd,
            &self.solid[Layer::Opaque as usize],
            &self.opaque_beyond,
        );
    }
}

#[inline(always)]
fn any_set(rows: &[u32]) -> bool {
    rows.iter().fold(0, |union, row| union | row) != 0
}

/// Marks the opaque and the translucent voxels of cells that have no palette.
#[inline(always)]
fn classify_wide<S: Simd>(
    simd: S,
    bytes: [&Bytes; 2],
    blocks: &BlockRegistry,
    opaque: &mut [u32],
    translucent: &mut [u32],
) {
    let mut opacities = [0; ROWS];
    for y in 0..CHUNK_SIZE {
        look_up_opacities(bytes, y, blocks, &mut opacities);
        for (pair, opacities) in opacities.as_chunks().0.iter().enumerate() {
            let opacities = u8x64::load_array_ref(simd, opacities);
            for (rows, opacity) in [
                (&mut *opaque, Opacity::Opaque),
                (&mut *translucent, Opacity::Translucent),
            ] {
                rows[row_at(y, 2 * pair)..][..2]
                    .copy_from_slice(&split_rows(opacities.simd_eq(opacity as u8).to_bitmask()));
            }
        }
    }
}

#[inline(never)]
fn look_up_opacities(
    bytes: [&Bytes; 2],
    y: usize,
    blocks: &BlockRegistry,
    opacities: &mut [u8; ROWS],
) {
    let [low, high] = bytes.map(|bytes| &bytes.0[y * ROWS..][..ROWS]);
    for ((opacity, &low), &high) in opacities.iter_mut().zip(low).zip(high) {
        *opacity = blocks.opacity(BlockId::new(u16::from_le_bytes([low, high]))) as u8;
    }
}

/// Sets the bits where both sides of a face hold the same translucent block.
#[inline(always)]
fn mark_same_translucent<S: Simd>(
    simd: S,
    (inside, cells): (&IndexPlane, &Cells),
    (outside, outside_palette): (&IndexPlane, &[BlockId]),
    blocks: &BlockRegistry,
    plane: &mut BitPlane,
) {
    for (inside_index, block) in cells.palette().enumerate() {
        if blocks.opacity(block) == Opacity::Translucent
            && let Some(outside_index) = outside_palette.iter().position(|&entry| entry == block)
        {
            let sides = inside.as_chunks().0.iter().zip(outside.as_chunks().0);
            for ((inside, outside), pair) in sides.zip(plane.as_chunks_mut().0) {
                let same = u8x64::load_array_ref(simd, inside).simd_eq(inside_index as u8)
                    & u8x64::load_array_ref(simd, outside).simd_eq(outside_index as u8);
                *pair = split_rows(join_rows(*pair) | same.to_bitmask());
            }
        }
    }
}

/// Fills a plane from a test of each voxel on one side of the chunk and the voxel beyond it.
fn mark_one_by_one(face: Face, plane: &mut BitPlane, test: impl Fn([i32; 3], [i32; 3]) -> bool) {
    let [u_axis, v_axis] = Quad::axes(face);
    let mut beyond = first_voxel_towards(face.normal());
    for (v, row) in plane.iter_mut().enumerate() {
        *row = 0;
        for u in 0..CHUNK_SIZE {
            (beyond[u_axis], beyond[v_axis]) = (u as i32, v as i32);
            let mut within = beyond;
            within[face.axis()] = side_of(face) as i32;
            *row |= u32::from(test(within, beyond)) << u;
        }
    }
}
