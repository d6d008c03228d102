//! Compares the voxel faces that two sets of quads cover, however they are merged.

use voxweir_voxel::{BlockRegistry, CHUNK_SIZE, Face};

use crate::{Layer, Quad, QuadMesh};

/// The voxel faces at which a mesh stops lines of sight: for each facing, slice and v, a bit for each u.
pub(crate) struct Walls([[[u32; CHUNK_SIZE]; CHUNK_SIZE]; Face::ALL.len()]);

impl Walls {
    pub(crate) fn of(mesh: &QuadMesh, blocks: &BlockRegistry) -> Self {
        let mut walls = Self(Default::default());
        walls.paint(mesh, blocks, |row, covered| row | covered);
        walls
    }

    /// Whether a mesh has a quad of an opaque cube over every one of these faces.
    pub(crate) fn all_stand_in(mut self, mesh: &QuadMesh, blocks: &BlockRegistry) -> bool {
        self.paint(mesh, blocks, |row, covered| row & !covered);
        let rows = self.0.as_flattened().as_flattened();
        rows.iter().fold(0, |uncovered, row| uncovered | row) == 0
    }

    fn paint(&mut self, mesh: &QuadMesh, blocks: &BlockRegistry, mix: impl Fn(u32, u32) -> u32) {
        let quads = &mesh.quads()[mesh.layer_range(Layer::Opaque)];
        let is_opaque = |quad: &&Quad| blocks.is_opaque_cube(quad.block());
        for quad in quads.iter().filter(is_opaque) {
            let (face, lowest) = (quad.face(), quad.position().to_array());
            let [u, v] = Quad::axes(face).map(|axis| lowest[axis]);
            let covered = u32::MAX >> (CHUNK_SIZE - quad.width()) << u;
            let slice = &mut self.0[face.index()][lowest[face.axis()]];
            for row in slice[v..].iter_mut().take(quad.height()) {
                *row = mix(*row, covered);
            }
        }
    }
}
