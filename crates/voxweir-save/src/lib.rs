//! Keeps a voxel world's edited chunks in one SQLite file, and never loses one quietly.
//!
//! A [`Save`] is a [`Storage`](voxweir_voxel::Storage). Beside region files, it costs a B-tree
//! lookup a chunk and a few syncs a batch. In return a batch is atomic and durable, whenever the
//! process or the power is cut, and any SQLite tool can look inside. A save stands alone: it holds
//! its format version, its blocks' names, and a base world that is opaque bytes to this crate.
//!
//! SQLite is compiled in, through `rusqlite`. That needs a C compiler, and any other crate of yours
//! that links SQLite must agree on the version of `libsqlite3-sys`. Every call blocks on the disk,
//! so give the save to a world, or to a thread of your own. A network file system cannot hold one.
//!
//! # Mechanism
//!
//! - A batch is one commit, in the file itself and synced before it returns. A copy of the file
//!   taken between commits is exact, and one taken during a commit is never read as sound.
//! - An edit too large for memory is staged in several batches, which count only once a commit follows.
//! - There is one writer at a time, by any name and in any process, and any number of readers.
//!   A reader sees the commit that was the last when it opened, and does not hold up the writer.
//! - A save that is renamed, replaced or deleted while it is open refuses to be written.
//! - A record is a chunk as it is packed in memory, with its attachment and its game data,
//!   compressed with LZ4. Its checksum covers its key too.
//! - The game's data for the whole world is in the same commits as the chunks.
//! - A damaged record is an error for that chunk alone. It is never absent and never overwritten,
//!   even if the damage is to its key. [`verify`] names such records and [`repair`] sets them aside.
//! - Blocks are known by name, so a game may register its own in any order.
//! - A file that is refused is left as it was. Nothing in a file is run: one with any table, view or
//!   trigger but the format's is refused.
//!
//! `docs/save-format.md` in the repository specifies the file.
//!
//! # Example
//!
//! ```
//! use voxweir_save::Save;
//! use voxweir_save::voxel::{Block, BlockRegistry, Chunk, ChunkKey};
//!
//! let path = "world.voxweir";
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join(path);
//! // The base world is yours to define: whatever makes the unedited chunks again, such as a seed.
//! let mut blocks = BlockRegistry::new();
//! let mut save = Save::create(&path, b"flat, version 1", &blocks)?;
//!
//! let brick = blocks.register(Block::opaque("brick", [150, 60, 50]))?;
//! let key = ChunkKey::new(0, [4, 0, -2]);
//! save.write_chunks(&[(key, &Chunk::uniform(brick))], &blocks)?;
//! save.close()?;
//!
//! let mut save = Save::open_read_only(&path)?;
//! assert_eq!(save.base_world()?, b"flat, version 1");
//! assert_eq!(save.blocks().find("brick"), Some(brick));
//! assert_eq!(save.read_chunk(key)?, Some(Chunk::uniform(brick)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![deny(unsafe_code)]

mod block_table;
mod builder;
mod catalogue;
mod commit;
mod connection;
mod damage;
mod database;
mod draft;
mod error;
mod file;
mod journal;
mod metadata;
mod paths;
mod private_copy;
#[expect(unsafe_code, reason = "the standard library locks only whole files")]
mod range_lock;
mod record;
mod records;
mod repair;
mod save;
mod schema;
mod seal;
mod upgrade;
mod verify;
mod view_cache;
mod views;
mod world_data;

pub use builder::SaveBuilder;
pub use damage::{Damage, Fault, WorldDataDamage};
pub use error::{DatabaseError, SaveError};
pub use repair::{RepairReport, repair};
pub use save::Save;
pub use schema::FORMAT_VERSION;
pub use verify::{VerifyReport, verify};
pub use view_cache::ViewCache;
pub use voxweir_voxel as voxel;
