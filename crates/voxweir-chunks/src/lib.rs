//! A map of chunks that one thread owns and lends to others.
//!
//! It suits anything that is streamed in pieces and worked on in the background: voxel chunks, map
//! tiles, texture pages. The key and the payload are yours.
//!
//! # Trade-offs
//!
//! | | Read | Edit | Edit while a worker reads |
//! |---|---|---|---|
//! | A `Mutex` or `RwLock` for each chunk | takes a lock | takes a lock | waits |
//! | An `Arc` for each chunk, with `make_mut` | follows a pointer | an atomic exchange | copies once |
//! | [`ChunkStore`] | a plain lookup | a plain lookup | copies once |
//!
//! In return, only the owner of the store can lend or edit: a worker gets what it was handed and
//! cannot look up anything else. Keys are hashed with `foldhash`, which is fast and randomly seeded,
//! but not proof against chosen keys.
//!
//! # Mechanism
//!
//! Each chunk has a flag, its [`Ownership`], which changes only through `&mut ChunkStore`.
//!
//! - **Owned.** The payload lies in the table. Reading and editing take no lock and no atomic.
//! - **Shared.** [`ChunkStore::snapshot`] has moved the payload behind a reference count. Reading
//!   still takes no atomic. A [`Snapshot`] can be dropped on any thread, which cannot reach the flag,
//!   so the flag means "may be shared". The next edit looks at the count once, copies the payload
//!   only if a snapshot is still out, and leaves the chunk owned.
//! - **Lent.** [`ChunkStore::lend`] has moved the payload, or the right to supply one, into a
//!   [`Loan`]. If the key is removed or replaced meanwhile, the loan is refused when it comes back.
//!
//! Lending moves the payload and never clones it. Keep its bulk behind a `Box` or a `Vec`, as you
//! would in any hash map, and the move is a few words.
//!
//! Every change gives the chunk a new [`Revision`], which tells whether a result computed from a
//! snapshot is still current.
//!
//! The store keeps its keys in the order of their last use. [`ChunkStore::evict`] removes the least
//! recently used, and [`ChunkStore::retain`] those that fail a test, such as being in range.
//!
//! # Use
//!
//! ```
//! use voxweir_chunks::ChunkStore;
//!
//! let mut store = ChunkStore::<[i32; 2], Vec<u8>>::new();
//!
//! // Generate a tile on another thread.
//! let mut loan = store.lend([0, 0])?;
//! let generator = std::thread::spawn(move || {
//!     loan.fill(vec![1; 4096]);
//!     loan
//! });
//! store.give_back(generator.join().unwrap())?;
//!
//! // Edit it while another thread reads it.
//! let snapshot = store.snapshot(&[0, 0]).unwrap();
//! let revision = snapshot.revision();
//! let reader = std::thread::spawn(move || snapshot.iter().filter(|&&texel| texel == 1).count());
//! store.edit(&[0, 0]).unwrap()[0] = 9;
//!
//! assert_eq!(reader.join().unwrap(), 4096);
//! assert_ne!(store.revision(&[0, 0]), Some(revision), "so that count is out of date");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! - `loom`: with `--cfg loom`, builds on loom's primitives, so that your own models see through this
//!   crate. Either one alone changes nothing.

#![forbid(unsafe_code)]

mod lending;
mod loan;
#[cfg(doctest)]
mod misuse;
mod owner;
mod payload;
mod recency;
mod removal;
mod revision;
mod snapshot;
mod store;
mod sync;
mod table;

pub use lending::{AlreadyLentError, StaleLoanError};
pub use loan::Loan;
pub use removal::Removed;
pub use revision::Revision;
pub use snapshot::Snapshot;
pub use store::{ChunkStore, Ownership};
