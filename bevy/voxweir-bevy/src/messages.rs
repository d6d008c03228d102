//! What worlds tell the app.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use voxweir_runtime::voxel::{ChunkKey, DataOwner, GameData};
use voxweir_runtime::world::{BlockChanges, EditId, Event, Notice};

use crate::VoxelError;

/// An edit has changed some blocks of one chunk.
#[derive(Message, Clone, Debug)]
pub struct BlocksChanged {
    /// Which world.
    pub world: Entity,
    /// The edit, the chunk, and each block's old and new kind.
    pub changes: BlockChanges,
}

/// An edit has changed some game data, or has removed it with its block.
#[derive(Message, Clone, Debug)]
pub struct DataChanged {
    /// Which world.
    pub world: Entity,
    /// Which edit.
    pub edit: EditId,
    /// Whose data it is.
    pub owner: DataOwner,
    /// What it was, which is empty if there was none.
    pub old: GameData,
    /// What it is, which is empty if it was removed.
    pub new: GameData,
}

/// A full-detail chunk has come into memory.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkLoaded {
    /// Which world.
    pub world: Entity,
    /// Which chunk.
    pub chunk: ChunkKey,
}

/// A full-detail chunk has left memory. The storage has its edits.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChunkUnloaded {
    /// Which world.
    pub world: Entity,
    /// Which chunk.
    pub chunk: ChunkKey,
}

/// One frame had more events than `WorldOptions::max_event_bytes` holds, so some messages about blocks, data
/// and chunks were never sent. Make again whatever was built from them.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct MessagesMissed {
    /// Which world.
    pub world: Entity,
}

/// A world has become [complete](crate::VoxelWorld::is_complete), as a loading screen waits for.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ViewCompleted {
    /// Which world.
    pub world: Entity,
}

/// Something that was asked of the [inner world](crate::VoxelWorld::inner_mut) is done, such as loading an area.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
pub struct WorldNotice {
    /// Which world.
    pub world: Entity,
    /// What is done.
    pub notice: Notice,
}

/// Something has gone wrong in the background. It has also been logged.
#[derive(Message, Debug)]
pub struct WorldFailed {
    /// Which world.
    pub world: Entity,
    /// What it was.
    pub error: VoxelError,
}

impl WorldFailed {
    pub(crate) fn logged(world: Entity, error: impl Into<VoxelError>) -> Self {
        let error = error.into();
        error!("voxel world {world}: {error}");
        Self { world, error }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.add_message::<BlocksChanged>()
        .add_message::<DataChanged>()
        .add_message::<ChunkLoaded>()
        .add_message::<ChunkUnloaded>()
        .add_message::<MessagesMissed>()
        .add_message::<ViewCompleted>()
        .add_message::<WorldNotice>()
        .add_message::<WorldFailed>();
}

#[derive(SystemParam)]
pub(crate) struct Writers<'w> {
    blocks: MessageWriter<'w, BlocksChanged>,
    data: MessageWriter<'w, DataChanged>,
    loaded: MessageWriter<'w, ChunkLoaded>,
    unloaded: MessageWriter<'w, ChunkUnloaded>,
    missed: MessageWriter<'w, MessagesMissed>,
    pub(crate) completed: MessageWriter<'w, ViewCompleted>,
    pub(crate) notices: MessageWriter<'w, WorldNotice>,
    failures: MessageWriter<'w, WorldFailed>,
}

impl Writers<'_> {
    pub(crate) fn event(&mut self, world: Entity, event: Event) {
        match event {
            Event::BlocksChanged(changes) => {
                _ = self.blocks.write(BlocksChanged { world, changes })
            }
            Event::DataChanged {
                edit,
                owner,
                old,
                new,
                ..
            } => {
                self.data.write(DataChanged {
                    world,
                    edit,
                    owner,
                    old,
                    new,
                });
            }
            Event::ChunkLoaded(chunk) => _ = self.loaded.write(ChunkLoaded { world, chunk }),
            Event::ChunkUnloaded(chunk) => _ = self.unloaded.write(ChunkUnloaded { world, chunk }),
            _ => _ = self.missed.write(MessagesMissed { world }),
        }
    }

    pub(crate) fn failure(&mut self, world: Entity, error: impl Into<VoxelError>) {
        self.failures.write(WorldFailed::logged(world, error));
    }
}
