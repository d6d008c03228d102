//! The one registry of a world, which the game and the base world both add to.

use voxweir_voxel::{Block, BlockId, BlockNames, BlockRegistry, RegistryError};

use crate::sync::{Arc, Mutex, lock};

/// Every thread reads a copy of its own, which it [renews](Self::current) when it may lack a block.
pub(crate) struct SharedBlocks {
    blocks: Mutex<Arc<BlockRegistry>>,
    /// Stands in for a copy that has been given up.
    placeholder: Arc<BlockRegistry>,
}

impl SharedBlocks {
    pub(crate) fn new(blocks: BlockRegistry) -> Self {
        Self {
            blocks: Mutex::new(Arc::new(blocks)),
            placeholder: Arc::default(),
        }
    }

    pub(crate) fn current(&self) -> Arc<BlockRegistry> {
        lock(&self.blocks).clone()
    }

    /// Adds a block only if its name is new, so that a guess never replaces the base world's own look.
    pub(crate) fn find_or_remember(&self, block: &Block) -> Result<BlockId, RegistryError> {
        let mut blocks = lock(&self.blocks);
        match blocks.find(block.name()) {
            Some(id) => Ok(id),
            None => Arc::make_mut(&mut blocks).remember(block),
        }
    }

    /// Registers a block, and renews the caller's copy.
    pub(crate) fn register(
        &self,
        block: Block,
        copy: &mut Arc<BlockRegistry>,
    ) -> Result<BlockId, RegistryError> {
        // Otherwise every call would copy the whole registry.
        *copy = Arc::clone(&self.placeholder);
        let mut blocks = lock(&self.blocks);
        let id = Arc::make_mut(&mut blocks).register(block);
        // Harmless if cut: a later copy has this block too.
        *copy = Arc::clone(&blocks);
        id
    }
}

impl BlockNames for SharedBlocks {
    fn id_of(&self, block: &Block) -> Result<BlockId, RegistryError> {
        let mut blocks = lock(&self.blocks);
        let is_settled = |&id: &BlockId| blocks.is_registered(id) || blocks.get(id) == Some(block);
        match blocks.find(block.name()).filter(is_settled) {
            Some(id) => Ok(id),
            None => Arc::make_mut(&mut blocks).remember(block),
        }
    }
}
