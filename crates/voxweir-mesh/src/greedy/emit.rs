//! Packs rectangles into quads.

use fearless_simd::Simd;
use voxweir_voxel::Face;

use super::bit_volume::coordinates;
use super::cells::Cells;
use super::merge::Rectangles;
use super::shell::Shell;
use super::source::STRIDES;
use super::{Group, occlusion};
use crate::Quad;
use crate::quad::{FACE_SHIFT, HEIGHT_SHIFT, OCCLUSION_SHIFT, WIDTH_SHIFT};

/// Writes a quad for each anchor.
#[inline(always)]
pub(super) fn pack_quads<S: Simd, const NORMAL: usize>(
    simd: S,
    anchors: &[u32],
    rectangles: &Rectangles,
    cells: &Cells,
    shell: &Shell,
    group: Group,
    quads: &mut [Quad],
) {
    let [u, v] = Quad::axes(Face::ALL[2 * NORMAL]);
    let facing = (group.face.index() as u32) << FACE_SHIFT;
    let forward = if group.face.is_positive() { 1 } else { -1 };
    let words: &mut [[u32; 2]] = bytemuck::cast_slice_mut(quads);
    // A loop for each concern keeps every one of them in registers, and free of needless branches.
    for (quad, &voxel) in words.iter_mut().zip(anchors) {
        // Each face of reach adds one to the size, and moves the position one voxel back.
        let shape = (facing | voxel)
            + rectangles.reach(simd, NORMAL, voxel as usize, u)
                * ((1 << WIDTH_SHIFT) - STRIDES[u] as u32)
            + rectangles.reach(simd, NORMAL, voxel as usize, v)
                * ((1 << HEIGHT_SHIFT) - STRIDES[v] as u32);
        *quad = [shape, cells.palette_entry(voxel as usize).into()];
    }
    if let Some(high_bytes) = cells.high_bytes() {
        for ([_, look], &voxel) in words.iter_mut().zip(anchors) {
            *look |= u32::from(high_bytes.0[voxel as usize]) << 8;
        }
    }
    if group.ambient_occlusion {
        for ([_, look], &voxel) in words.iter_mut().zip(anchors) {
            let corners =
                occlusion::corners(simd, shell, coordinates(voxel as usize), NORMAL, forward);
            *look |= u32::from(corners) << OCCLUSION_SHIFT;
        }
    }
}
