//! The world's kinds of block.

use std::sync::Arc;

use voxweir_mesh::Mesher;
use voxweir_voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkData, Generator, RegistryError};

use super::World;

impl<G: Generator, M: Mesher> World<G, M> {
    /// The kinds of block: those that were registered, and those that only the storage knows.
    pub fn blocks(&self) -> &BlockRegistry {
        &self.meshing.blocks
    }

    /// Adds a kind of block, or finds it if it is there already. One that only the storage knew
    /// keeps its number and takes this look, and the chunks that hold it are meshed again.
    ///
    /// # Errors
    /// If the registry is full, or a different block has been registered under the name.
    pub fn register_block(&mut self, block: Block) -> Result<BlockId, RegistryError> {
        let restyles = self.blocks().restyles();
        let id = Arc::make_mut(&mut self.meshing.blocks).register(block)?;
        if self.blocks().restyles() != restyles {
            self.forget_coarse();
            let chunks = self.resident_chunks();
            for (key, holds) in Vec::from_iter(chunks.map(|(key, it)| (key, may_hold(it, id)))) {
                if holds {
                    self.meshing.note_replaced(key);
                }
                // A cell's summary depends on which of its blocks are opaque.
                if self.loading.reach.contains(key) {
                    self.refresh(key);
                }
            }
        }
        Ok(id)
    }
}

fn may_hold(chunk: &Chunk, block: BlockId) -> bool {
    match chunk.data() {
        ChunkData::Uniform(only) => only == block,
        ChunkData::Indexed { palette, .. } => palette.contains(&block),
        ChunkData::Direct(_) => true,
    }
}
