//! Finds the faces of one group that show.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use voxweir_voxel::{CHUNK_SIZE, Face};

use super::bit_volume::{BitVolume, row_at, union_of_lanes, vector_starts};
use super::details::Details;
use super::masks::Masks;
use super::occlusion::{even_faces, step_in_front};
use super::{Group, Y};
use crate::Layer;

#[derive(Zeroable)]
pub(super) struct Faces {
    pub(super) visible: BitVolume,
    /// The visible faces whose occlusion lets them merge along u, and along v.
    even: [BitVolume; 2],
}

/// For each axis, a bit for each coordinate at which some voxel shows a face.
pub(super) struct Extent([u32; 3]);

impl Extent {
    /// The heights that hold faces, with an empty one on each side where the chunk has room.
    #[inline(always)]
    pub(super) fn heights(&self) -> Range<usize> {
        let ys = self.0[Y] | self.0[Y] << 1 | self.0[Y] >> 1;
        ys.trailing_zeros() as usize..CHUNK_SIZE - ys.leading_zeros() as usize
    }

    /// The lowest and highest corners of the faces.
    pub(super) fn bounds(&self, face: Face) -> [[u8; 3]; 2] {
        let mut low = self.0.map(|bits| bits.trailing_zeros() as u8);
        let mut high = self.0.map(|bits| (u32::BITS - bits.leading_zeros()) as u8);
        if face.is_positive() {
            low[face.axis()] += 1;
        } else {
            high[face.axis()] -= 1;
        }
        [low, high]
    }
}

impl Faces {
    /// Finds the faces, if any show. Outside the extent's heights, those that may merge are stale.
    #[inline(always)]
    pub(super) fn find<S: Simd, const NORMAL: usize>(
        &mut self,
        simd: S,
        masks: &Masks,
        details: &Details,
        group: Group,
    ) -> Option<Extent> {
        let positive = group.face.is_positive();
        let face = Face::ALL[2 * NORMAL + usize::from(positive)];
        let forward = if positive { 1 } else { -1 };

        let hidden = &mut self.visible;
        for y in 0..CHUNK_SIZE {
            for z in vector_starts::<S>() {
                let row = row_at(y, z);
                let mut covered =
                    masks
                        .shell
                        .opaque(simd, y, z, step_in_front(NORMAL, forward, 0, 0));
                if group.pass.hides_itself() {
                    let same = &masks.same_as_next[NORMAL];
                    covered |= if positive {
                        same.get(simd, row)
                    } else {
                        same.previous(simd, row, NORMAL)
                    };
                }
                hidden.set::<S>(row, covered);
            }
        }
        if group.pass.hides_itself() {
            hidden.set_side(simd, face, masks.hiding_their_like(face));
        }
        details.correct(face, hidden);
        if group.on_seam && group.pass.layer() == Layer::Opaque {
            hidden.set_side(simd, face, &[0; CHUNK_SIZE]);
        }

        let zero = S::u32s::splat(simd, 0);
        let (mut xs, mut ys, mut zs) = (zero, zero, 0);
        for z in vector_starts::<S>() {
            let mut at_any_height = zero;
            for y in 0..CHUNK_SIZE {
                let row = row_at(y, z);
                let visible = masks.solid(group.pass).get(simd, row) & !self.visible.get(simd, row);
                self.visible.set::<S>(row, visible);
                at_any_height |= visible;
                ys |= visible
                    .simd_eq(zero)
                    .select(zero, S::u32s::splat(simd, 1 << y));
            }
            xs |= at_any_height;
            zs |= (at_any_height.simd_ne(zero).to_bitmask() as u32) << z;
        }
        if zs == 0 {
            return None;
        }
        let extent = Extent([union_of_lanes::<S>(xs), union_of_lanes::<S>(ys), zs]);

        if group.ambient_occlusion {
            for y in extent.heights() {
                for z in vector_starts::<S>() {
                    let row = row_at(y, z);
                    let [along_u, along_v] = even_faces(simd, &masks.shell, y, z, NORMAL, forward);
                    let visible = self.visible.get(simd, row);
                    self.even[0].set::<S>(row, visible & along_u);
                    self.even[1].set::<S>(row, visible & along_v);
                }
            }
        }
        Some(extent)
    }

    /// The faces that may merge along u, and along v.
    #[inline(always)]
    pub(super) fn mergeable(&self, group: Group) -> [&BitVolume; 2] {
        let [along_u, along_v] = &self.even;
        if group.ambient_occlusion {
            [along_u, along_v]
        } else {
            [&self.visible; 2]
        }
    }
}
