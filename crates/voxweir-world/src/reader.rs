//! Reading a world's commits on another thread.

use std::fmt;

use voxweir_chunks::Snapshot;
use voxweir_rewind::Subscriber;
use voxweir_voxel::{BlockBox, BlockId, BlockPos, Chunk, ChunkKey};

use crate::audience::Member;

pub(crate) type AirTest = Box<dyn Fn(ChunkKey) -> bool + Send + Sync>;

/// An entry of the map that a [`WorldReader`] subscribes to. A clone shares the voxels.
#[derive(Clone, Debug)]
pub struct CommittedChunk(pub(crate) Option<Snapshot<Chunk>>);

impl CommittedChunk {
    /// The voxels. `None` marks a chunk that is unknown although the generator makes air there,
    /// because it has edits and is not loaded with all of them.
    pub fn get(&self) -> Option<&Chunk> {
        self.0.as_deref()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.get().map_or(0, Chunk::heap_bytes)
    }
}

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
/// // The edit is waiting for its chunk.
/// reader.subscriber().pull(after)?;
/// assert_eq!(reader.block(BlockPos::new(5, 5, 5)), None);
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
        let view = self.subscriber.view();
        if let Some(committed) = view.get(&key) {
            return committed.get();
        }
        let is_air = view.time().is_some()
            && key.level() == 0
            && (BlockBox::LIMIT.intersection(key.bounds()).is_none()
                || (self.is_generated_air)(key));
        is_air.then_some(&Chunk::AIR)
    }

    /// The block at a position as of the last pull, if it was known.
    pub fn block(&self, position: BlockPos) -> Option<BlockId> {
        let chunk = self.chunk(ChunkKey::containing(position, 0))?;
        Some(chunk.get(position.in_chunk()))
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
