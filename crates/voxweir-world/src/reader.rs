//! Reading a world's commits on another thread.

use std::fmt;

use voxweir_rewind::Subscriber;
use voxweir_voxel::{
    BlockBox, BlockId, BlockPos, Chunk, ChunkKey, Volume, VolumeError, read_blocks,
};

use crate::CommittedChunk;
use crate::audience::Member;
use crate::occupancy::is_past_limit;

pub(crate) type AirTest = Box<dyn Fn(ChunkKey) -> bool + Send + Sync>;

/// A world's blocks as of a time point, from [`World::reader`](crate::World::reader).
///
/// It never waits for the world, nor the world for it. One that stalls keeps the chunks of its last
/// pull and the history of that moment, and no more; its next pull brings it up to date.
///
/// ```
/// use voxweir_mesh::GreedyMesher;
/// use voxweir_rewind::FrameClock;
/// use voxweir_voxel::{Block, BlockId, BlockPos, BlockRegistry, EmptyGenerator};
/// use voxweir_world::{World, WorldOptions};
///
/// let mut world = World::new(EmptyGenerator, GreedyMesher::new(), BlockRegistry::new(), WorldOptions::default())?;
/// let stone = world.register_block(Block::opaque("stone", [128, 128, 128]))?;
/// let (mut clock, mut reader) = (FrameClock::new(), world.reader());
/// world.commit(clock.current())?;
/// let before = clock.advance();
///
/// world.set_block(BlockPos::new(5, 5, 5), stone)?;
/// world.commit(clock.current())?;
/// let after = clock.advance();
///
/// reader.subscriber().pull(before)?;
/// assert_eq!(reader.block(BlockPos::new(5, 5, 5)), Some(BlockId::AIR));
/// reader.subscriber().pull(after)?;
/// assert_eq!(reader.block(BlockPos::new(5, 5, 5)), Some(stone));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct WorldReader {
    subscriber: Subscriber<ChunkKey, CommittedChunk>,
    is_generated_air: Member<AirTest>,
}

impl WorldReader {
    pub(crate) fn new(
        subscriber: Subscriber<ChunkKey, CommittedChunk>,
        is_generated_air: Member<AirTest>,
    ) -> Self {
        Self {
            subscriber,
            is_generated_air,
        }
    }

    /// The subscriber to pull, alone or with others. Its deltas say which chunks changed.
    pub fn subscriber(&mut self) -> &mut Subscriber<ChunkKey, CommittedChunk> {
        &mut self.subscriber
    }

    /// A full-detail chunk as of the last pull, if it was loaded or known to be air. Before the
    /// first pull, every chunk is unknown.
    pub fn chunk(&self, key: ChunkKey) -> Option<&Chunk> {
        match self.subscriber.view().get(&key) {
            Some(committed) => committed.get(),
            None => self.is_air(key).then_some(&Chunk::AIR),
        }
    }

    /// The block at a position as of the last pull, if it was known.
    pub fn block(&self, position: BlockPos) -> Option<BlockId> {
        let key = ChunkKey::containing(position, 0);
        match self.subscriber.view().get(&key) {
            Some(committed) => committed.block(position),
            None => self.is_air(key).then_some(BlockId::AIR),
        }
    }

    /// A block's game data as of the last pull, if the block was known. It is empty if there was none.
    pub fn block_data(&self, position: BlockPos) -> Option<&[u8]> {
        let key = ChunkKey::containing(position, 0);
        match self.subscriber.view().get(&key) {
            Some(committed) => committed.block_data(position),
            None => self.is_air(key).then_some(&[]),
        }
    }

    /// [`World::copy`](crate::World::copy), as of the last pull.
    ///
    /// # Errors
    /// As that.
    pub fn copy(&self, blocks: BlockBox) -> Result<Volume, VolumeError> {
        Volume::read(blocks, |key| self.chunk(key))
    }

    /// [`World::read_blocks`](crate::World::read_blocks), as of the last pull.
    ///
    /// # Errors
    /// As that.
    pub fn read_blocks(&self, blocks: BlockBox, target: &mut [BlockId]) -> Result<(), VolumeError> {
        read_blocks(blocks, target, |key| self.chunk(key))
    }

    /// Whether a chunk that has no entry was known to be air.
    fn is_air(&self, key: ChunkKey) -> bool {
        self.subscriber.view().time().is_some()
            && key.level() == 0
            && (is_past_limit(key) || (self.is_generated_air)(key))
    }
}

impl fmt::Debug for WorldReader {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("WorldReader")
            .field("subscriber", &self.subscriber)
            .finish_non_exhaustive()
    }
}
