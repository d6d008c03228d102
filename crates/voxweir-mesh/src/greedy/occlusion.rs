//! Ambient occlusion, which depends on the 3 × 3 voxels in front of a face.

use fearless_simd::{prelude::*, u32x4};
use voxweir_voxel::Face;

use super::shell::Shell;
use super::{X, Y, Z};
use crate::Quad;

/// The packed occlusion of a face's corners, for each pattern with bit `u + 3 * v` set where the
/// voxel in front is opaque.
const CORNERS: [u8; 512] = {
    let mut table = [0; 512];
    let mut entry = 0;
    while entry < 4 * table.len() {
        let (pattern, corner) = (entry / 4, entry % 4);
        let (u, v) = (2 * (corner & 1), corner & 2);
        let (along_u, along_v) = (pattern >> (u + 3) & 1, pattern >> (1 + 3 * v) & 1);
        // Two sides shut out the light whatever is in the corner between them.
        let diagonal = pattern >> (u + 3 * v) & 1 | along_u & along_v;
        table[pattern] |= ((along_u + along_v + diagonal) << (2 * corner)) as u8;
        entry += 1;
    }
    table
};

/// The step from a voxel to one of the nine in front of a face, which is `forward` along `normal`.
#[inline(always)]
pub(super) fn step_in_front(normal: usize, forward: i32, u: i32, v: i32) -> [i32; 3] {
    let [u_axis, v_axis] = Quad::axes(Face::ALL[2 * normal]);
    let mut step = [forward; 3];
    (step[u_axis], step[v_axis]) = (u, v);
    step
}

/// The faces of a vector of rows whose nine voxels do not change along u, and those whose nine do
/// not change along v. Two such faces in a line have the same nine, so they can merge.
#[inline(always)]
pub(super) fn even_faces<S: Simd>(
    simd: S,
    shell: &Shell,
    y: usize,
    z: usize,
    normal: usize,
    forward: i32,
) -> [S::u32s; 2] {
    let zero = S::u32s::splat(simd, 0);
    let mut front = [[zero; 3]; 3];
    for (v, line) in front.iter_mut().enumerate() {
        for (u, voxels) in line.iter_mut().enumerate() {
            *voxels = shell.opaque(
                simd,
                y,
                z,
                step_in_front(normal, forward, u as i32 - 1, v as i32 - 1),
            );
        }
    }
    let (mut changes_along_u, mut changes_along_v) = (zero, zero);
    for (across, line) in front.iter().enumerate() {
        changes_along_u |= (line[0] ^ line[1]) | (line[1] ^ line[2]);
        changes_along_v |=
            (front[0][across] ^ front[1][across]) | (front[1][across] ^ front[2][across]);
    }
    [!changes_along_u, !changes_along_v]
}

/// The packed occlusion of the corners of one voxel's face.
#[inline(always)]
pub(super) fn corners<S: Simd>(
    simd: S,
    shell: &Shell,
    [x, y, z]: [usize; 3],
    normal: usize,
    forward: i32,
) -> u8 {
    let mut pattern = 0;
    for v in 0..3 {
        let line = if normal == X {
            let rows = shell.rows_from(y, z, step_in_front(normal, forward, -1, v - 1));
            (u32x4::from_slice(simd, &rows[..4]) & (1 << x))
                .simd_ne(0)
                .to_bitmask() as u32
        } else {
            // Between them, the rows shifted one way and the other hold x − 1 to x + 1 for every x.
            let high = x / 16;
            shell.rows_from(
                y,
                z,
                step_in_front(normal, forward, 2 * high as i32 - 1, v - 1),
            )[0] >> (x - 2 * high)
        };
        pattern |= (line & 7) << (3 * v);
    }
    CORNERS[pattern as usize]
}

/// Like [`corners`], without vectors. With a `forward` of 0, it reads the voxel's own plane.
pub(super) fn corners_in_plane(
    shell: &Shell,
    voxel: [usize; 3],
    normal: usize,
    forward: i32,
) -> u8 {
    // Each arm has constant steps once it is inlined.
    let pattern = match normal {
        X => pattern_in_plane(shell, voxel, X, forward),
        Y => pattern_in_plane(shell, voxel, Y, forward),
        _ => pattern_in_plane(shell, voxel, Z, forward),
    };
    CORNERS[pattern as usize]
}

#[inline(always)]
fn pattern_in_plane(shell: &Shell, [x, y, z]: [usize; 3], normal: usize, forward: i32) -> u32 {
    let mut pattern = 0;
    for v in 0..3 {
        for u in 0..3 {
            let step = step_in_front(normal, forward, u - 1, v - 1);
            pattern |= (shell.rows_from(y, z, step)[0] >> x & 1) << (u + 3 * v);
        }
    }
    pattern
}
