//! Sky light and three colours of block light, from 0 to 15, for one chunk at a time.
//!
//! A [`Lighter`] reads a chunk's [`Surroundings`]: the 26 chunks around it, and the [`SkyHeights`] of
//! their columns. It writes a [`ChunkLight`], which covers the chunk and a border of one voxel. The
//! result depends on nothing else, so no order of loading, editing or threads can change it.
//!
//! # Rules
//!
//! - Light spreads between blocks that share a face. Entering a block costs its
//!   [light opacity](voxel::Block::light_opacity) or 1, whichever is more.
//! - Sky light of 15 falls from above, at no cost, through blocks whose light opacity is 0.
//! - No light passes a [full, opaque side](voxel::Block::light_stopping_sides), in either direction.
//! - A block holds at least its own [emission](voxel::Block::emission). Red, green and blue spread apart.
//! - A block is *closed* if no light can enter it: it has six such sides, or a light opacity of 15.
//!   Its own light leaves it on every side.
//!
//! # Trade-offs
//!
//! Most voxel games store light in the chunk and repair it with a queue after each edit. That touches
//! fewer voxels for one torch, but needs a second pass to remove light, and has to finish its work
//! across borders as chunks arrive. This crate stores nothing, and lights each chunk afresh. It floods the
//! overlap with the neighbours again for each chunk, and makes up for that by flooding 512 voxels at a time.
//!
//! # Mechanism
//!
//! Light of 15 reaches 14 blocks, so the chunk, its border and all that can light them fit in a window
//! 64 voxels wide. Each row of the window is one 64-bit word, with a bit for each voxel. The voxels
//! with at least a given light are those with one more, grown by a voxel, so 14 rounds of shifts
//! find every level. A round visits only the rows beside those that the last one changed, if their light
//! can still reach the chunk, and blocks are read only there. The vector instructions are chosen at run time.
//!
//! # Example
//!
//! ```
//! use voxweir_light::voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkKey};
//! use voxweir_light::{ChunkLight, LightScratch, Lighter, SkyHeights, Surroundings};
//!
//! let mut blocks = BlockRegistry::new();
//! let stone = blocks.register(Block::opaque("stone", [128, 128, 128]))?;
//! let torch = blocks.register(Block::invisible("torch").with_emission([14, 11, 6]))?;
//! let chunk = Chunk::from_fn(|voxel| match voxel.to_array() {
//!     [_, 20, _] => stone,
//!     [16, 4, 16] => torch,
//!     _ => BlockId::AIR,
//! });
//!
//! // Every chunk of a column shades it, in any order.
//! let (lighter, key) = (Lighter::new(&blocks), ChunkKey::new(0, [0, 0, 0]));
//! let (mut roofed, open) = (SkyHeights::open(), SkyHeights::open());
//! lighter.shade(&mut roofed, key, &chunk);
//!
//! let around = Surroundings::from_fn(
//!     key,
//!     |other| if other == key { &chunk } else { &Chunk::AIR },
//!     |column| if column == [0, 0] { &roofed } else { &open },
//! );
//! // Reuse these two, and lighting needs no new memory.
//! let (mut scratch, mut light) = (LightScratch::default(), ChunkLight::default());
//! lighter.light(&around, &mut scratch, &mut light);
//!
//! assert_eq!(light.sample([16, 21, 16]).sky(), 15);
//! assert_eq!(light.sample([2, 19, 16]).sky(), 12);
//! assert_eq!(light.sample([16, 4, 19]).block(), [11, 8, 3]);
//! # Ok::<(), voxweir_voxel::RegistryError>(())
//! ```

#![forbid(unsafe_code)]

mod chunk_light;
mod flood;
mod light;
mod lighter;
mod optics;
mod sky_heights;
mod surroundings;

pub use chunk_light::ChunkLight;
pub use flood::LightScratch;
pub use light::{Light, MAX_LIGHT};
pub use lighter::Lighter;
pub use sky_heights::SkyHeights;
pub use surroundings::Surroundings;
pub use voxweir_voxel as voxel;
