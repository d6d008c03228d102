//! The table from block numbers to blocks.

use hashbrown::HashMap;

use crate::{Block, BlockId, Opacity, Renumbering};

/// Why a block was not registered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RegistryError {
    /// All 65,536 numbers are taken.
    #[error("cannot add block `{0}`: a world holds at most 65,536 kinds of block")]
    Full(String),
    /// A block that looks different has been registered under the name.
    #[error("block `{0}` is already registered with another colour or opacity")]
    Conflict(String),
}

/// The kinds of block in a world. It only grows, so a [`BlockId`] never changes its meaning.
///
/// A block's name is its identity. The program *registers* its blocks, which fixes how they look.
/// A block that is only *remembered* from a storage looks as it last did, until it is registered.
#[derive(Clone, Debug)]
pub struct BlockRegistry {
    blocks: Vec<Block>,
    by_name: HashMap<Box<str>, Entry>,
    restyles: u64,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    id: BlockId,
    is_registered: bool,
}

impl BlockRegistry {
    /// A registry that holds only `air`.
    pub fn new() -> Self {
        let air = Block::invisible("air");
        let entry = Entry {
            id: BlockId::AIR,
            is_registered: true,
        };
        Self {
            by_name: [(air.name().into(), entry)].into_iter().collect(),
            blocks: vec![air],
            restyles: 0,
        }
    }

    /// Adds a block, or finds it if it is there already. A block that was only remembered keeps its
    /// number, and takes this colour and opacity.
    ///
    /// # Errors
    /// If the registry is full, or a different block has been registered under the name.
    pub fn register(&mut self, block: Block) -> Result<BlockId, RegistryError> {
        let id = self.remember(&block)?;
        if self.get(id) != Some(&block) {
            return Err(RegistryError::Conflict(block.name().into()));
        }
        if let Some(entry) = self.by_name.get_mut(block.name()) {
            entry.is_registered = true;
        }
        Ok(id)
    }

    /// Gives a name a number, and a look that lasts until it is registered or remembered again.
    /// A block that has been registered stays as it is.
    ///
    /// # Errors
    /// If the name is new and the registry is full.
    pub fn remember(&mut self, block: &Block) -> Result<BlockId, RegistryError> {
        if let Some(&Entry { id, is_registered }) = self.by_name.get(block.name()) {
            let known = &mut self.blocks[usize::from(id.get())];
            if !is_registered && known != block {
                *known = block.clone();
                self.restyles += 1;
            }
            return Ok(id);
        }
        let id = u16::try_from(self.blocks.len())
            .map(BlockId::new)
            .map_err(|_| RegistryError::Full(block.name().into()))?;
        let is_registered = false;
        self.by_name
            .insert(block.name().into(), Entry { id, is_registered });
        self.blocks.push(block.clone());
        Ok(id)
    }

    /// [Remembers](Self::remember) every block of another registry, and returns the way from its
    /// numbers to these.
    ///
    /// # Errors
    /// If the two have more than 65,536 names between them. Those that fitted stay.
    pub fn remember_all(&mut self, other: &Self) -> Result<Renumbering, RegistryError> {
        let numbers = other.blocks.iter().map(|block| self.remember(block));
        numbers.collect()
    }

    /// The block with this name, in any ASCII letter case.
    pub fn find(&self, name: &str) -> Option<BlockId> {
        self.by_name
            .get(name.to_ascii_lowercase().as_str())
            .map(|entry| entry.id)
    }

    /// Whether the program has [registered](Self::register) the block with this number, rather than
    /// only remembered it. Air is registered, and a number that no block has is not.
    pub fn is_registered(&self, id: BlockId) -> bool {
        let entry = self
            .get(id)
            .and_then(|block| self.by_name.get(block.name()));
        entry.is_some_and(|entry| entry.is_registered)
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

    /// How often a block has taken another look. While this stays the same, a table that was made
    /// from the registry only needs the blocks that have been added since.
    pub fn restyles(&self) -> u64 {
        self.restyles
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
