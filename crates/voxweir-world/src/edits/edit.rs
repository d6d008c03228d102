//! What users can do to a world.

use voxweir_voxel::{
    BlockBox, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, DataOwner, GameData, Model, Volume,
};

use super::{Parts, Target};
use crate::EditError;
use crate::sync::Arc;

/// The most full-detail chunks that one edit may span, which is what a cube of 1,280 blocks can.
pub const MAX_EDIT_CHUNKS: u64 = 41 * 41 * 41;

/// One change to a world, which is saved as a whole and undone as a whole.
///
/// A block's [game data](Self::Data) is removed when any edit makes it another kind of block. It stays when
/// only the block's state changes, as when `furnace[lit=false]` becomes `furnace[lit=true]`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Changes one block.
    Set {
        /// Where.
        position: BlockPos,
        /// What to put there.
        block: BlockId,
    },
    /// Fills a box.
    Box {
        /// Where.
        blocks: BlockBox,
        /// What to put there.
        block: BlockId,
    },
    /// Fills every block with dx² + dy² + dz² ≤ radius².
    Sphere {
        /// The block in the middle.
        centre: BlockPos,
        /// In blocks. Zero is the centre alone.
        radius: u32,
        /// What to put there.
        block: BlockId,
    },
    /// Copies a model's blocks, but not its air.
    Stamp {
        /// Its blocks must be numbered as in the world's registry.
        model: Arc<Model>,
        /// What is added to the model's coordinates.
        offset: [i32; 3],
    },
    /// Reverses the newest edit that has not been undone.
    Undo,
    /// Reverses the newest undo, unless another edit has come since.
    Redo,
    /// Writes every block of a volume, and gives each the volume's data for it in place of its own.
    Paste {
        /// Its blocks must be numbered as in the world's registry.
        volume: Arc<Volume>,
        /// Where its lowest corner goes.
        at: BlockPos,
        /// Whether to leave the world as it is wherever the volume has air.
        skips_air: bool,
    },
    /// Changes some kinds of block into others, inside a box.
    Replace {
        /// Where.
        blocks: BlockBox,
        /// Each old block and the new one. They apply at once, so two blocks can be exchanged. Of two pairs
        /// with one old block, the first counts. [`BlockRegistry::replacements`](voxweir_voxel::BlockRegistry::replacements)
        /// gives pairs that keep each block's state.
        pairs: Vec<(BlockId, BlockId)>,
    },
    /// Replaces a game's own data for a block, for a chunk, or under one of the world's keys. It changes no mesh.
    Data {
        /// Whose it is.
        owner: DataOwner,
        /// Empty data removes what was there. [`GameData`] gives the limits.
        data: GameData,
    },
    /// Makes several edits as one, in their order. They are accepted or refused together, no commit holds
    /// some without the rest, and one undo reverses them all. None may be an undo or a redo.
    ///
    /// ```
    /// use voxweir_world::voxel::{Block, BlockPos, BlockRegistry, EmptyGenerator};
    /// use voxweir_world::{Edit, NoMesher, World, WorldOptions};
    ///
    /// let mut world = World::new(EmptyGenerator, NoMesher, BlockRegistry::new(), WorldOptions::default())?;
    /// let block = world.register_block(Block::opaque("chest", [140, 100, 40]))?;
    /// let position = BlockPos::new(3, 0, 4);
    /// world.edit(Edit::transaction([
    ///     Edit::Set { position, block },
    ///     Edit::block_data(position, "3 apples"),
    /// ]))?;
    ///
    /// // After any crash, the apple is in exactly one of the two.
    /// world.edit_unrecorded(Edit::transaction([
    ///     Edit::block_data(position, "2 apples"),
    ///     Edit::world_data("inventory/ada", "1 apple"),
    /// ]))?;
    /// assert_eq!(world.block_data(position), Some(&b"2 apples"[..]));
    /// assert_eq!(world.world_data("inventory/ada"), Some(&b"1 apple"[..]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    Transaction(Vec<Edit>),
}

impl Edit {
    /// An [`Edit::Paste`] that writes the volume's air too.
    pub fn paste(volume: impl Into<Arc<Volume>>, at: BlockPos) -> Self {
        Self::Paste {
            volume: volume.into(),
            at,
            skips_air: false,
        }
    }

    /// An [`Edit::Replace`] of one block by another.
    pub fn replace(blocks: BlockBox, old: BlockId, new: BlockId) -> Self {
        let pairs = vec![(old, new)];
        Self::Replace { blocks, pairs }
    }

    /// An [`Edit::Data`] for the block at a position.
    pub fn block_data(position: BlockPos, data: impl Into<GameData>) -> Self {
        let (owner, data) = (DataOwner::Block(position), data.into());
        Self::Data { owner, data }
    }

    /// An [`Edit::Data`] for a full-detail chunk.
    pub fn chunk_data(chunk: ChunkKey, data: impl Into<GameData>) -> Self {
        let (owner, data) = (DataOwner::Chunk(chunk), data.into());
        Self::Data { owner, data }
    }

    /// An [`Edit::Data`] under one of the world's keys.
    pub fn world_data(key: impl Into<Arc<str>>, data: impl Into<GameData>) -> Self {
        let (owner, data) = (DataOwner::World(key.into()), data.into());
        Self::Data { owner, data }
    }

    /// An [`Edit::Transaction`] of these edits.
    pub fn transaction(edits: impl IntoIterator<Item = Self>) -> Self {
        Self::Transaction(edits.into_iter().collect())
    }

    /// Does to one full-detail chunk what a world would, as a client does to predict its own edit. An undo, a
    /// redo, and an edit that any world would refuse do nothing. It takes time for each chunk of the edit.
    pub fn apply_to(&self, key: ChunkKey, chunk: &mut Chunk, blocks: &BlockRegistry) {
        let changes = Parts::of(self).map_or(Vec::new(), |parts| parts.changes);
        if let Some((_, change)) = changes.into_iter().find(|(own, _)| *own == key) {
            let events = None;
            Target {
                key,
                chunk,
                blocks,
                events,
            }
            .apply(change);
        }
    }

    /// The full-detail chunks that it may change. It is empty for an undo or a redo, whose chunks
    /// only the world knows.
    ///
    /// # Errors
    /// If any world would refuse it, as for being [out of range](EditError::OutOfRange) or
    /// [too large](EditError::TooLarge).
    pub fn chunks(&self) -> Result<Vec<ChunkKey>, EditError> {
        match self {
            Self::Undo | Self::Redo => Ok(Vec::new()),
            edit => Ok(Parts::of(edit)?.chunks().collect()),
        }
    }
}
