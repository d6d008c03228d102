//! What can go wrong in a world.

use voxweir_scheduler::StartError;
use voxweir_voxel::{BlockId, BlockPos, COORDINATE_LIMIT, ChunkKey, StorageError};

/// Why a world could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The hysteresis is out of range.
    #[error("the hysteresis is {0}, but must be from 0 to 1024 blocks")]
    Hysteresis(f64),
    /// The threads could not start, or their number or the number of requests is out of range.
    #[error(transparent)]
    Scheduler(#[from] StartError),
    /// The storage could not say which chunks it holds.
    #[error("cannot list the stored chunks")]
    Storage(#[source] StorageError),
}

/// Work that failed on another thread. The rest of the world goes on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StreamError {
    /// The generator panicked. The chunk stays unknown.
    #[error("cannot generate {0}: {1}")]
    Generate(ChunkKey, String),
    /// The storage failed. The chunk stays unknown, and is not generated in its place.
    #[error("cannot read {0}: {1}")]
    Read(ChunkKey, String),
    /// The storage failed. The chunk stays in memory, unsaved.
    #[error("cannot write {0}: {1}")]
    Write(ChunkKey, String),
    /// The mesher panicked. The chunk keeps the mesh that it had, if any.
    #[error("cannot mesh {0}: {1}")]
    Mesh(ChunkKey, String),
    /// The generator panicked when asked where its blocks are. The view no longer follows the viewers.
    #[error("cannot work out which chunks are in view: {0}")]
    Plan(String),
}

/// Why an edit was refused. The world is unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The position is past the coordinate limit.
    #[error("cannot edit {0}: block coordinates run to ±{COORDINATE_LIMIT}")]
    OutOfRange(BlockPos),
    /// The block is not in the world's registry.
    #[error("block number {} is not registered; register it first", .0.get())]
    UnknownBlock(BlockId),
    /// Too many edits are waiting to be applied or saved.
    #[error("too many edits are waiting to be applied or saved; try again after an update")]
    Full,
}

/// Some edits did not reach the storage.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the edits to {chunks} chunks are not saved")]
#[non_exhaustive]
pub struct FlushError {
    /// How many chunks have unsaved edits.
    pub chunks: usize,
    /// The last failure.
    #[source]
    pub cause: Option<StreamError>,
}
