//! Reads Minecraft Java worlds in place, as the base of a Voxweir world or chunk by chunk.
//!
//! An [`AnvilWorld`] is one dimension of a folder, a zip or a lone `.mca` region, from any version since 1.2. It opens
//! without reading its chunks, never writes, and can be used while the game runs. A damaged chunk is
//! [noted](AnvilWorld::damage), and the rest loads.
//!
//! ```no_run
//! use voxweir_anvil::AnvilWorld;
//!
//! let world = AnvilWorld::open("saves/New World")?;
//! if let Some(feet) = world.start()
//!     && let Some(chunk) = world.game_chunk([feet.x >> 4, feet.z >> 4])?
//! {
//!     let ground = chunk.block(feet.offset([0, -1, 0])).map(|block| block.name());
//!     println!("{feet} is on {ground:?}, in {:?}", chunk.biome(feet));
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A block is named `namespace:name[a=1,b=2]`, with sorted keys, and [`vanilla`] gives it its look. Chunks that the game
//! has not finished are left out. [`Biomes`] reads the biomes that each of Voxweir's chunks carries, and a [`Scenery`]
//! tints the blocks by them. Beneath all this,
//! [`RegionFile`] and [`Decoder`] read one region from any bytes.
//!
//! # Trade-offs
//!
//! - It walks NBT in place and looks only at blocks, biomes and light, which is why it is quick. It reads no entities,
//!   chests or signs, and writes nothing. For those, take `fastnbt`.
//! - It does not upgrade names. A block has the name that it was saved with, and a numeric id gets today's.
//! - It learns a dimension's heights from a few of its chunks, and not from data packs. Blocks outside them
//!   are noted as damage, and [`OpenOptions::heights`] takes them in.
//! - A region in a zip is inflated whole, so a folder is quicker to start and takes less memory.

#![forbid(unsafe_code)]

mod biomes;
mod chunk;
mod dimension;
mod error;
mod fault;
mod files;
mod inflate;
mod level;
pub mod limits;
mod nbt;
mod region_file;
mod shared;
mod sync;
pub mod vanilla;
mod world;

pub use biomes::Biomes;
pub use chunk::{Decoder, GameChunk, Indices, SECTION_VOLUME, Section, StoredLight};
pub use dimension::{Dimension, ParseDimensionError};
pub use error::{OpenError, ReadError};
pub use fault::{Fault, Flaw};
pub use level::Level;
pub use region_file::{RegionFile, SLOTS, StoredChunk};
pub use world::{AnvilWorld, Column, Damage, OpenOptions, Scenery};
