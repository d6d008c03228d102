//! The world: making one, asking it questions, and ending it.

mod edit;
mod update;

use std::collections::VecDeque;
use std::fmt;
use std::sync::Arc;

use hashbrown::HashMap;
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Options, Scheduler};
use voxweir_voxel::{
    Block, BlockId, BlockPos, BlockRegistry, Chunk, ChunkKey, Generator, MemoryStorage,
    RegistryError, Storage, VoxelPos,
};

use crate::jobs::Jobs;
use crate::loading::Loading;
use crate::meshing::Meshing;
use crate::occupancy::Occupancy;
use crate::plan::Planner;
use crate::planning::{Planning, REPLAN_DISTANCE};
use crate::saving::Saving;
use crate::workers::{PoolWorker, StorageWorker};
use crate::{OpenError, StreamError, WorldOptions, WorldStats};

const MAX_HYSTERESIS: f64 = 1024.0;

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
    /// Edits to chunks that are not loaded yet, in order.
    pending_edits: HashMap<ChunkKey, Vec<(VoxelPos, BlockId)>>,
    pending_edit_count: usize,
    errors: VecDeque<StreamError>,
    /// Whether the last update ran out of time.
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
    /// the generator's.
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
        stored
            .iter()
            .for_each(|&key| _ = occupancy.edited.insert(key));
        let planner = Planner::new(
            Occupancy::new(Arc::clone(&generator)),
            options.hysteresis,
            options.max_chunks_in_view,
        );

        let mut scheduling = Options::new(options.threads);
        scheduling.capacity = options.max_requests;
        scheduling.rerank_distance = REPLAN_DISTANCE;
        let make_worker = || PoolWorker {
            generator: Arc::clone(&generator),
            mesher: Arc::clone(&mesher),
            scratch: M::Scratch::default(),
        };
        Ok(Self {
            jobs: Jobs::new(Scheduler::with_io(
                scheduling,
                make_worker,
                StorageWorker(storage),
            )?),
            planning: Planning::new(planner, stored),
            loading: Loading::new(occupancy),
            meshing: Meshing::new(mesher, blocks),
            saving: Saving::default(),
            pending_edits: HashMap::new(),
            pending_edit_count: 0,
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

    /// The block at a position, or `None` if it is unknown because its chunk is not loaded at full detail.
    pub fn block(&self, position: BlockPos) -> Option<BlockId> {
        let chunk = self.loading.known(ChunkKey::containing(position, 0))?;
        Some(chunk.get(position.in_chunk()))
    }

    /// Every chunk in memory, in no particular order.
    pub fn resident_chunks(&self) -> impl Iterator<Item = (ChunkKey, &Chunk)> {
        self.loading.store.iter().map(|(&key, chunk)| (key, chunk))
    }

    /// The chunks that the viewers want drawn, other than those known to be air, in no particular order.
    pub fn chunks_in_view(&self) -> impl ExactSizeIterator<Item = ChunkKey> {
        self.meshing.keys()
    }

    /// The counts. They take no lock, and no time that grows with the world.
    pub fn stats(&self) -> WorldStats {
        let is_planned = self.planning.is_current() && self.meshing.swaps.is_settled();
        WorldStats {
            generated: self.generated,
            meshed: self.meshed,
            resident: self.loading.resident(),
            in_view: self.meshing.keys().len(),
            missing: self.meshing.swaps.missing(),
            unsaved: self.saving.unsaved(),
            requests: self.jobs.scheduler.outstanding(),
            reach: self.planning.reach,
            is_planned,
            is_complete: is_planned
                && self.loading.is_idle()
                && self.meshing.is_idle()
                && !self.meshing.swaps.has_groups(),
        }
    }

    /// The oldest failure that has not been taken. The newest 256 are kept.
    pub fn pop_error(&mut self) -> Option<StreamError> {
        self.errors.pop_front()
    }

    /// Tries again every chunk that could not be read, generated or meshed. Its cost grows with
    /// the chunks in view.
    pub fn retry_failed(&mut self) {
        self.loading.retry_failed();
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
