//! The world: making one, asking it questions, and ending it.

mod area;
mod blocks;
mod data;
mod edit;
mod events;
mod inspect;
mod light;
mod publish;
mod reading;
mod rebase;
mod save;
mod undo;
mod update;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::time::Instant;

use hashbrown::HashMap;
use voxweir_mesh::Mesher;
use voxweir_voxel::{
    BaseWorld, BlockId, BlockRegistry, ChunkKey, MemoryStorage, Ray, RayCast, Storage, Sweep,
    SweepCast,
};

use self::area::Area;
pub use self::area::AreaId;
use self::publish::Publishing;
pub use self::save::{SaveStatus, SaveTicket};
use crate::edits::{History, Pending, Serial};
use crate::following::Following;
use crate::lighting::Lighting;
use crate::link::Link;
use crate::named_storage::NamedStorage;
use crate::occupancy::Occupancy;
use crate::progress::Progress;
use crate::resident::Resident;
use crate::saving::Saving;
use crate::shared_blocks::SharedBlocks;
use crate::streamer::Streamer;
use crate::sync::Arc;
use crate::world_data::WorldData;
use crate::{Notice, OpenError, StreamError, WorldOptions};

const MAX_HYSTERESIS: f64 = 1024.0;

/// A voxel world that loads and meshes itself around its viewers. See the [crate's page](crate).
///
/// Dropping it blocks as [`shutdown`](Self::shutdown) does, and discards the error.
pub struct World<G: BaseWorld, M: Mesher> {
    options: WorldOptions,
    link: Link<G, M>,
    following: Following,
    progress: Progress,
    resident: Resident<G>,
    /// This thread's copy of the shared ones.
    blocks: Arc<BlockRegistry>,
    shared_blocks: Arc<SharedBlocks>,
    /// How far past its chunk the mesher reads.
    mesher_reach: usize,
    /// Whether the streamer believes that the storage lacks an edit.
    has_sent_unsaved_edits: bool,
    saving: Saving,
    pending: Pending,
    history: History,
    world_data: WorldData,
    /// Whether the storage keeps game data.
    is_game_data_kept: bool,
    /// Whether any has been accepted or removed, so that every later storage must keep it.
    has_had_game_data: bool,
    /// `None` while there are no readers.
    publishing: Option<Publishing>,
    /// `None` until the game asks for light.
    lighting: Option<Box<Lighting>>,
    next_serial: Serial,
    last_autosave: Instant,
    /// Moves of the storage that are under way.
    moves: usize,
    /// Those that are done but for a commit.
    uncommitted_moves: usize,
    /// Changes that are on their way back from the undo file.
    fetches: usize,
    areas: HashMap<AreaId, Area>,
    /// The areas that are not ready, with the chunks that were last seen missing.
    awaited_areas: BTreeMap<AreaId, Vec<ChunkKey>>,
    next_area: u64,
    notices: VecDeque<Notice>,
    errors: VecDeque<StreamError>,
    /// Whether the last update ran out of time.
    has_work_left: bool,
    is_shut_down: bool,
    groups_handed_out: u64,
}

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// Starts a world whose edits are kept in memory. `base` is a [generator](voxweir_voxel::Generator), whose
    /// blocks `blocks` must hold, or any other [`BaseWorld`].
    ///
    /// # Errors
    /// If an option is out of range, or a thread cannot be started.
    pub fn new(
        base: G,
        mesher: M,
        blocks: BlockRegistry,
        options: WorldOptions,
    ) -> Result<Self, OpenError> {
        Self::with_storage(base, mesher, blocks, MemoryStorage::default(), options)
    }

    /// Starts a world whose edited chunks are kept in `storage`, and come from there in place of
    /// the base world's.
    ///
    /// The storage's [blocks](Storage::blocks) are matched to `blocks` by name, so a game may register
    /// its own in any order, add some and recolour them. A stored block that it does not register is
    /// added to the world's registry, and looks as it last did. A storage that does not say what its
    /// blocks are gets the world's numbers, so `blocks` must then start as it did when that was written.
    ///
    /// # Errors
    /// As [`new`](Self::new), if the storage cannot list its chunks or give the world's data, or if it and `blocks` have more
    /// than 65,536 names between them.
    pub fn with_storage(
        base: G,
        mesher: M,
        mut blocks: BlockRegistry,
        storage: impl Storage,
        options: WorldOptions,
    ) -> Result<Self, OpenError> {
        if !(0.0..=MAX_HYSTERESIS).contains(&options.hysteresis) {
            return Err(OpenError::Hysteresis(options.hysteresis));
        }
        if let Some(stored) = storage.blocks() {
            blocks.remember_all(&stored).map_err(OpenError::Blocks)?;
        }
        let (base, shared_blocks) = (Arc::new(base), Arc::new(SharedBlocks::new(blocks)));
        let mut storage = NamedStorage::new(Box::new(storage), shared_blocks.current())
            .map_err(OpenError::Storage)?;
        let stored = storage.keys().map_err(OpenError::Storage)?;
        let world_data = WorldData::new(storage.world_data().map_err(OpenError::WorldData)?);
        let is_game_data_kept = storage.keeps_game_data();
        let mut occupancy = Occupancy::new(Arc::clone(&base));
        stored
            .iter()
            .for_each(|&key| _ = occupancy.edited.insert(key));
        let mesher_reach = mesher.reach();
        let streamer = Streamer::start(&base, mesher, &shared_blocks, (storage, stored), &options)?;
        Ok(Self {
            link: Link::start(streamer)?,
            following: Following::default(),
            progress: Progress::default(),
            resident: Resident::new(occupancy),
            blocks: shared_blocks.current(),
            shared_blocks,
            mesher_reach,
            has_sent_unsaved_edits: false,
            saving: Saving::default(),
            pending: Pending::default(),
            history: History::new(options.max_undo_bytes),
            has_had_game_data: world_data.bytes() > 0,
            world_data,
            is_game_data_kept,
            publishing: None,
            lighting: None,
            next_serial: 0,
            last_autosave: Instant::now(),
            moves: 0,
            uncommitted_moves: 0,
            fetches: 0,
            areas: HashMap::new(),
            awaited_areas: BTreeMap::new(),
            next_area: 0,
            notices: VecDeque::new(),
            errors: VecDeque::new(),
            has_work_left: false,
            is_shut_down: false,
            groups_handed_out: 0,
            options,
        })
    }

    /// Follows a ray for up to `max_distance` blocks, to the first block that `stops` it or is unknown.
    /// It meets each block's [real shape](Ray::cast_shapes).
    pub fn cast_ray(
        &self,
        ray: Ray,
        max_distance: f64,
        stops: impl FnMut(BlockId) -> bool,
    ) -> RayCast {
        ray.cast_shapes(
            max_distance,
            &self.blocks,
            |position| self.block(position),
            stops,
        )
    }

    /// Moves a box to the first block that `stops` it or is unknown. It meets each block's
    /// [colliders](Sweep::cast_shapes).
    pub fn cast_sweep(&self, sweep: Sweep, stops: impl FnMut(BlockId) -> bool) -> SweepCast {
        sweep.cast_shapes(&self.blocks, |position| self.block(position), stops)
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
        self.resident.retry_failed(&mut self.link.orders);
        self.note_change_of_view();
        for key in self.pending.retry_stuck() {
            self.resident.release(key, &mut self.link.orders);
        }
    }

    /// In debug builds, makes an update or an edit from any other thread panic, until
    /// [`hand_over`](Self::hand_over). Without this, a world works on whichever thread has it.
    pub fn pin_to_current_thread(&mut self) {
        self.resident.store.pin_to_current_thread();
    }

    /// Ends a [pin](Self::pin_to_current_thread), so that another thread may use the world.
    pub fn hand_over(&mut self) {
        self.resident.store.hand_over();
    }
}

impl<G: BaseWorld, M: Mesher> fmt::Debug for World<G, M> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("World")
            .field("stats", &self.stats())
            .finish_non_exhaustive()
    }
}
