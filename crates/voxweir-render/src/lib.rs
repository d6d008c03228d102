//! A Vulkan 1.3 renderer for voxel worlds that stream: it takes changes to chunks' meshes as plain
//! data, uploads them without stalling a frame, and draws them with sun, sky, fog and water, in a
//! window or to a picture.
//!
//! It owns its device, and its look is fixed. Blocks have their shapes, and a flat colour or the
//! textures of some [materials](Renderer::set_materials), and the
//! [light](voxweir_mesh::QuadMesh::light) that their meshes carry. The sun casts no shadows. That keeps it cheap
//! enough for a software driver. An engine with a renderer of its own wants `voxweir-transfer`,
//! `voxweir-mesh` and `voxweir-materials` instead.
//!
//! # How a frame works
//!
//! 1. Waiting meshes are staged, up to a budget, and copied into a megabuffer in device memory, on
//!    a dedicated transfer queue where there is one. The frame never waits for the copies. A
//!    thread does the staging, except for edits and for a few small meshes a frame.
//! 2. Each [`SwapGroup`](voxweir_mesh::SwapGroup) whose copies have all completed is swapped in whole
//!    and in order.
//! 3. Chunks are culled against the frustum and the fog in a walk of their octree, then those that are
//!    closed off from the eye, such as caves, and then their quads by facing. A frame in which
//!    neither the meshes nor the camera changed keeps the last frame's draws.
//! 4. Indirect draws go out in octree order, and the vertex shader pulls 8-byte quads from the
//!    megabuffer. Positions are made relative to the eye in integers, and depth is reversed with no
//!    far plane, so the picture is as steady a billion blocks out as at the origin.
//! 5. Cut-outs and shapes follow the opaque quads, in a pipeline of their own. Translucent faces come
//!    last, from back to front, and within a full-detail chunk they are sorted for the eye.
//!
//! A picture depends on the meshes and the view alone, not on how or when the meshes arrived.
//! [`DrawHooks`] tint chunks, or draw a user interface over the frame. Each step has a `tracing` span
//! at the trace level.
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

mod boxes;
mod camera;
mod error;
#[allow(unsafe_code, reason = "it calls Vulkan")]
mod gpu;
mod hooks;
mod options;
mod palette;
mod picture;
mod renderer;
mod scene;
mod stats;
mod streaming;
mod tables;
#[cfg(test)]
mod testing;
mod validation;
mod view;

pub use ash;
pub use raw_window_handle;
pub use voxweir_materials as materials;
pub use voxweir_mesh as mesh;
pub use voxweir_voxel as voxel;

pub use boxes::PlainBox;
pub use camera::Camera;
pub use error::RenderError;
pub use gpu::{OverlayPass, VulkanHandles};
pub use hooks::{DrawHooks, level_colour};
pub use options::{RendererOptions, UploadChoice, UploadMode};
pub use picture::Picture;
pub use renderer::Renderer;
pub use stats::{FrameReport, RenderStats};
pub use validation::Validation;
pub use view::{Backdrop, View};
