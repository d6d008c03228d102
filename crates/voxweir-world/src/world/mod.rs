//! The world: making one, asking it questions, and ending it.

mod area;
mod edit;
mod inspect;
mod publish;
mod save;
mod update;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use hashbrown::HashMap;
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Scheduler, SchedulerOptions};
use voxweir_voxel::{
    Block, BlockBox, BlockId, BlockPos, BlockRegistry, ChunkKey, Generator, MemoryStorage, Ray,
    RayCast, RegistryError, Storage, Sweep, SweepCast,
};

pub use self::area::AreaId;
use self::publish::Publishing;
pub use self::save::{SaveStatus, SaveTicket};
use crate::edits::{History, Pending, Serial};
use crate::jobs::{Jobs, SPARE_MESHES};
use crate::loading::Loading;
use crate::meshing::Meshing;
use crate::occupancy::Occupancy;
use crate::plan::Planner;
use crate::planning::{Planning, REPLAN_DISTANCE};
use crate::saving::Saving;
use crate::workers::{PoolWorker, StorageWorker};
use crate::{Notice, OpenError, StreamError, WorldOptions};

const MAX_HYSTERESIS: f64 = 1024.0;

/// A durable storage syncs once a batch, which takes as long as writing a hundred chunks or more.
const CHUNKS_A_BATCH: usize = 512;

/// A voxel world that loads and meshes itself around its viewers. See the [crate's page](crate).
///
/// Dropping it blocks as [`shutdown`](Self::shutdown) does, and discards the error.
pub struct World<G: Generator, M: Mesher> {
    options: WorldOptions,
    jobs: Jobs<G, M>,
    planning: Planning<G>,
    loading: Loading<G>,
    meshing: Meshing<M>,
    saving: Saving,
    pending: Pending,
    history: History,
    /// `None` while there are no readers.
    publishing: Option<Publishing>,
    next_serial: Serial,
    /// The edits before this one are to be written without waiting for an autosave.
    save_before: Serial,
    last_autosave: Instant,
    /// Moves of the storage that are under way.
    moves: usize,
    areas: HashMap<AreaId, BlockBox>,
    /// The areas that are not ready, with the chunks that were last seen missing.
    awaited_areas: BTreeMap<AreaId, Vec<ChunkKey>>,
    next_area: u64,
    notices: VecDeque<Notice>,
    errors: VecDeque<StreamError>,
    /// Whether the last update ran out of time, or had made its swaps before it collected more meshes.
    has_work_left: bool,
    is_shut_down: bool,
    generated: u64,
    meshed: u64,
}

impl<G: Generator, M: Mesher> World<G, M> {
    /// Starts a world whose edits are kept in memory. `blocks` must hold the generator's blocks.
    ///
    /// # Errors
    /// If an option is out of range, or a thread cannot be started.
    pub fn new(
        generator: G,
        mesher: M,
        blocks: BlockRegistry,
        options: WorldOptions,
    ) -> Result<Self, OpenError> {
        Self::with_storage(generator, mesher, blocks, MemoryStorage::default(), options)
    }

    /// Starts a world whose edited chunks are kept in `storage`, and come from there in place of
    /// the generator's. Its chunks hold block numbers, so `blocks` must start with the registry that
    /// was stored with them.
    ///
    /// # Errors
    /// As [`new`](Self::new), or if the storage cannot list its chunks.
    pub fn with_storage(
        generator: G,
        mesher: M,
        blocks: BlockRegistry,
        mut storage: impl Storage,
        options: WorldOptions,
    ) -> Result<Self, OpenError> {
        if !(0.0..=MAX_HYSTERESIS).contains(&options.hysteresis) {
            return Err(OpenError::Hysteresis(options.hysteresis));
        }
        let mut stored = storage.keys().map_err(OpenError::Storage)?;
        stored.sort_unstable();
        let (generator, mesher) = (Arc::new(generator), Arc::new(mesher));
        let mut occupancy = Occupancy::new(Arc::clone(&generator));
        stored.retain(|&key| !occupancy.note_edited(key).is_empty());
        let planner = Planner::new(
            Occupancy::new(Arc::clone(&generator)),
            options.hysteresis,
            options.max_chunks_in_view,
        );

        let mut scheduling = SchedulerOptions::new(options.threads);
        scheduling.capacity = options.max_requests;
        scheduling.max_io_batch = CHUNKS_A_BATCH;
        scheduling.max_spare_buffers = SPARE_MESHES;
        scheduling.rerank_distance = REPLAN_DISTANCE;
        let make_worker = || PoolWorker {
            generator: Arc::clone(&generator),
            mesher: Arc::clone(&mesher),
            scratch: M::Scratch::default(),
        };
        let blocks = Arc::new(blocks);
        let storage_worker = StorageWorker {
            storage: Box::new(storage),
            blocks: Arc::clone(&blocks),
        };
        Ok(Self {
            jobs: Jobs::new(Scheduler::with_io(scheduling, make_worker, storage_worker)?),
            planning: Planning::new(planner, stored),
            loading: Loading::new(occupancy),
            meshing: Meshing::new(mesher, blocks),
            saving: Saving::default(),
            pending: Pending::default(),
            history: History::new(options.max_undo_bytes),
            publishing: None,
            next_serial: 0,
            save_before: 0,
            last_autosave: Instant::now(),
            moves: 0,
            areas: HashMap::new(),
            awaited_areas: BTreeMap::new(),
            next_area: 0,
            notices: VecDeque::new(),
            errors: VecDeque::new(),
            has_work_left: false,
            is_shut_down: false,
            generated: 0,
            meshed: 0,
            options,
        })
    }

    /// The kinds of block.
    pub fn blocks(&self) -> &BlockRegistry {
        &self.meshing.blocks
    }

    /// Adds a kind of block, or finds it if it is there already.
    ///
    /// # Errors
    /// If the registry is full, or the name belongs to a different block.
    pub fn register_block(&mut self, block: Block) -> Result<BlockId, RegistryError> {
        Arc::make_mut(&mut self.meshing.blocks).register(block)
    }

    /// The block at a position. It is unknown, and `None`, while its chunk is not loaded at full
    /// detail or has edits waiting. Viewers with meshes do not load [buried](Generator::is_buried) rock
    /// that is far from them and from any edit.
    pub fn block(&self, position: BlockPos) -> Option<BlockId> {
        let key = ChunkKey::containing(position, 0);
        let chunk = self
            .loading
            .known(key)
            .filter(|_| !self.pending.holds(key))?;
        Some(chunk.get(position.in_chunk()))
    }

    /// Follows a ray for up to `max_distance` blocks, to the first block that `stops` it or is unknown.
    pub fn cast_ray(
        &self,
        ray: Ray,
        max_distance: f64,
        stops: impl FnMut(BlockId) -> bool,
    ) -> RayCast {
        ray.cast(max_distance, |position| self.block(position), stops)
    }

    /// Moves a box to the first block that `stops` it or is unknown.
    pub fn cast_sweep(&self, sweep: Sweep, stops: impl FnMut(BlockId) -> bool) -> SweepCast {
        sweep.cast(|position| self.block(position), stops)
    }

    /// The oldest notice that has not been taken.
    pub fn pop_notice(&mut self) -> Option<Notice> {
        self.notices.pop_front()
    }

    /// The oldest failure that has not been taken. The newest 256 are kept.
    pub fn pop_error(&mut self) -> Option<StreamError> {
        self.errors.pop_front()
    }

    /// Tries again every chunk that could not be read, generated or meshed.
    pub fn retry_failed(&mut self) {
        for key in self.loading.retry_failed() {
            // It was drawn as air.
            self.meshing.note_replaced(key);
        }
        self.pending.note_retried();
        self.meshing.retry_failed();
    }

    /// Lets the next thread that uses the world own it. Debug builds check that only its owner does.
    pub fn hand_over(&mut self) {
        self.loading.store.hand_over();
    }
}

impl<G: Generator, M: Mesher> fmt::Debug for World<G, M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("World")
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
