//! The table from block numbers to blocks.

use hashbrown::HashMap;

use crate::{Block, BlockId, Opacity};

/// Why a block was not registered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// All 65,536 numbers are taken.
    #[error("cannot add block `{0}`: a world holds at most 65,536 kinds of block")]
    Full(String),
    /// The name belongs to a block that looks different.
    #[error("block `{0}` is already registered with another colour or opacity")]
    Conflict(String),
}

/// The kinds of block in a world. It only grows, so a [`BlockId`] never changes its meaning.
#[derive(Clone, Debug)]
pub struct BlockRegistry {
    blocks: Vec<Block>,
    by_name: HashMap<Box<str>, BlockId>,
}

impl BlockRegistry {
    /// A registry that holds only `air`.
    pub fn new() -> Self {
        let air = Block::invisible("air");
        let by_name = [(air.name().into(), BlockId::AIR)].into_iter().collect();
        Self {
            blocks: vec![air],
            by_name,
        }
    }

    /// Adds a block, or finds it if it is there already.
    ///
    /// # Errors
    /// If the registry is full, or the name belongs to a different block.
    pub fn register(&mut self, block: Block) -> Result<BlockId, RegistryError> {
        if let Some(&id) = self.by_name.get(block.name()) {
            return if self.get(id) == Some(&block) {
                Ok(id)
            } else {
                Err(RegistryError::Conflict(block.name().into()))
            };
        }
        let number = u16::try_from(self.blocks.len())
            .map_err(|_| RegistryError::Full(block.name().into()))?;
        self.by_name
            .insert(block.name().into(), BlockId::new(number));
        self.blocks.push(block);
        Ok(BlockId::new(number))
    }

    /// The block with this name, in any ASCII letter case.
    pub fn find(&self, name: &str) -> Option<BlockId> {
        self.by_name
            .get(name.to_ascii_lowercase().as_str())
            .copied()
    }

    /// The block with this number.
    #[inline]
    pub fn get(&self, id: BlockId) -> Option<&Block> {
        self.blocks.get(usize::from(id.get()))
    }

    /// A block's opacity. An unregistered block counts as opaque, so that it shows.
    #[inline]
    pub fn opacity(&self, id: BlockId) -> Opacity {
        self.get(id).map_or(Opacity::Opaque, Block::opacity)
    }

    /// Every block, indexed by its number.
    pub fn as_slice(&self) -> &[Block] {
        &self.blocks
    }
}

impl Default for BlockRegistry {
    fn default() -> Self {
        Self::new()
    }
}
