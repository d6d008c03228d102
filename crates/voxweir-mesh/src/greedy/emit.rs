//! Packs rectangles into quads.

use fearless_simd::Simd;
use voxweir_voxel::{CHUNK_SIZE, Face};

use super::bit_volume::{ROWS, row_at};
use super::cells::Cells;
use super::merge::Rectangles;
use super::shell::Shell;
use super::{Group, occlusion};
use crate::Quad;
use crate::quad::{FACE_SHIFT, HEIGHT_SHIFT, OCCLUSION_SHIFT, WIDTH_SHIFT};

/// How far apart adjacent voxels are in index order, along each axis.
const STRIDES: [u32; 3] = [1, ROWS as u32, CHUNK_SIZE as u32];

/// Writes a quad for each rectangle. There must be as many of one as of the other.
#[inline(always)]
pub(super) fn pack_quads<S: Simd, const NORMAL: usize>(
    simd: S,
    rectangles: &mut Rectangles,
    cells: &Cells,
    shell: &Shell,
    group: Group,
    quads: &mut [Quad],
) {
    let [u, v] = Quad::axes(Face::ALL[2 * NORMAL]);
    let facing = (group.face.index() as u32) << FACE_SHIFT;
    let forward = if group.face.is_positive() { 1 } else { -1 };
    let mut cursor = rectangles.cursor();
    for quad in quads {
        let anchor @ [x, y, z] = rectangles.pop_anchor(&mut cursor);
        let voxel = row_at(y, z) * CHUNK_SIZE + x;
        // Each face of reach adds one to the size, and moves the position one voxel back.
        let shape = (facing | voxel as u32)
            + rectangles.reach(simd, NORMAL, anchor, u) * ((1 << WIDTH_SHIFT) - STRIDES[u])
            + rectangles.reach(simd, NORMAL, anchor, v) * ((1 << HEIGHT_SHIFT) - STRIDES[v]);
        let mut look = u32::from(cells.block(voxel).get());
        if group.ambient_occlusion {
            look |= u32::from(occlusion::corners(simd, shell, anchor, NORMAL, forward))
                << OCCLUSION_SHIFT;
        }
        *quad = bytemuck::cast([shape, look]);
    }
}
