//! The work that the streamer hands to other threads. Each job carries its inputs out and its result back.

use std::io;

use voxweir_light::{Lighter, SkyHeights};
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, Lane, Request};
use voxweir_voxel::{
    BaseError, BaseWorld, BlockRegistry, Chunk, ChunkKey, FaceSet, Storage, StorageError,
};

use crate::Viewer;
use crate::coarse::{Input, Patch, View};
use crate::edits::{Change, Entries, Parked, Parking};
use crate::error::Failure;
use crate::haste::{Haste, Sight};
use crate::plan::{Plan, Planner, Progress};
use crate::saving::{Batch, Purpose};
use crate::sync::{Arc, Exclusive};
use crate::voxels::{PlainChunk, Voxels};

/// A plan takes as long as hundreds of meshes, so it holds up neither the streamer nor the pool.
pub(crate) const PLAN_LANE: Lane = Lane::Custom(0);
/// The meshes of edits never wait for a worker that a slow generator has.
pub(crate) const EDIT_LANE: Lane = Lane::Custom(1);
/// It is there only for a base world that asks for threads of its own.
pub(crate) const BASE_LANE: Lane = Lane::Custom(2);

pub(crate) enum Job<G: BaseWorld, M: Mesher> {
    Plan(Box<PlanJob<G>>),
    Build(BuildJob<G::Region>),
    Read {
        key: ChunkKey,
        result: Result<Option<Chunk>, Failure>,
    },
    Coarse(Box<CoarseJob>),
    Recall {
        key: ChunkKey,
        view: Option<View>,
    },
    Cache {
        views: Vec<(ChunkKey, View)>,
        blocks: Arc<BlockRegistry>,
        has_succeeded: bool,
    },
    Mesh(MeshJob<M::Output>),
    Errand(Errand),
}

/// Work on the IO thread that the streamer runs for the main thread, and hands back.
pub(crate) enum Errand {
    Write(Box<WriteJob>),
    Park {
        lot: Vec<Parking>,
        failure: Option<Failure>,
    },
    Fetch(Box<FetchJob>),
    Move(Box<MoveJob>),
}

/// Writes, moves and cached views run in the order of their requests.
pub(crate) fn write_request() -> Request {
    Request::new(Kind::WRITE).io_key(())
}

pub(crate) struct PlanJob<G> {
    pub(crate) planner: Planner<G>,
    pub(crate) viewers: Vec<Viewer>,
    pub(crate) sights: Vec<Sight>,
    pub(crate) newly_edited: Vec<ChunkKey>,
    pub(crate) progress: Vec<Progress>,
    pub(crate) plan: Plan,
}

/// Takes some chunks of one region from the base world, and first the region itself if it is `None`.
pub(crate) struct BuildJob<R> {
    pub(crate) region_key: ChunkKey,
    pub(crate) region: Option<Arc<R>>,
    pub(crate) chunks: Vec<ChunkKey>,
    /// For the first of the chunks. A job stops early if it is slow, is cancelled or panics.
    pub(crate) built: Vec<Result<Voxels, Refusal>>,
}

/// Why the base world has not given a chunk.
#[derive(Clone)]
pub(crate) enum Refusal {
    NotYet,
    Failed(Failure),
}

impl From<BaseError> for Refusal {
    fn from(error: BaseError) -> Self {
        match error {
            BaseError::NotYet => Self::NotYet,
            BaseError::Failed(cause) => Self::Failed(Failure::of(cause)),
            other => Self::Failed(Failure::of(other)),
        }
    }
}

pub(crate) struct WriteJob {
    pub(crate) chunks: Batch,
    pub(crate) world_data: Entries,
    pub(crate) purpose: Purpose,
    pub(crate) failure: Option<Failure>,
}

pub(crate) struct FetchJob {
    pub(crate) key: ChunkKey,
    pub(crate) parked: Parked,
    pub(crate) change: Option<io::Result<Change>>,
}

/// Makes a chunk's patch and, above full detail, the chunk itself.
pub(crate) struct CoarseJob {
    pub(crate) key: ChunkKey,
    pub(crate) haste: Haste,
    pub(crate) stamp: u64,
    pub(crate) source: CoarseSource,
    /// How often the base world has said "not yet" to it.
    pub(crate) refusals: u8,
    pub(crate) made: Option<Result<(Patch, Option<Voxels>), Refusal>>,
}

pub(crate) enum CoarseSource {
    FullDetail(PlainChunk),
    Patches(Vec<Input>),
    /// The chunk, from the storage's views.
    Recalled(PlainChunk),
}

pub(crate) struct MeshJob<O> {
    pub(crate) purpose: MeshPurpose,
    pub(crate) blocks: Arc<BlockRegistry>,
    pub(crate) leaves: Vec<(ChunkKey, FaceSet)>,
    /// The neighbourhood of each leaf in turn.
    pub(crate) chunks: Vec<Voxels>,
    /// `None` if meshes get no light.
    pub(crate) lighter: Option<Arc<Lighter>>,
    /// The nine columns around each leaf that gets light, in turn.
    pub(crate) heights: Vec<Arc<SkyHeights>>,
    /// Whether the faces are sure to come out as they were.
    pub(crate) is_only_for_light: bool,
    /// For the first of the leaves, each with a hash of its light. A job stops early if it is cancelled or panics.
    pub(crate) meshes: Vec<(O, u64)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MeshPurpose {
    Streaming(Haste),
    /// It is part of the batch of full-detail meshes that edits have changed.
    Edits,
    /// Likewise, of coarse ones.
    CoarseEdits,
}

pub(crate) type OpenStorage = Box<dyn FnOnce() -> Result<Box<dyn Storage>, StorageError> + Send>;

pub(crate) struct MoveJob {
    pub(crate) open: Option<Exclusive<OpenStorage>>,
    /// Whether the world has had game data, which may come back with an undo or be on its way.
    pub(crate) has_had_game_data: bool,
    /// Whether the new storage keeps any.
    pub(crate) is_game_data_kept: bool,
    /// Whether the new storage has committed its chunks, or only staged them.
    pub(crate) is_committed: bool,
    pub(crate) failure: Option<Failure>,
}
