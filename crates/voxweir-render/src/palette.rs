//! How each block looks.

use std::sync::Arc;

use voxweir_materials::{BlockLook, BlockTable, Materials};
use voxweir_mesh::ShapeTable;
use voxweir_voxel::{Block, BlockId, BlockRegistry};

/// What the shaders need of a registry.
#[derive(Default)]
pub(crate) struct Palette {
    table: BlockTable,
    pub(crate) shapes: Arc<ShapeTable>,
    /// By block: whether it is a cube or a fluid, rather than a model with air round it.
    fills_its_voxel: Vec<bool>,
    /// While this stays the same, so does the palette.
    pub(crate) revision: u64,
}

impl Palette {
    /// Returns whether anything changed.
    #[inline]
    pub(crate) fn catch_up(&mut self, blocks: &BlockRegistry) -> bool {
        let has_changed = self.table.catch_up(blocks) < self.table.looks().len();
        if has_changed {
            self.shapes = Arc::new(ShapeTable::new(blocks));
            let fills = |it: &Block| it.shape().is_cube() || it.shape().fluid_height().is_some();
            self.fills_its_voxel = blocks.as_slice().iter().map(fills).collect();
            self.revision += 1;
        }
        has_changed
    }

    /// It forgets every block, until it next catches up.
    pub(crate) fn set_materials(&mut self, materials: Materials) {
        self.table = BlockTable::new(materials);
    }

    pub(crate) fn looks(&self) -> &[BlockLook] {
        self.table.looks()
    }

    /// The colour of what surrounds an eye that is in this block.
    pub(crate) fn filling(&self, block: BlockId) -> [u8; 4] {
        match self.fills_its_voxel.get(usize::from(block.get())) {
            Some(true) => self.table.look(block).colour(),
            _ => [0; 4],
        }
    }
}
