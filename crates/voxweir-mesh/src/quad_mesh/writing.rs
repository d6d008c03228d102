//! How the mesher fills a mesh: each group in turn, and then the shape quads.

use voxweir_voxel::{Block, BlockRegistry, Face};

use super::{Layer, QuadMesh, group, union};
use crate::{Quad, ShapeQuad};

/// A mesh of fewer records keeps as large a buffer as one of this many would.
const SMALL_MESH_RECORDS: usize = 256;

impl QuadMesh {
    /// Makes it empty, keeping the buffer.
    pub(crate) fn clear(&mut self) {
        let mut records = std::mem::take(&mut self.records);
        records.clear();
        *self = Self {
            records,
            ..Self::default()
        };
    }

    /// Adds quads for the caller to write, which will have this area and these bounds.
    pub(crate) fn append_blank(
        &mut self,
        count: usize,
        area: usize,
        bounds: [[u8; 3]; 2],
    ) -> &mut [Quad] {
        self.area += area as u32;
        self.enclose(bounds);
        let start = self.records.len();
        self.records
            .resize(start + count, bytemuck::Zeroable::zeroed());
        &mut self.records[start..]
    }

    fn enclose(&mut self, bounds: [[u8; 3]; 2]) {
        self.bounds = Some(union(self.bounds.unwrap_or(bounds), bounds));
    }

    pub(crate) fn start_cut_outs(&mut self, face: Face) {
        self.cut_out_starts[face.index()] = self.records.len() as u32;
    }

    pub(crate) fn end_group(&mut self, layer: Layer, face: Face) {
        self.starts[group(layer, face) + 1] = self.records.len() as u32;
    }

    /// Extends the bounds down to the lowered surfaces of fluids.
    pub(crate) fn make_room_for_surfaces(&mut self, blocks: &BlockRegistry) {
        let tops = [
            self.cut_out_range(Face::PosY),
            self.range(Layer::Translucent, Face::PosY),
        ];
        let Some([[_, lowest, _], _]) = &mut self.bounds else {
            return;
        };
        let is_fluid = |block: &Block| block.shape().fluid_height().is_some();
        for quad in tops.into_iter().flat_map(|range| &self.records[range]) {
            let y = quad.position().to_array()[1] as u8;
            if y < *lowest && blocks.get(quad.block()).is_some_and(is_fluid) {
                *lowest = y;
            }
        }
    }

    /// Ends the mesh with the shape quads of each layer.
    pub(crate) fn add_shape_quads(&mut self, layers: [&[ShapeQuad]; 2]) {
        for quad in layers.into_iter().flatten() {
            let low = quad.position().to_array().map(|c| c as u8);
            self.enclose([low, low.map(|c| c + 1)]);
        }
        for quads in layers {
            self.records.extend_from_slice(bytemuck::cast_slice(quads));
        }
        self.translucent_shape_quads = layers[Layer::Translucent as usize].len() as u32;
    }

    /// Otherwise every recycled buffer grows to the largest mesh, and thousands wait for a swap.
    pub(crate) fn release_spare_memory(&mut self) {
        if self.records.capacity() > 2 * self.records.len().max(SMALL_MESH_RECORDS) {
            self.records = self.records.clone();
        }
    }
}
