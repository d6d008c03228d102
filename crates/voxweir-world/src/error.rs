//! What can go wrong in a world.

use std::error::Error;
use std::fmt;
use std::ops::Deref;

use voxweir_scheduler::StartError;
use voxweir_voxel::{
    BlockId, COORDINATE_LIMIT, ChunkKey, GameDataError, RegistryError, StorageError,
};

use crate::sync::Arc;
use crate::{Edit, MAX_EDIT_CHUNKS};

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
    /// The storage could not give the game's data for the whole world.
    #[error("cannot read the world's data")]
    WorldData(#[source] StorageError),
    /// The registry has no room for the blocks that only the storage knows.
    #[error("cannot add the stored kinds of block")]
    Blocks(#[source] RegistryError),
    /// The streamer's thread could not start.
    #[error("cannot start the streaming thread")]
    Streamer(#[source] std::io::Error),
}

/// Work that failed on another thread. The rest of the world goes on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum StreamError {
    /// The base world failed, or panicked. The chunk stays unknown.
    #[error("cannot generate {key}: {cause}")]
    #[non_exhaustive]
    Generate {
        /// The chunk.
        key: ChunkKey,
        /// The message of the error or the panic.
        cause: String,
        /// The error itself, unless it was a panic.
        error: Option<SharedError>,
    },
    /// The storage failed. The chunk stays unknown, and is not generated in its place.
    #[error("cannot read {key}: {cause}")]
    #[non_exhaustive]
    Read {
        /// The chunk.
        key: ChunkKey,
        /// The message of the error or the panic.
        cause: String,
        /// The error itself, unless it was a panic.
        error: Option<SharedError>,
    },
    /// The storage failed to take a batch. Its chunks stay in memory, unsaved.
    #[error("cannot write {key}: {cause}")]
    #[non_exhaustive]
    Write {
        /// One of the chunks.
        key: ChunkKey,
        /// The message of the error or the panic.
        cause: String,
        /// The error itself, unless it was a panic.
        error: Option<SharedError>,
    },
    /// The mesher panicked. The chunk keeps the mesh that it had, if any.
    #[error("cannot mesh {key}: {cause}")]
    #[non_exhaustive]
    Mesh {
        /// The chunk.
        key: ChunkKey,
        /// The message of the error or the panic.
        cause: String,
    },
    /// The base world panicked when asked where its blocks are, or the mesher when asked whether a chunk is
    /// empty. The view no longer follows the viewers. Edits to the chunks that are loaded are still saved.
    #[error("cannot work out which chunks are in view: {cause}")]
    #[non_exhaustive]
    Plan {
        /// The message of the error or the panic.
        cause: String,
    },
    /// The history could not put a large edit in its temporary file. That edit and those before it
    /// stand, and can no longer be undone.
    #[error("cannot keep what an undo needs in a temporary file: {cause}")]
    #[non_exhaustive]
    Undo {
        /// The message of the error or the panic.
        cause: String,
        /// The error itself, unless it was a panic.
        error: Option<SharedError>,
    },
    /// The new storage could not be opened or filled. The old one is still in use.
    #[error("cannot move the world to its new storage: {cause}")]
    #[non_exhaustive]
    Move {
        /// The message of the error or the panic.
        cause: String,
        /// The error itself, unless it was a panic.
        error: Option<SharedError>,
    },
    /// The storage failed to take a commit that had only the world's data. That stays in memory, unsaved.
    #[error("cannot write the world's data: {cause}")]
    #[non_exhaustive]
    WriteWorldData {
        /// The message of the error or the panic.
        cause: String,
        /// The error itself, unless it was a panic.
        error: Option<SharedError>,
    },
}

impl StreamError {
    /// The storage's or the base world's own error, if that is the cause and has this type.
    ///
    /// ```
    /// # fn is_disk_full(error: &voxweir_world::StreamError) -> bool {
    /// use std::io;
    ///
    /// error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::StorageFull)
    /// # }
    /// ```
    pub fn downcast_ref<E: Error + 'static>(&self) -> Option<&E> {
        match self {
            Self::Generate { error, .. }
            | Self::Read { error, .. }
            | Self::Write { error, .. }
            | Self::WriteWorldData { error, .. }
            | Self::Undo { error, .. }
            | Self::Move { error, .. } => error.as_deref()?.downcast_ref(),
            Self::Mesh { .. } | Self::Plan { .. } => None,
        }
    }
}

/// An error as a storage or a base world returned it. Clones share it, and two are equal if they read the same.
#[derive(Clone)]
pub struct SharedError(Arc<dyn Error + Send + Sync>);

impl Deref for SharedError {
    type Target = dyn Error + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl PartialEq for SharedError {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_string() == other.0.to_string()
    }
}

impl Eq for SharedError {}

// Nothing can change an error through a shared reference and leave it half done.
impl std::panic::UnwindSafe for SharedError {}
impl std::panic::RefUnwindSafe for SharedError {}

impl fmt::Debug for SharedError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0, formatter)
    }
}

/// What went wrong in a job, before it is known which [`StreamError`] that is.
#[derive(Clone)]
pub(crate) struct Failure {
    pub(crate) cause: String,
    pub(crate) error: Option<SharedError>,
}

impl Failure {
    pub(crate) fn of(error: impl Into<Box<dyn Error + Send + Sync>>) -> Self {
        let error = error.into();
        Self {
            cause: error.to_string(),
            error: Some(SharedError(error.into())),
        }
    }

    pub(crate) fn of_panic(cause: String) -> Self {
        Self { cause, error: None }
    }

    pub(crate) fn of_generating(self, key: ChunkKey) -> StreamError {
        let Self { cause, error } = self;
        StreamError::Generate { key, cause, error }
    }
}

impl From<StorageError> for Failure {
    fn from(error: StorageError) -> Self {
        Self::of(error.into_inner())
    }
}

/// Why an edit was refused. The world is unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The edit reaches this position, which is past the coordinate limit.
    #[error("the edit reaches {0:?}, but block coordinates run to ±{COORDINATE_LIMIT}")]
    OutOfRange([i64; 3]),
    /// The edit spans more than [`MAX_EDIT_CHUNKS`].
    #[error("the edit spans more than {MAX_EDIT_CHUNKS} chunks of 32³ blocks; make it in parts")]
    TooLarge,
    /// The edit needs a chunk that could not be read or generated.
    #[error("{0} could not be loaded, so it cannot be edited")]
    Unloadable(ChunkKey),
    /// There has been no edit, or the history has had to forget it.
    #[error("there is nothing to undo")]
    NothingToUndo,
    /// Nothing has been undone since the last edit, or the history has had to forget it.
    #[error("there is nothing to redo")]
    NothingToRedo,
    /// The edit to reverse is still being applied or recorded.
    #[error("the last edit is still being applied; try again after an update")]
    Busy,
    /// The block is not in the world's registry.
    #[error("block number {} is not registered; register it first", .0.get())]
    UnknownBlock(BlockId),
    /// Too many edits are waiting to be applied or saved.
    #[error("too many edits are waiting to be applied or saved; try again after an update")]
    Full,
    /// Some game data, or its key, is past a limit.
    #[error(transparent)]
    GameData(#[from] GameDataError),
    /// The edit has game data, and the storage does not [keep](voxweir_voxel::Storage::keeps_game_data) any.
    #[error("{GameDataNotKeptError}")]
    GameDataNotKept,
    /// The world's data would take more than this many bytes, which is
    /// [`max_world_data_bytes`](crate::WorldOptions::max_world_data_bytes).
    #[error(
        "the world's data would take more than {0} bytes; remove some, or raise max_world_data_bytes"
    )]
    WorldDataFull(usize),
    /// The edit has the world's first game data, and it is not yet known whether the
    /// [new storage](crate::World::move_storage) keeps any.
    #[error("the world is moving to another storage; try again after an update")]
    Moving,
    /// A transaction holds an undo or a redo.
    #[error("an undo or a redo cannot be part of a transaction")]
    UndoInTransaction,
}

impl EditError {
    /// Whether the same edit may be accepted after an update.
    pub fn is_temporary(&self) -> bool {
        matches!(self, Self::Busy | Self::Full | Self::Moving)
    }
}

/// An edit that a world has handed back.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{reason}")]
#[non_exhaustive]
pub struct RefusedEditError {
    /// The edit, none of which was applied.
    pub edit: Edit,
    /// Why.
    pub reason: EditError,
}

/// A storage that does not [keep](voxweir_voxel::Storage::keeps_game_data) game data was to be given some.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the storage does not keep game data; see `Storage::keeps_game_data`")]
#[non_exhaustive]
pub struct GameDataNotKeptError;

/// An area spans more than [`MAX_EDIT_CHUNKS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the area spans more than {MAX_EDIT_CHUNKS} chunks of 32³ blocks; load it in parts")]
#[non_exhaustive]
pub struct AreaTooLargeError;

/// The workers have no room for a request just now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the workers have too many requests; try again after an update")]
#[non_exhaustive]
pub struct BusyError;

/// Some edits did not reach the storage.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the edits to {chunks} chunks are not saved")]
#[non_exhaustive]
pub struct FlushError {
    /// How many chunks have unsaved edits. It is 1 if only the world's data has.
    pub chunks: usize,
    /// The last failure.
    #[source]
    pub cause: Option<StreamError>,
}
