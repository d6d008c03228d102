//! Shapes and textures for blocks, from Minecraft Java resource packs and the user's own game jar.
//! The crate holds none of the game's files.
//!
//! # Trade-offs
//!
//! - A pack only says how a block looks, and most say it only in part. So the caller gives a *fallback*
//!   [`Block`](voxweir_voxel::Block) for each state, and whatever the packs lack is taken from that.
//! - [`Packs`] never changes and remembers nothing, so threads share it with no lock. The price is that
//!   each call reads its files again. Ask once for each state, and let a registry keep the answer.
//! - A state has one look. Of the models that the game would choose among by position, the most likely is taken.
//! - A model that fills its block becomes a plain cube, which a mesher can merge. Overlays on it are
//!   painted into one picture, with their tint.
//!
//! # Two steps
//!
//! [`Packs::block`] gives a state its shape and opacity, on whichever thread meets it.
//! [`Packs::add_materials`] later makes the textures for all the blocks that have been met, within the limits
//! of [`Materials`](voxweir_materials::Materials), and [reports](Report) each bad file. Until then a new block
//! has its flat colour. Both steps read the same files by the same rules, so nothing passes between them but the block.
//!
//! # Example
//!
//! ```no_run
//! use voxweir_pack::Packs;
//! use voxweir_pack::materials::MaterialSet;
//! use voxweir_pack::voxel::{Block, BlockRegistry};
//!
//! let packs = Packs::open(["1.21.jar", "my_pack.zip"])?;
//! let mut blocks = BlockRegistry::new();
//! blocks.register(packs.block(&Block::opaque("minecraft:oak_log[axis=x]", [110, 85, 50])))?;
//!
//! let mut set = MaterialSet::new();
//! let report = packs.add_materials(&mut set, blocks.as_slice(), |_, _| Some([124, 189, 107]));
//! for problem in report.problems() {
//!     eprintln!("{problem}");
//! }
//! let materials = set.bake()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod animation;
mod blockstate;
mod chain;
mod coat;
mod conventions;
mod dress;
mod error;
mod files;
mod geometry;
mod id;
mod json;
pub mod limits;
mod look;
mod model;
mod pack;
mod packs;
mod painting;
mod quad;
mod sides;
mod sprite;

pub use voxweir_materials as materials;
pub use voxweir_voxel as voxel;

pub use error::{PackError, Problem};
pub use pack::Pack;
pub use packs::Packs;
pub use painting::Report;
