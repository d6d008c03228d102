//! A new save that starts with many chunks.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use voxweir_voxel::{BlockId, BlockRegistry, Chunk, ChunkKey};

use crate::draft::Draft;
use crate::{Save, SaveError, paths};

/// Fills a new save with any number of chunks, with no sync until the end. The file appears whole or not at all,
/// so dropping the builder leaves nothing.
///
/// ```
/// use voxweir_save::SaveBuilder;
/// use voxweir_save::voxel::{Block, BlockRegistry, Chunk, ChunkKey};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("floor.voxweir");
/// let mut blocks = BlockRegistry::new();
/// let floor = Chunk::uniform(blocks.register(Block::opaque("stone", [128; 3]))?);
/// let mut builder = SaveBuilder::new(&path, b"nothing")?;
/// for x in 0..100 {
///     builder.add(ChunkKey::new(0, [x, 0, 0]), &floor)?;
/// }
/// assert_eq!(builder.finish(&blocks)?.chunk_keys().len(), 100);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct SaveBuilder {
    draft: Draft,
    path: PathBuf,
    keys: HashSet<ChunkKey>,
    highest_block: BlockId,
}

impl SaveBuilder {
    /// Starts a save with the bytes of its base world.
    ///
    /// # Errors
    /// As [`Save::create`].
    pub fn new(path: impl AsRef<Path>, base_world: &[u8]) -> Result<Self, SaveError> {
        let path = paths::vacant(path.as_ref())?;
        Ok(Self {
            draft: Draft::new(&path, base_world)?,
            path,
            keys: HashSet::new(),
            highest_block: BlockId::AIR,
        })
    }

    /// Adds a chunk, in the numbers of the registry that [`finish`](Self::finish) will get.
    ///
    /// # Errors
    /// If the file cannot be written. Drop the builder then.
    ///
    /// # Panics
    /// If a chunk has been added under this key.
    pub fn add(&mut self, key: ChunkKey, chunk: &Chunk) -> Result<(), SaveError> {
        assert!(self.keys.insert(key), "{key} was added twice");
        self.highest_block = self.highest_block.max(chunk.highest_block());
        self.draft.add(key, chunk)
    }

    /// Gives the save its name, and opens it for writing.
    ///
    /// # Errors
    /// As [`Save::create`], or if `blocks` lacks a chunk's block.
    pub fn finish(self, blocks: &BlockRegistry) -> Result<Save, SaveError> {
        (blocks.get(self.highest_block)).ok_or(SaveError::UnknownBlock(self.highest_block))?;
        self.draft.publish(blocks)?;
        Save::open(self.path)
    }
}

impl fmt::Debug for SaveBuilder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("SaveBuilder"))
            .field("path", &self.path)
            .field("chunks", &self.keys.len())
            .finish_non_exhaustive()
    }
}
