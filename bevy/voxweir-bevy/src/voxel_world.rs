//! The component that is a world.

use std::path::Path;
use std::sync::Arc;

use bevy::prelude::*;
use voxweir_materials::MaterialSet;
use voxweir_runtime::mesh::GreedyMesher;
use voxweir_runtime::voxel::{BaseWorld, Block, BlockId, BlockRegistry};
use voxweir_runtime::world::{Edit, EditOptions, EventReader, WorldOptions};
use voxweir_runtime::{OpenOptions, Opened, WorldKind};

use crate::backlog::Backlog;
use crate::streaming::Streaming;
use crate::{AnyBase, ExactPosition, Placement, VoxelDrawing, VoxelError};

/// The world of `voxweir-world` that a [`VoxelWorld`] holds.
pub type InnerWorld = voxweir_runtime::world::World<AnyBase, GreedyMesher>;

/// A voxel world, which streams around each [`VoxelViewer`](crate::VoxelViewer).
///
/// Its entity's [`Transform`] moves, turns and scales it. Its [`Visibility`], `RenderLayers` and
/// `NotShadowCaster` work as they do on a mesh. Positions here are the world's own blocks, and
/// [`Voxels`](crate::Voxels) or [`Placement`] convert from the scene's.
///
/// Each world has threads of its own, so [stamp](Self::stamp) small props into a world rather than
/// making a world of each. Despawning a world blocks until its edits are saved.
#[derive(Component)]
#[require(Transform, Visibility, ExactPosition, Placement, VoxelDrawing)]
pub struct VoxelWorld {
    pub(crate) inner: InnerWorld,
    pub(crate) backlog: Backlog,
    pub(crate) events: EventReader,
    pub(crate) streaming: Streaming,
    pub(crate) identity: Identity,
    /// It takes milliseconds to make.
    built_in: Option<MaterialSet>,
}

/// Tells a world from any other that its entity has had, however that was replaced.
#[derive(Clone, Default)]
pub(crate) struct Identity(Arc<()>);

impl PartialEq for Identity {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl VoxelWorld {
    /// The most memory for edits that wait for a world to have room.
    pub const MAX_WAITING_BYTES: usize = 256 << 20;

    /// Opens `terrain`, `empty`, or a file such as a `.voxweir` save, as [`voxweir_runtime::open`] does.
    /// It blocks while it reads the file. Only a save keeps its edits: any other world holds them in memory.
    ///
    /// # Errors
    /// If the name is of no kind of world or is an invite, or if the file cannot be read.
    pub fn open(name: impl AsRef<Path>) -> Result<Self, VoxelError> {
        let name = name.as_ref();
        if WorldKind::of(name) == Some(WorldKind::Invite) {
            return Err(VoxelError::Invite);
        }
        let opened = voxweir_runtime::open(name, &OpenOptions::default());
        let name = name.display().to_string();
        let opened = opened.map_err(|cause| VoxelError::Open { name, cause })?;
        Self::from_opened(opened, WorldOptions::default())
    }

    /// Starts a world that `voxweir-runtime` has opened, as with a seed or as a new save.
    ///
    /// # Errors
    /// If the options are out of range, or the save cannot be read.
    pub fn from_opened(opened: Opened, options: WorldOptions) -> Result<Self, VoxelError> {
        Ok(opened
            .into_world_over(AnyBase::new, GreedyMesher::new(), options)?
            .into())
    }

    /// Starts a world from a generator of your own, and keeps its edits in memory. For a storage or other
    /// options, make an [`InnerWorld`] and convert it.
    ///
    /// # Errors
    /// If the threads cannot be started.
    pub fn new(base: impl BaseWorld, blocks: BlockRegistry) -> Result<Self, VoxelError> {
        let (base, options) = (AnyBase::new(base), WorldOptions::default());
        Ok(InnerWorld::new(base, GreedyMesher::new(), blocks, options)?.into())
    }

    /// The block at a position, or `None` if its chunk is not loaded at full detail.
    pub fn block(&self, position: IVec3) -> Option<BlockId> {
        self.inner.block(position.to_array().into())
    }

    /// The kinds of block.
    pub fn blocks(&self) -> &BlockRegistry {
        self.inner.blocks()
    }

    /// Finds a kind of block by its name. One of the [built-in set](MaterialSet::built_in), such as `torch`,
    /// is registered the first time.
    ///
    /// # Errors
    /// If there is no such block, or the registry is full.
    pub fn block_named(&mut self, name: &str) -> Result<BlockId, VoxelError> {
        if let Some(block) = self.blocks().find(name) {
            return Ok(block);
        }
        let block = self
            .built_in
            .get_or_insert_with(MaterialSet::built_in)
            .block(name)
            .cloned();
        self.register_block(block.ok_or_else(|| VoxelError::UnknownBlockName(name.into()))?)
    }

    /// Adds a kind of block, or finds it if it is there already.
    ///
    /// # Errors
    /// If a different block has the name, or the registry is full.
    pub fn register_block(&mut self, block: Block) -> Result<BlockId, VoxelError> {
        Ok(self.inner.register_block(block)?)
    }

    /// Changes one block.
    ///
    /// # Errors
    /// As [`edit`](Self::edit).
    pub fn set_block(&mut self, position: IVec3, block: BlockId) -> Result<(), VoxelError> {
        let position = position.to_array().into();
        self.edit(Edit::Set { position, block })
    }

    /// Makes an edit, whether or not its chunks are loaded. [`block`](Self::block) shows it at once, unless
    /// the world is behind with its edits. This one then [waits](Self::waiting_edits) its turn, and a
    /// refusal comes later as a [`WorldFailed`](crate::WorldFailed).
    ///
    /// # Errors
    /// If the edit is out of range or names an unknown block, or if [too many](Self::MAX_WAITING_BYTES) wait.
    pub fn edit(&mut self, edit: Edit) -> Result<(), VoxelError> {
        self.edit_with(edit, EditOptions::default())
    }

    /// As [`edit`](Self::edit), with a tag, by another author or without undo.
    ///
    /// # Errors
    /// As [`edit`](Self::edit).
    pub fn edit_with(&mut self, edit: Edit, options: EditOptions) -> Result<(), VoxelError> {
        Ok(self.backlog.add(&mut self.inner, edit, options)?)
    }

    /// How many edits the world has had no room for yet.
    pub fn waiting_edits(&self) -> usize {
        self.backlog.len()
    }

    /// Whether every edit has been applied, and the renderer has every mesh that the viewers want.
    pub fn is_complete(&self) -> bool {
        self.streaming.is_complete
    }

    /// Blocks until every edit is saved. The plugin does this on exit, and the world saves itself every few seconds.
    ///
    /// # Errors
    /// If a chunk cannot be read or written. The edits are then still in memory, and another flush tries again.
    /// It also fails if the world has refused an edit that was waiting.
    pub fn flush(&mut self) -> Result<(), VoxelError> {
        self.backlog.flush(&mut self.inner)
    }

    /// The rest of what a world can tell: sweeps, copies, game data and statistics.
    pub fn inner(&self) -> &InnerWorld {
        &self.inner
    }

    /// The rest of what a world can do: light, areas, save tickets and readers. Leave `update` to the plugin.
    /// An edit made here overtakes those that [wait](Self::waiting_edits).
    pub fn inner_mut(&mut self) -> &mut InnerWorld {
        &mut self.inner
    }
}

impl From<InnerWorld> for VoxelWorld {
    fn from(mut inner: InnerWorld) -> Self {
        Self {
            events: inner.event_reader(),
            inner,
            backlog: Backlog::default(),
            streaming: Streaming::default(),
            identity: Identity::default(),
            built_in: None,
        }
    }
}

impl Drop for VoxelWorld {
    fn drop(&mut self) {
        if let Err(error) = self.flush() {
            error!("a voxel world has gone with edits that were not saved: {error}");
        }
    }
}
