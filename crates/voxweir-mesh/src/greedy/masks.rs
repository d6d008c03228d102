//! Everything that decides which faces show and which merge, at a bit a voxel.

mod surroundings;

use bytemuck::Zeroable;
use fearless_simd::{prelude::*, u8x64};
use voxweir_voxel::{BlockId, CHUNK_SIZE, CHUNK_VOLUME, Face};

use super::bit_volume::{BitPlane, BitVolume, ROWS, row_at};
use super::cells::{Bytes, Cells};
use super::forms::{FormSet, Forms, Pass};
use super::index_set::{IndexSet, join_rows, split_rows};
use super::shell::Shell;
use super::source::STRIDES;
use super::{X, Y, Z};

/// The forms that have a mask: those of each [`Pass`], then models and fluids.
const CLASSES: [FormSet; 6] = [
    Pass::OpaqueCubes.forms(),
    Pass::CutOuts.forms(),
    Pass::Shells.forms(),
    Pass::Translucent.forms(),
    FormSet::MODELS,
    FormSet::FLUIDS,
];
const MODELS: usize = 4;
const FLUIDS: usize = 5;

#[derive(Zeroable)]
pub(super) struct Masks {
    /// The voxels of each class. But for opaque cubes, the mask of a class that has none is stale.
    classes: [BitVolume; CLASSES.len()],
    has: [bool; CLASSES.len()],
    /// For each axis, the voxels whose block is that of the next voxel in the chunk.
    pub(super) same_as_next: [BitVolume; 3],
    /// For each face, the voxels beyond it that are opaque cubes.
    opaque_beyond: [BitPlane; 6],
    /// For each face, the voxels beyond it that hide a voxel on this side, if that hides its own like.
    hiding_their_like: [BitPlane; 6],
    /// For each face, the voxels beyond it that are models. It is stale where there can be none.
    models_beyond: [BitPlane; 6],
    has_models_beyond: [bool; 6],
    /// Whether the chunk has a fluid, and it and its neighbours may have more than one block of fluid.
    pub(super) has_several_fluids: bool,
    pub(super) shell: Shell,
}

impl Masks {
    /// Whether there is nothing to draw. If so, the other masks are stale.
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.has == [false; CLASSES.len()]
    }

    #[inline(always)]
    pub(super) fn has(&self, pass: Pass) -> bool {
        self.has[pass as usize]
    }

    #[inline(always)]
    pub(super) fn solid(&self, pass: Pass) -> &BitVolume {
        &self.classes[pass as usize]
    }

    pub(super) fn models(&self) -> Option<&BitVolume> {
        self.has[MODELS].then_some(&self.classes[MODELS])
    }

    pub(super) fn fluids(&self) -> Option<&BitVolume> {
        self.has[FLUIDS].then_some(&self.classes[FLUIDS])
    }

    /// Fills the masks that depend on the chunk alone.
    #[inline(always)]
    pub(super) fn scan<S: Simd>(&mut self, simd: S, cells: &Cells, forms: Forms<'_>) {
        if let Some(high_bytes) = cells.high_bytes() {
            self.classify_wide(simd, [&cells.indices, high_bytes], forms);
        } else {
            self.classify(simd, cells, forms);
        }
        if self.is_empty() {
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

    #[inline(always)]
    fn classify<S: Simd>(&mut self, simd: S, cells: &Cells, forms: Forms<'_>) {
        let (indices, present) = (
            &cells.indices.0[..CHUNK_VOLUME],
            forms.among(cells.palette()),
        );
        let opaque = self.classes[0].rows_mut();
        IndexSet::new(cells.palette(), forms, CLASSES[0].others())
            .mark_others(simd, indices, opaque);
        self.has[0] = any_set(opaque);
        for (class, &wanted) in CLASSES.iter().enumerate().skip(1) {
            let rows = self.classes[class].rows_mut();
            self.has[class] = present.meets(wanted) && {
                IndexSet::new(cells.palette(), forms, wanted).mark(simd, indices, rows);
                any_set(rows)
            };
        }
    }

    /// For cells that have no palette.
    #[inline(always)]
    fn classify_wide<S: Simd>(&mut self, simd: S, bytes: [&Bytes; 2], forms: Forms<'_>) {
        let mut found = [0; ROWS];
        for y in 0..CHUNK_SIZE {
            look_up_forms(bytes, y, forms, &mut found);
            for (mask, wanted) in self.classes.iter_mut().zip(CLASSES) {
                let pairs = mask.rows_mut()[row_at(y, 0)..].as_chunks_mut().0;
                for (pair, found) in pairs.iter_mut().zip(found.as_chunks().0) {
                    let wanted = u8x64::load_array_ref(simd, found) & wanted.0;
                    *pair = split_rows(!wanted.simd_eq(0).to_bitmask());
                }
            }
        }
        for (has, mask) in self.has.iter_mut().zip(&self.classes) {
            *has = any_set(mask.rows());
        }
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
}

#[inline(always)]
fn any_set(rows: &[u32]) -> bool {
    rows.iter().fold(0, |union, row| union | row) != 0
}

#[inline(never)]
fn look_up_forms(bytes: [&Bytes; 2], y: usize, forms: Forms<'_>, found: &mut [u8; ROWS]) {
    let [low, high] = bytes.map(|bytes| &bytes.0[y * ROWS..][..ROWS]);
    for ((form, &low), &high) in found.iter_mut().zip(low).zip(high) {
        *form = forms.of(BlockId::new(u16::from_le_bytes([low, high]))).0;
    }
}
