//! Why a chunk is, or is not yet, on the screen.

use std::fmt;

use voxweir_voxel::ChunkKey;

/// Where a chunk is on its way to being drawn, from [`World::stage`](crate::World::stage).
///
/// It displays as a clause that can follow the chunk's name, such as "is being generated".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChunkStage {
    /// No viewer wants it drawn: it is too far away, or its space is drawn at another level.
    OutOfView,
    /// It is known to be air, and is never loaded.
    Air,
    /// It is known to have no face to see. See [`Generator::is_buried`](voxweir_voxel::Generator::is_buried).
    Buried,
    /// It waits for the workers to have room for the request for its voxels.
    Queued,
    /// It waits for its region, which is being computed together with other chunks.
    AwaitingRegion,
    /// It is coarse, and waits for the edits in it to be carried up from full detail.
    AwaitingEdits,
    /// The IO thread has been asked for it.
    Reading,
    /// A worker has been asked for its voxels, and for its region if that is not at hand.
    Generating,
    /// It is loaded, and its mesh needs this chunk too.
    AwaitingNeighbour(ChunkKey),
    /// It waits for its turn within the [`Budget`](crate::Budget).
    AwaitingMesher,
    /// The pool has been asked for its mesh.
    Meshing,
    /// Its mesh is built, and waits for the next update, or for the others that replace another level with it.
    AwaitingSwap,
    /// Its mesh has been handed out.
    Drawn,
    /// It has been meshed, and has no face.
    Faceless,
    /// Its mesh has been handed out, and stays only until another level is ready.
    Temporary,
    /// It could not be read, generated or meshed. See [`World::retry_failed`](crate::World::retry_failed).
    Failed,
    /// The base world has said ["not yet"](voxweir_voxel::BaseError::NotYet), and will be asked again.
    AwaitingBase,
    /// It is loaded, and its light needs a chunk above it too.
    AwaitingSky,
}

impl fmt::Display for ChunkStage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::OutOfView => "is not in view",
            Self::Air => "is all air",
            Self::Buried => "is buried in solid ground",
            Self::Queued => "is queued to be loaded",
            Self::AwaitingRegion => "is waiting for its region to be generated",
            Self::AwaitingEdits => "is waiting for its edits to be carried up from full detail",
            Self::Reading => "is being read from storage",
            Self::Generating => "is being generated",
            Self::AwaitingNeighbour(key) => {
                return write!(formatter, "is waiting for its neighbour, {key}");
            }
            Self::AwaitingMesher => "is queued to be meshed",
            Self::Meshing => "is being meshed",
            Self::AwaitingSwap => "is meshed, and waiting for the rest of its level",
            Self::Drawn => "has been handed out to be drawn",
            Self::Faceless => "has no face to draw",
            Self::Temporary => "is drawn until another level is ready",
            Self::Failed => "could not be loaded or meshed",
            Self::AwaitingBase => "is waiting for the base world to have it",
            Self::AwaitingSky => "is waiting for the chunks above it, which may shade it",
        })
    }
}
