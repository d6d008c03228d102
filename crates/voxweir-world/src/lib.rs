//! Keeps the chunks of a voxel world loaded and meshed around any number of viewers.
//!
//! A [`World`] has no GPU and no file format. You give it a generator or another
//! [base world](voxel::BaseWorld), a mesher and, if edits are to outlast it, a storage. Once a frame you
//! tell it where the viewers are, and it hands back mesh changes as plain data, in groups that must reach
//! the screen together.
//!
//! # Trade-offs
//!
//! - Streaming has a thread of its own. The calling thread takes one lock in an update, pays only for
//!   edits and full-detail chunks, and never waits for a worker or the storage. In return, coarse chunks
//!   are not at hand there, and what an update asks for comes back in the next one at the soonest.
//! - Unlike the voxel plug-ins of game engines, it is tied to no engine and no graphics API, and
//!   draws nothing itself. `voxweir-render` can draw it, and so can a page of wgpu.
//! - Chunks are always 32³ blocks of 16 bits, and each level of detail doubles a voxel's width. It
//!   suits blocky worlds, and not smooth ones made of densities.
//!
//! # How it works
//!
//! Other threads plan which chunks are wanted, at which levels of detail, load them a region at a time,
//! and mesh as many as the caller's [`Budget`] can take. Coarse ground comes first, and then the rest, nearest
//! first. Apply the [groups](mesh::SwapGroup) in order, each whole, and no frame has a hole, an
//! overlap or a crack between levels. [`World::stage_at`] says why a place is not on screen yet.
//!
//! An [`Edit`] is accepted whatever state its chunks are in, can be undone, and shows at every level.
//! The storage is given whole edits in their order, so a crash never keeps half of one. Workers make
//! the coarse levels from the base world and the edited blocks as views need them, and a storage may cache them.
//! Other threads read the world as of a
//! time point, without a lock, through a [`WorldReader`]. A server takes [`NoMesher`].
//!
//! A game keeps [its own data](Edit::Data) with blocks, with chunks and under keys, and groups that with edits
//! in [transactions](Edit::Transaction). It follows changes through [`World::events`], and reads a box at once
//! with [`World::copy`].
//!
//! [`World::light`] gives the sky light and block light at a position, for a game's rules.
//!
//! Updates and jobs run in `tracing` spans at the trace level.
//!
//! # Example
//!
//! ```
//! use std::time::Duration;
//! use voxweir_world::mesh::GreedyMesher;
//! use voxweir_world::voxel::{Block, BlockPos, BlockRegistry, EmptyGenerator};
//! use voxweir_world::{Budget, Viewer, World, WorldOptions};
//!
//! let mut blocks = BlockRegistry::new();
//! let stone = blocks.register(Block::opaque("stone", [128, 128, 128]))?;
//! let mut world = World::new(EmptyGenerator, GreedyMesher::new(), blocks, WorldOptions::default())?;
//! world.set_block(BlockPos::new(5, 5, 5), stone)?;
//!
//! let viewers = [Viewer::new([0.0, 0.0, 0.0], 100.0)?];
//! let mut quads = 0;
//! loop {
//!     for change in world.update(&viewers, Budget::default()).into_iter().flatten() {
//!         quads += change.mesh().map_or(0, |mesh| mesh.quads().len());
//!     }
//!     if world.stats().is_complete {
//!         break;
//!     }
//!     world.wait(Duration::from_millis(16));
//! }
//! assert_eq!(quads, 6);
//! world.shutdown()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod audience;
mod backlog;
mod chunk_map;
mod coarse;
mod committed_chunk;
mod edits;
mod error;
mod events;
mod exchange;
mod following;
mod haste;
mod jobs;
mod lighting;
mod link;
mod named_storage;
mod no_mesher;
mod notice;
mod occupancy;
mod octree_set;
mod options;
mod plan;
mod progress;
mod protocol;
mod reader;
mod resident;
mod saving;
mod shared_blocks;
mod stage;
mod stats;
mod storage_worker;
mod streamer;
mod sync;
mod touched;
mod turnstile;
mod viewer;
mod voxels;
mod workers;
mod world;
mod world_data;

pub use coarse::Reach as EditReach;
pub use committed_chunk::CommittedChunk;
pub use edits::{Edit, EditId, EditOptions, MAX_EDIT_CHUNKS};
pub use error::{
    AreaTooLargeError, BusyError, EditError, FlushError, GameDataNotKeptError, OpenError,
    RefusedEditError, SharedError, StreamError,
};
pub use events::{BlockChange, BlockChanges, Event, EventReader};
pub use no_mesher::{NoMesh, NoMesher};
pub use notice::Notice;
pub use options::{Budget, WorldOptions};
pub use reader::WorldReader;
pub use stage::ChunkStage;
pub use stats::WorldStats;
pub use viewer::{MAX_VIEW_DISTANCE, Viewer, ViewerError};
pub use voxweir_scheduler::{Gaze, Threads};
pub use world::{AreaId, SaveStatus, SaveTicket, World};
pub use {
    voxweir_light as light, voxweir_mesh as mesh, voxweir_rewind as rewind,
    voxweir_scheduler as scheduler, voxweir_voxel as voxel,
};
