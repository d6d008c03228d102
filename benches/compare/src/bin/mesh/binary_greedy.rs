//! `binary-greedy-meshing` on its fast path, with a vectorised mask builder in place of its own.

use std::hint::black_box;

use binary_greedy_meshing::Mesher;
use fearless_simd::{Level, dispatch, prelude::*, u16x32};
use voxweir_benches::mesh::Scene;

use crate::Contender;

const EDGE: usize = 62;
const ROWS: usize = Mesher::<EDGE>::CS_P2;

pub(crate) struct BinaryGreedy {
    chunks: Vec<Vec<u16>>,
    mesher: Mesher<EDGE>,
    opaque: Vec<u64>,
    /// Always zero: the peer is told for free that the scenes hold nothing translucent.
    translucent: Vec<u64>,
}

impl BinaryGreedy {
    pub(crate) fn new(scene: &Scene) -> Self {
        let padded = |cube| {
            scene
                .padded(cube, EDGE)
                .iter()
                .map(|block| block.get())
                .collect()
        };
        Self {
            chunks: scene.cubes(EDGE).map(padded).collect(),
            mesher: Mesher::new(),
            opaque: vec![0; ROWS],
            translucent: vec![0; ROWS],
        }
    }
}

impl Contender for BinaryGreedy {
    fn mesh_scene(&mut self, mut visit: Option<&mut dyn FnMut(u16, usize)>) {
        for voxels in &self.chunks {
            dispatch!(Level::new(), simd => mark_opaque(simd, voxels, &mut self.opaque));
            // The fast path overwrites its masks, so `Mesher::clear` would do needless work.
            self.mesher.quads.iter_mut().for_each(Vec::clear);
            self.mesher
                .fast_mesh(voxels, &self.opaque, &self.translucent);
            let quads = black_box(&self.mesher.quads);
            if let Some(visit) = &mut visit {
                for quad in quads.iter().flatten() {
                    visit(
                        quad.voxel_id() as u16,
                        (quad.width() * quad.height()) as usize,
                    );
                }
            }
        }
    }
}

#[inline(always)]
fn mark_opaque<S: Simd>(simd: S, voxels: &[u16], masks: &mut [u64]) {
    for (row, mask) in voxels.as_chunks::<64>().0.iter().zip(masks) {
        let (low, high) = row.split_at(32);
        *mask = u16x32::from_slice(simd, low).simd_ne(0).to_bitmask()
            | u16x32::from_slice(simd, high).simd_ne(0).to_bitmask() << 32;
    }
}
