//! The work that a world hands to other threads. Each job carries its inputs out and its result back.

use std::io;
use std::sync::Arc;

use voxweir_chunks::{Loan, Snapshot};
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, Request, RequestId, Scheduler};
use voxweir_voxel::{
    BlockId, BlockRegistry, Chunk, ChunkKey, FaceSet, Generator, Storage, StorageError,
};

use crate::Viewer;
use crate::coarse::{Input, Patch, View};
use crate::edits::{Change, Parked, Parking};
use crate::plan::{Plan, Planner, Progress};
use crate::saving::{Batch, Purpose};

pub(crate) enum Job<G: Generator, M: Mesher> {
    Plan(Box<PlanJob<G>>),
    Region {
        key: ChunkKey,
        region: Option<Arc<G::Region>>,
    },
    Generate {
        loan: Loan<ChunkKey, Chunk>,
        region: Arc<G::Region>,
    },
    Read {
        loan: Loan<ChunkKey, Chunk>,
        error: Option<String>,
    },
    Write(Box<WriteJob>),
    Park {
        lot: Vec<Parking>,
        error: Option<String>,
    },
    Fetch(Box<FetchJob>),
    Coarse(Box<CoarseJob>),
    Recall(Box<RecallJob>),
    Cache(Box<CacheJob>),
    Mesh(Box<MeshJob<M::Output>>),
    Move(Box<MoveJob>),
}

pub(crate) struct PlanJob<G> {
    pub(crate) planner: Planner<G>,
    pub(crate) viewers: Vec<Viewer>,
    pub(crate) newly_edited: Vec<ChunkKey>,
    pub(crate) progress: Vec<Progress>,
    pub(crate) plan: Plan,
}

pub(crate) struct WriteJob {
    pub(crate) chunks: Batch,
    pub(crate) purpose: Purpose,
    pub(crate) blocks: Arc<BlockRegistry>,
    pub(crate) error: Option<String>,
}

pub(crate) struct FetchJob {
    pub(crate) key: ChunkKey,
    pub(crate) parked: Parked,
    pub(crate) change: Option<io::Result<Change>>,
}

/// Makes a chunk's patch and, above full detail, the chunk itself.
pub(crate) struct CoarseJob {
    pub(crate) key: ChunkKey,
    pub(crate) stamp: u64,
    pub(crate) source: CoarseSource,
    pub(crate) blocks: Arc<BlockRegistry>,
    pub(crate) chunk: Option<Chunk>,
    pub(crate) patch: Option<Patch>,
}

pub(crate) enum CoarseSource {
    Edited(Snapshot<Chunk>),
    Patches(Vec<Input>),
    /// The job has its chunk already, from the storage.
    Recalled,
}

pub(crate) struct RecallJob {
    pub(crate) key: ChunkKey,
    pub(crate) blocks: Arc<BlockRegistry>,
    pub(crate) view: Option<View>,
}

pub(crate) struct CacheJob {
    pub(crate) views: Vec<(ChunkKey, View)>,
    pub(crate) blocks: Arc<BlockRegistry>,
    pub(crate) has_succeeded: bool,
}

pub(crate) struct MeshJob<O> {
    pub(crate) key: ChunkKey,
    pub(crate) seams: FaceSet,
    pub(crate) haste: Haste,
    /// In the order of a neighbourhood.
    pub(crate) chunks: [MeshInput; 27],
    pub(crate) blocks: Arc<BlockRegistry>,
    pub(crate) mesh: O,
}

/// Half of a neighbourhood is air or stone, and a snapshot of those would cost a cache miss on each thread.
pub(crate) enum MeshInput {
    Uniform(BlockId),
    Mixed(Snapshot<Chunk>),
}

pub(crate) type OpenStorage = Box<dyn FnOnce() -> Result<Box<dyn Storage>, StorageError> + Send>;

pub(crate) struct MoveJob {
    pub(crate) open: Option<OpenStorage>,
    /// Whether the new storage has committed its chunks, or only staged them.
    pub(crate) is_committed: bool,
    pub(crate) error: Option<String>,
}

/// The spent meshes kept for reuse: about what a frame hands back while a view streams in.
pub(crate) const SPARE_MESHES: usize = 256;

/// A swap hands back more at once. They go to the scheduler over several updates, since freeing one
/// on this thread can mean waiting for the allocator's lock while a worker has it.
const MOST_SPENT_MESHES: usize = 4 * SPARE_MESHES;

/// The scheduler, with some of its room kept back from streaming for plans and edits.
pub(crate) struct Jobs<G: Generator, M: Mesher> {
    pub(crate) scheduler: Scheduler<Job<G, M>, M::Output>,
    reserve: usize,
    spent: Vec<M::Output>,
}

impl<G: Generator, M: Mesher> Jobs<G, M> {
    pub(crate) fn new(scheduler: Scheduler<Job<G, M>, M::Output>) -> Self {
        Self {
            reserve: scheduler.room() / 4,
            scheduler,
            spent: Vec::new(),
        }
    }

    pub(crate) fn recycle(&mut self, mesh: M::Output) {
        if self.spent.len() < MOST_SPENT_MESHES {
            self.spent.push(mesh);
        }
    }

    /// Returns as many as the scheduler takes between two exchanges.
    pub(crate) fn return_spent_meshes(&mut self) {
        let kept = self.spent.len().saturating_sub(SPARE_MESHES);
        for mesh in self.spent.drain(kept..) {
            self.scheduler.return_buffer(mesh);
        }
    }

    pub(crate) fn has_room(&self, haste: Haste) -> bool {
        self.scheduler.room()
            > if haste == Haste::Urgent {
                0
            } else {
                self.reserve
            }
    }

    /// Submits a job for which the caller has found room.
    pub(crate) fn submit(&mut self, request: Request, job: Job<G, M>) -> RequestId {
        self.scheduler
            .submit(request, job)
            .expect("room is checked before a job is made")
    }
}

/// How soon a chunk or a mesh is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Haste {
    Normal,
    /// It covers empty space, frees finer chunks or holds up a swap. Workers that cannot keep up
    /// then leave the view coarse, and not incomplete.
    Early,
    /// An edit waits for it.
    Urgent,
}

impl Haste {
    pub(crate) const ALL: [Self; 3] = [Self::Urgent, Self::Early, Self::Normal];
}

/// Early work shares the urgent lane, this far behind the edits and so behind the plans too.
const EARLY_PRIORITY_OFFSET: u8 = 15;

/// A request that is ranked by the distance from a chunk to the nearest viewer.
pub(crate) fn request(kind: Kind, key: ChunkKey, haste: Haste) -> Request {
    let offset = if haste == Haste::Early {
        EARLY_PRIORITY_OFFSET
    } else {
        0
    };
    let min = key.origin().to_array().map(f64::from);
    let request = Request::new(kind.with_priority(kind.priority() + offset))
        .within(min, min.map(|c| c + f64::from(key.width())))
        .io_key(key);
    if haste == Haste::Normal {
        request
    } else {
        request.urgent()
    }
}
