//! The light at the end of a mesh's buffer, and which voxels' light its faces show.

use voxweir_voxel::{Face, FaceSet};

use super::{Layer, QuadMesh};
use crate::Quad;

impl QuadMesh {
    /// The chunk's light, in the layout of `ChunkLight` in `voxweir-light`. With no words, every face is under
    /// the open sky, as it is in a coarse chunk and before [`set_light`](crate::MeshData::set_light).
    ///
    /// A face shows the light of the voxel in front of it. That is its own voxel if it lies inside that, as a
    /// slab's top or a fluid's lowered surface does. Only those voxels and the ones beside them are sure to be right.
    #[inline]
    pub fn light(&self) -> &[u32] {
        &bytemuck::cast_slice(&self.records[self.light_start()..])[..self.light_words.into()]
    }

    /// [`as_bytes`](Self::as_bytes) and then the [light](Self::light), padded to a multiple of 8 bytes, for
    /// one upload.
    #[inline]
    pub fn as_bytes_with_light(&self) -> &[u8] {
        bytemuck::cast_slice(&self.records)
    }

    /// The sides on which the mesher gave it a [wall](crate::Neighbourhood). The voxels in front of a wall
    /// are solid, and so dark. Draw the quads on such a side as under the open sky, like the chunk beyond.
    #[inline]
    pub fn seams(&self) -> FaceSet {
        self.seams
    }

    #[inline]
    pub(super) fn light_start(&self) -> usize {
        self.records.len() - usize::from(self.light_words).div_ceil(2)
    }

    pub(super) fn replace_light(&mut self, words: &[u32]) {
        let start = self.light_start();
        let words = if start == 0 { &[] } else { words };
        self.light_words = words.len().try_into().expect("a chunk's light is smaller");
        self.records.truncate(start);
        self.records.reserve_exact(words.len().div_ceil(2));
        (self.records).resize(
            start + words.len().div_ceil(2),
            bytemuck::Zeroable::zeroed(),
        );
        bytemuck::cast_slice_mut(&mut self.records[start..])[..words.len()].copy_from_slice(words);
    }

    pub(super) fn voxels_beside_faces(&self) -> impl Iterator<Item = [[i32; 3]; 2]> {
        let fronts = self.quads().iter().map(|&quad| {
            let normal = quad.face().normal();
            around(quad).map(|corner| [0, 1, 2].map(|axis| corner[axis] + normal[axis]))
        });
        let surfaces = [
            self.cut_out_range(Face::PosY),
            self.range(Layer::Translucent, Face::PosY),
        ];
        let surfaces = surfaces.into_iter().flat_map(|range| &self.records[range]);
        let shapes = self.shape_quads().iter().map(|quad| {
            let voxel = quad.position().to_array().map(|c| c as i32);
            [voxel.map(|c| c - 1), voxel.map(|c| c + 1)]
        });
        fronts.chain(surfaces.copied().map(around)).chain(shapes)
    }
}

/// A quad's own voxels, and one more all round in its plane.
#[inline]
fn around(quad: Quad) -> [[i32; 3]; 2] {
    let [x, y, z] = quad.position().to_array().map(|c| c as i32);
    let (width, height) = (quad.width() as i32, quad.height() as i32);
    match quad.face().axis() {
        0 => [[x, y - 1, z - 1], [x, y + height, z + width]],
        1 => [[x - 1, y, z - 1], [x + width, y, z + height]],
        _ => [[x - 1, y - 1, z], [x + width, y + height, z]],
    }
}
