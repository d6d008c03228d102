//! A Vulkan 1.3 renderer for voxel worlds that stream: it takes changes to chunks' meshes as plain
//! data, uploads them without stalling a frame, and draws them with sun, shadows, sky, fog and water.
//!
//! | You have | Take |
//! |---|---|
//! | No graphics code | [`Renderer`], which owns a device, and draws in a window or to a picture. [`Actor`]s are your creatures and items, and [`DrawHooks`] let you draw in its scene or over it. |
//! | An `ash` application | [`VoxelPass`], which borrows your device and records into your command buffers, with your formats, samples and [`Projection`]. It can draw depth alone, and several views in a frame. |
//! | Shaders of your own for blocks | `voxweir-transfer`, `voxweir-mesh` and `voxweir-materials` instead |
//!
//! The look is fixed. Blocks have their shapes, a flat colour or the textures of some
//! [materials](Renderer::set_materials), and the [light](voxweir_mesh::QuadMesh::light) that their meshes carry.
//! It is cheap enough for a software driver.
//!
//! # How a frame works
//!
//! 1. Waiting meshes are staged, up to a budget, and copied into a megabuffer in device memory, on
//!    a dedicated transfer queue where there is one. The frame never waits for the copies. A
//!    thread does the staging, except for edits and for a few small meshes a frame.
//! 2. Each [`SwapGroup`](voxweir_mesh::SwapGroup) whose copies have all completed is swapped in whole
//!    and in order. The device keeps a table of the meshes, and is told only what has changed.
//! 3. The cascaded shadow maps that are out of date are drawn again.
//! 4. The device culls chunks against the frustum and the fog, then those that are closed off from the eye, such
//!    as caves, then those that nearer chunks hide, and then their quads by facing. So the frame's thread
//!    records the same few commands however many chunks there are.
//! 5. Indirect draws go out in octree order, and the vertex shader pulls 8-byte quads from the
//!    megabuffer. Positions are made relative to the eye in integers, and depth is reversed with no
//!    far plane, so the picture is as steady a billion blocks out as at the origin.
//! 6. Cut-outs and shapes follow the opaque quads, in a pipeline of their own. Translucent faces come
//!    last, from back to front, and within a full-detail chunk they are sorted for the eye.
//!
//! A picture depends on the meshes and the view alone, not on how or when the meshes arrived.
//! Each step has a `tracing` span at the trace level.
//!
//! # Example
//!
//! ```
//! use voxweir_render::mesh::{MeshChange, Quad, QuadMesh};
//! use voxweir_render::voxel::{Block, BlockRegistry, ChunkKey, Face, VoxelPos};
//! use voxweir_render::{Backdrop, Camera, Renderer, RendererOptions, View};
//!
//! let mut blocks = BlockRegistry::new();
//! let grass = blocks.register(Block::opaque("grass", [0, 200, 0]))?;
//! let lawn = Quad::new(VoxelPos::new(0, 0, 0), Face::PosY, [32, 32], grass);
//! let mesh = QuadMesh::from_quads([lawn], &blocks);
//!
//! let mut options = RendererOptions::default();
//! options.size = [64, 64];
//! let mut renderer = Renderer::headless(options)?;
//! renderer.set_blocks(&blocks);
//! renderer.enqueue(MeshChange::Set { key: ChunkKey::new(0, [0; 3]), mesh }.into());
//!
//! let mut view = View::new(Camera::new([16.0, 3.0, 30.0], 0.0, 0.0));
//! view.backdrop = Backdrop::Flat([0, 0, 255]);
//! while renderer.stats().pending_groups > 0 {
//!     renderer.frame_without_drawing(&view)?;
//! }
//! renderer.draw(&view)?;
//!
//! let picture = renderer.read_picture()?;
//! assert_eq!(picture.pixels().first(), Some(&[0, 0, 255, 255]));
//! assert!(matches!(picture.pixels().last(), Some([0, 150..=255, 0, 255])));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(unsafe_code)]

mod camera;
mod cascades;
mod daylight;
mod error;
mod figures;
mod fuse;
#[allow(unsafe_code, reason = "it calls Vulkan")]
mod gpu;
mod hooks;
#[allow(unsafe_code, reason = "it calls Vulkan")]
mod host;
mod lens;
mod options;
mod palette;
#[allow(unsafe_code, reason = "it records into the caller's command buffers")]
mod pass;
mod picture;
mod projection;
mod renderer;
mod scene;
mod scenery;
mod stats;
mod streaming;
mod tables;
#[cfg(test)]
mod testing;
mod validation;
mod view;

pub use ash;
pub use gpu_allocator;
pub use raw_window_handle;
pub use voxweir_light as light;
pub use voxweir_materials as materials;
pub use voxweir_mesh as mesh;
pub use voxweir_transfer as transfer;
pub use voxweir_voxel as voxel;

pub use camera::Camera;
pub use error::RenderError;
pub use figures::{Actor, Model, ModelId, ModelVertex, PlainBox};
pub use hooks::{DrawHooks, level_colour};
pub use host::{OverlayPass, ScenePass, VulkanHandles};
pub use options::{RendererOptions, UploadChoice, UploadMode};
pub use pass::{CulledView, PassOptions, PassTarget, VoxelPass};
pub use picture::Picture;
pub use projection::Projection;
pub use renderer::Renderer;
pub use scenery::Scenery;
pub use stats::{FrameReport, RenderStats};
pub use validation::Validation;
pub use view::{Backdrop, View};
