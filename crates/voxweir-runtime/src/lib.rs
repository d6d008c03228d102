//! What a program needs around a [`World`](world::World), whatever it draws with.
//!
//! | To | Use |
//! |---|---|
//! | Open `terrain`, `empty`, a save, a MagicaVoxel scene, a heightmap or a Minecraft world by its name | [`open`] |
//! | Make a save that the `voxweir` app opens, or read one that it made | [`Base`], [`Opened`] |
//! | Join a server's world, or serve one of these | `Opened::join` and `Opened::describe_to`, with the `net` feature |
//! | Hold edits, from any thread, until the world has room for them | [`EditQueue`] |
//! | Pass a frame's meshes from the world to a renderer | [`Frame`], [`MeshSink`] |
//! | Shrink the view until it fits in memory, and grow it again | [`MemoryGovernor`], [`RamCap`] |
//! | Read or copy a storage that a running world writes to | [`SharedStorage`] |
//! | Walk a player or a creature, aim, and keep its place in the save | [`Walker`] |
//! | Draw a world, its creatures and an inventory, with no graphics code | `Screen`, `Scene` and `Hud`, with the `render` feature |
//! | Open a window, and read its keys and mouse | `Window` and `Input`, with the `window` feature |
//!
//! # Trade-offs
//!
//! - These are parts and not a framework. You own the loop, and each part works without the others.
//! - Only the built-in kinds of world have names. A generator of your own goes straight to
//!   `voxweir-world`, and works with all the rest of this crate.
//! - Each kind of file is a feature, and all are off by default: `save`, `vox`, `png`, `tiff`,
//!   `zstd`, `hgt` and `minecraft`, or `formats` for all of them. A file whose feature is off gives an error that
//!   names the feature.
//! - It needs no GPU without the `render` feature. That makes `voxweir-render`'s `Renderer` a
//!   [`MeshSink`], and any other renderer becomes one with three methods.
//!
//! # Example
//!
//! ```
//! use std::time::Duration;
//! use voxweir_runtime::mesh::{GreedyMesher, QuadMesh, SwapGroup};
//! use voxweir_runtime::voxel::{Block, BlockPos};
//! use voxweir_runtime::world::{Edit, Viewer, WorldOptions};
//! use voxweir_runtime::{EditQueue, Frame, MeshSink, OpenOptions};
//!
//! /// Stands in for a renderer.
//! struct QuadCounter(usize);
//!
//! impl MeshSink for QuadCounter {
//!     type Mesh = QuadMesh;
//!
//!     fn upload_room(&self) -> usize {
//!         8 << 20
//!     }
//!
//!     fn enqueue(&mut self, group: SwapGroup<QuadMesh>) {
//!         self.0 += group.iter().filter_map(|it| it.mesh()).map(|it| it.quads().len()).sum::<usize>();
//!     }
//!
//!     fn drain_spent_meshes(&mut self) -> impl Iterator<Item = QuadMesh> {
//!         std::iter::empty()
//!     }
//! }
//!
//! let mut opened = voxweir_runtime::open("empty", &OpenOptions::default())?;
//! let block = opened.blocks_mut().register(Block::opaque("brick", [150, 60, 50]))?;
//! let mut world = opened.into_world(GreedyMesher::new(), WorldOptions::default())?;
//!
//! let (mut edits, mut renderer) = (EditQueue::default(), QuadCounter(0));
//! edits.push(0, Edit::Set { position: BlockPos::new(5, 5, 5), block })?;
//! let viewers = [Viewer::new([0.0, 0.0, 0.0], 100.0)?];
//! loop {
//!     edits.flush(&mut world, Duration::from_millis(1))?;
//!     Frame::new(&viewers).run(&mut world, &mut renderer, |_world, _renderer| { /* Draw. */ });
//!     if edits.is_empty() && world.stats().is_complete {
//!         break;
//!     }
//!     world.wait(Duration::from_millis(16));
//! }
//! assert_eq!(renderer.0, 6);
//! world.shutdown()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod base;
mod edit_queue;
mod error;
mod frame;
#[cfg(feature = "render")]
mod gaze;
mod governor;
mod kind;
mod open;
#[cfg(feature = "render")]
mod renderer;
#[cfg(feature = "render")]
mod screen;
mod shared_storage;
mod source;
mod sync;
mod walker;
#[cfg(feature = "window")]
mod window;

#[cfg(feature = "minecraft")]
pub use base::MinecraftWorld;
pub use base::{Arrival, Base, HeightmapFile};
#[cfg(feature = "vox")]
pub use base::{VoxFile, read_vox_file};
pub use edit_queue::{EditQueue, EditQueueOptions, EditSender};
#[cfg(feature = "render")]
pub use error::ScreenError;
pub use error::{OpenError, OutOfMemoryError, QueueFullError, RejectedEditError};
pub use frame::{Frame, MeshMemory, MeshSink};
#[cfg(feature = "render")]
pub use gaze::gaze_of;
pub use governor::{Cap, Loss, MemoryGovernor, RamCap, Reduction, Sight};
pub use kind::{SAVE_EXTENSION, WorldKind};
#[cfg(feature = "net")]
pub use open::Remote;
pub use open::{Access, OpenOptions, Opened, open};
#[cfg(feature = "render")]
pub use screen::{Hud, Scene, Screen};
pub use shared_storage::SharedStorage;
pub use source::{Source, SourceRegion};
#[cfg(feature = "net")]
pub use voxweir_net as net;
#[cfg(feature = "render")]
pub use voxweir_render as render;
#[cfg(feature = "save")]
pub use voxweir_save as save;
#[cfg(feature = "vox")]
pub use voxweir_vox as vox;
pub use walker::Walker;
#[cfg(feature = "window")]
pub use window::{Button, Input, Window};
#[cfg(feature = "window")]
pub use winit::{self, event::MouseButton, keyboard::KeyCode};
#[cfg(feature = "minecraft")]
pub use {voxweir_anvil as anvil, voxweir_pack as pack};
pub use {
    voxweir_mesh as mesh, voxweir_terrain as terrain, voxweir_voxel as voxel,
    voxweir_world as world,
};
