//! Large, editable voxel worlds for Bevy 0.19: levels of detail out to the horizon, textures, shapes, light,
//! undo and saves.
//!
//! ```no_run
#![doc = include_str!("../examples/fly.rs")]
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Start a world from terrain, a save, a file or your own generator | [`VoxelWorld`], on any number of entities |
//! | Load it around a camera | [`VoxelViewer`] |
//! | Read blocks, cast rays and edit | [`Voxels`] |
//! | Follow what happens | [`BlocksChanged`], [`ChunkLoaded`], [`ViewCompleted`], [`WorldFailed`] and the other messages |
//! | Choose textures, and cap GPU memory | [`VoxelDrawing`] |
//! | Show or stamp a `.vox` file | [`VoxScene`], [`VoxAsset`] |
//! | Collide with it, in any physics plugin | [`ColliderRange`], [`VoxelCollider`] |
//! | Go far from the origin | [`FloatingOrigin`], [`ExactPosition`] |
//! | Order your systems | [`VoxelSystems`] |
//!
//! # Trade-offs
//!
//! - A chunk is not an entity or a `Mesh`. A frame's cost in the main world does not grow with the view, and a quad
//!   takes 8 bytes. In return you cannot give chunks a `Material` of your own, as you can in bevy_voxel_world.
//! - Blocks are drawn in Bevy's forward passes, with its prepass, lights, shadows and fog. They do not write to the
//!   deferred G-buffer, so screen-space reflections miss them.
//! - A world's water and glass are sorted among themselves, and are drawn before Bevy's transparent meshes. A transparent
//!   mesh under water is therefore drawn over it, unless the camera has order-independent transparency.
//! - The [origin floats](FloatingOrigin) by default, which moves your entities.
//! - It has no client for `voxweir-net`.
//! - It needs threads and storage buffers, so it does not run on the web.
//!
//! # Mechanism
//!
//! The world meshes on its own threads. Extraction hands its swap groups to the render world, which copies them into one
//! storage buffer before that frame is drawn, so a group always shows whole. For each camera and shadow map, the render
//! world lists the quads that face it. One instanced draw for each of three layers then pulls them from the buffer.
//!
//! # Features
//!
//! `save` opens and creates `.voxweir` saves, and needs a C compiler. For heightmaps and Minecraft worlds, turn on
//! that feature of `voxweir-runtime`.

#![forbid(unsafe_code)]

mod any_base;
mod backlog;
mod colliders;
mod drawing;
mod error;
mod messages;
mod origin;
mod outbox;
mod placement;
mod plugin;
mod render;
mod streaming;
mod viewer;
mod vox_asset;
mod voxel_world;
mod voxels;

pub use any_base::AnyBase;
pub use colliders::{ColliderOf, ColliderRange, Colliders, CollidersReady, VoxelCollider};
pub use drawing::VoxelDrawing;
pub use error::VoxelError;
pub use messages::{
    BlocksChanged, ChunkLoaded, ChunkUnloaded, DataChanged, MessagesMissed, ViewCompleted,
    WorldFailed, WorldNotice,
};
pub use origin::{ExactPosition, FloatingOrigin, OriginAnchor, OriginMoved, StaysPut};
pub use placement::Placement;
pub use plugin::{VoxelSystems, VoxweirPlugin};
pub use viewer::VoxelViewer;
pub use vox_asset::{VoxAsset, VoxScene};
pub use voxel_world::{InnerWorld, VoxelWorld};
pub use voxels::{VoxelHit, Voxels};
pub use voxweir_runtime::{mesh, voxel, world};
pub use {voxweir_materials as materials, voxweir_runtime as runtime};

/// What most apps use.
pub mod prelude {
    pub use crate::voxel::{Block, BlockId};
    pub use crate::world::Edit;
    pub use crate::{
        BlocksChanged, ColliderRange, CollidersReady, ExactPosition, FloatingOrigin, Placement,
        ViewCompleted, VoxAsset, VoxScene, VoxelCollider, VoxelDrawing, VoxelSystems, VoxelViewer,
        VoxelWorld, Voxels, VoxweirPlugin, WorldFailed,
    };
}
