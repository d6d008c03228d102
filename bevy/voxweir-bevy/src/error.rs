//! What can go wrong.

use voxweir_runtime::voxel::RegistryError;
use voxweir_runtime::world::{self, EditError, FlushError, StreamError, ViewerError};
use voxweir_runtime::{OpenError, OutOfMemoryError};

/// Why a world could not do something. A system can return it with `?`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum VoxelError {
    /// The name or the file is not that of a world.
    #[error("cannot open `{name}`: {cause}")]
    Open {
        /// The name, as it was given.
        name: String,
        /// What is wrong with it.
        cause: OpenError,
    },
    /// The name is a server's invite.
    #[error("the Bevy plugin cannot join a server by its invite")]
    Invite,
    /// The world's options, storage or threads failed it.
    #[error(transparent)]
    Start(#[from] world::OpenError),
    /// Neither the world nor the built-in set has a block of this name.
    #[error("there is no block called `{0}`; register it with `VoxelWorld::register_block`")]
    UnknownBlockName(String),
    /// A block could not be registered.
    #[error(transparent)]
    Registry(#[from] RegistryError),
    /// An edit was refused, and has changed nothing.
    #[error(transparent)]
    Edit(#[from] EditError),
    /// A chunk could not be read, generated, meshed or written.
    #[error(transparent)]
    Stream(#[from] StreamError),
    /// Some edits could not be saved.
    #[error("{0}{cause}", cause = .0.cause.as_ref().map_or(String::new(), |it| format!(": {it}")))]
    Flush(#[from] FlushError),
    /// A viewer is being ignored.
    #[error(transparent)]
    Viewer(#[from] ViewerError),
    /// Not even the smallest view fits in [`max_gpu_bytes`](crate::VoxelDrawing::max_gpu_bytes).
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemoryError),
}
