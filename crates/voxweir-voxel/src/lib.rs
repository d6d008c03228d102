//! The vocabulary of a voxel world: positions, blocks, chunks, and where chunks come from.
//!
//! Y is up and the axes are right-handed. Block (x, y, z) fills the unit cube from that corner.
//! A [`Chunk`] holds 32³ voxels, and its [`ChunkKey`] carries a level of detail: at level L a
//! voxel is 2^L blocks wide.
//!
//! This crate knows nothing of threads, meshes or files. A [`Generator`] makes chunks and a
//! [`Storage`] keeps the edited ones. A [`Ray`] or a [`Sweep`] finds blocks through any lookup, and
//! a [`Model`] is a sparse set of them. A [`Decorator`] adds structures to a generator's chunks.
//! A [`Block`] has a [`Shape`], and a [`Turn`] turns shapes, states and models.
//! A [`Volume`] is a box of blocks as a plain array, to copy, turn and paste.
//! A [`Character`] walks among those shapes, and [`Surroundings`] also merges them for a physics engine.
//!
//! ```
//! use voxweir_voxel::{Block, BlockPos, BlockRegistry, Chunk, ChunkKey};
//!
//! let mut blocks = BlockRegistry::new();
//! let stone = blocks.register(Block::opaque("stone", [128, 128, 128]))?;
//!
//! let position = BlockPos::new(-1, 40, 7);
//! assert_eq!(ChunkKey::containing(position, 0).coords(), [-1, 1, 0]);
//!
//! let mut chunk = Chunk::default();
//! chunk.set(position.in_chunk(), stone);
//! assert_eq!(chunk.get(position.in_chunk()), stone);
//! # Ok::<(), voxweir_voxel::RegistryError>(())
//! ```
//!
//! # Trade-offs
//!
//! - Chunks are palette-compressed. Beside a plain array, such as one indexed by `ndshape`, a read
//!   costs a shift and a mask more, and a chunk of up to 16 kinds of block takes a quarter of the
//!   memory or less. Beside an octree, a read or a write takes the same time anywhere.
//! - Whole rows are packed and unpacked with the vector instructions that the processor has. All give the same chunks.
//! - The chunk's size and the 16-bit [`BlockId`] are fixed, and a voxel holds nothing else. A
//!   block's states need ids of their own, and other data is [`GameData`] or a chunk's [`Attachment`].
//! - Vectors are arrays, which every maths library converts to and from.

#![forbid(unsafe_code)]

mod attachment;
mod base_world;
mod block;
mod character;
mod chunk;
mod collision;
mod decoration;
mod face;
mod form;
mod game_data;
mod generator;
mod key;
mod look;
mod model;
mod model_generator;
mod model_piece;
mod position;
mod ray;
mod registry;
mod renumbering;
mod shape;
mod state;
mod storage;
mod sweep;
mod turn;
mod volume;
mod voxel_set;

pub use attachment::{Attachment, AttachmentTooLarge};
pub use base_world::{BaseError, BaseWorld, BlockNames};
pub use block::{Block, BlockId, Opacity};
pub use character::{Character, CharacterError, CharacterOptions, Intent, Movement};
pub use chunk::{CHUNK_SIZE, CHUNK_VOLUME, Chunk, ChunkData, CompressedChunk};
pub use collision::{CollisionBox, Matter, Surroundings, UnknownBlock};
pub use decoration::{Decorated, DecoratedRegion, Decorator, Reach, Site};
pub use face::{Face, FaceSet};
pub use form::Form;
pub use game_data::{DataOwner, GameData, GameDataError};
pub use generator::{EmptyGenerator, Extent, Generator};
pub use key::{ChunkKey, MAX_LEVEL};
pub use look::LookDecoder;
pub use model::{Model, ModelBuilder};
pub use model_generator::ModelGenerator;
pub use position::{BlockBox, BlockPos, COORDINATE_LIMIT, VoxelPos};
pub use ray::{Ray, RayCast, RayHit};
pub use registry::{BlockRegistry, MissingState, RegistryError};
pub use renumbering::Renumbering;
pub use shape::{
    Half, Presence, Shape, ShapeBox, ShapeBuilder, ShapeError, ShapeFace, StairsCorner,
};
pub use storage::{CannotStageError, MemoryStorage, Storage, StorageError};
pub use sweep::{Sweep, SweepCast, SweepHit};
pub use turn::Turn;
pub use volume::{Volume, VolumeError, read_blocks};
pub use voxel_set::VoxelSet;
