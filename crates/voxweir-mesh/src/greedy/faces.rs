//! Finds the faces of one group that show.

use std::ops::Range;

use bytemuck::Zeroable;
use fearless_simd::prelude::*;
use voxweir_voxel::{CHUNK_SIZE, Face};

use super::Group;
use super::bit_volume::{BitVolume, row_at, union_of_lanes, vector_starts};
use super::masks::Masks;
use super::occlusion::{even_faces, step_in_front};
use crate::Layer;

#[derive(Zeroable)]
pub(super) struct Faces {
    pub(super) visible: BitVolume,
    /// The visible faces whose occlusion lets them merge along u, and along v.
    even: [BitVolume; 2],
}

impl Faces {
    /// Finds the faces, and returns the heights that hold any, with an empty one on each side
    /// where the chunk has room. At other heights, the faces that may merge are stale.
    #[inline(always)]
    pub(super) fn find<S: Simd, const NORMAL: usize>(
        &mut self,
        simd: S,
        masks: &Masks,
        group: Group,
    ) -> Option<Range<usize>> {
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
                if group.layer == Layer::Translucent {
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
        match group.layer {
            Layer::Translucent => {
                hidden.set_side(simd, face, &masks.hiding_translucent[face.index()])
            }
            Layer::Opaque if group.on_seam => hidden.set_side(simd, face, &[0; CHUNK_SIZE]),
            Layer::Opaque => {}
        }

        let zero = S::u32s::splat(simd, 0);
        let mut occupied = zero;
        for y in 0..CHUNK_SIZE {
            let mut any = zero;
            for z in vector_starts::<S>() {
                let row = row_at(y, z);
                let visible =
                    masks.solid(group.layer).get(simd, row) & !self.visible.get(simd, row);
                self.visible.set::<S>(row, visible);
                any |= visible;
            }
            occupied |= any.simd_eq(zero).select(zero, S::u32s::splat(simd, 1 << y));
        }
        let occupied = union_of_lanes::<S>(occupied);
        if occupied == 0 {
            return None;
        }
        let occupied = occupied | occupied << 1 | occupied >> 1;
        let heights =
            occupied.trailing_zeros() as usize..CHUNK_SIZE - occupied.leading_zeros() as usize;

        if group.ambient_occlusion {
            for y in heights.clone() {
                for z in vector_starts::<S>() {
                    let row = row_at(y, z);
                    let [along_u, along_v] = even_faces(simd, &masks.shell, y, z, NORMAL, forward);
                    let visible = self.visible.get(simd, row);
                    self.even[0].set::<S>(row, visible & along_u);
                    self.even[1].set::<S>(row, visible & along_v);
                }
            }
        }
        Some(heights)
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
