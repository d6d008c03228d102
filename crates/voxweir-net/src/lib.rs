//! Shares one editable voxel world between a server and its clients.
//!
//! The [`Server`] owns the truth: an ordinary [`World`](world::World), which its game may edit too. Each [`Client`] has a
//! world whose base is the server, so it streams, lights and meshes like any other. A client's own edit shows at once, and
//! is rolled back if the server refuses it or orders it otherwise.
//!
//! # Trade-offs
//!
//! - The core does no IO, starts no thread and reads no clock. A transport takes a [`Connection`] from a [`Door`] and moves
//!   its bytes, reliably and in order. The `quic` feature has one, which is encrypted. Your own must encrypt too, since
//!   the [`Secret`] is among the bytes.
//! - A client that has the server's generator is sent only the list of edited chunks, and those of them that it holds. It
//!   keeps that whole list in memory. Any other client is sent every chunk that it holds, at every level of detail.
//! - It shares blocks, a game's data and where the players are. Creatures, chat and physics are the game's to send.
//! - Each client's edits are counted in the world's data, so that they apply once even if the server is killed. The
//!   storage must therefore [keep game data](voxel::Storage::keeps_game_data).
//!
//! # Example
//!
//! ```
//! use std::time::Instant;
//! use voxweir_net::voxel::{Block, BlockPos, BlockRegistry, EmptyGenerator};
//! use voxweir_net::world::{Budget, Edit, NoMesher, World, WorldOptions};
//! use voxweir_net::{Client, ClientOptions, DefaultRules, Secret, Server, ServerOptions};
//!
//! let secret = Secret::random();
//! let mut truth = World::new(EmptyGenerator, NoMesher, BlockRegistry::new(), WorldOptions::default())?;
//! let mut server = Server::new(&mut truth, ServerOptions::new(secret));
//! let mut client = Client::new(ClientOptions::new(secret, "builder"));
//!
//! // This stands in for a network, and runs a tick of the server.
//! let (mut near, mut far) = (client.door().open(), server.door().open());
//! let mut tick = || {
//!     far.inbox.receive(&near.outbox.take().unwrap(), Instant::now()).unwrap();
//!     server.update(&mut truth, &mut DefaultRules, Instant::now());
//!     drop(truth.update(&[], Budget::default()));
//!     near.inbox.receive(&far.outbox.take().unwrap(), Instant::now()).unwrap();
//! };
//! while client.join(Instant::now())?.is_none() {
//!     tick();
//! }
//!
//! let mut world = World::new(client.base(Some(EmptyGenerator)), NoMesher, client.blocks(), WorldOptions::default())?;
//! let (position, block) = (BlockPos::new(1, 2, 3), world.register_block(Block::opaque("brick", [150, 60, 50]))?);
//! client.edit(&mut world, Edit::Set { position, block })?;
//! assert_eq!(world.block(position), Some(block));
//! client.save();
//! while !client.is_saved() {
//!     client.update(&mut world, Instant::now())?;
//!     tick();
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `docs/network.md` in the repository has the mechanism.

#![forbid(unsafe_code)]

mod bucket;
mod client;
mod connection;
mod error;
mod limits;
mod pipe;
mod player;
#[cfg(feature = "quic")]
pub mod quic;
mod secret;
mod server;
mod sync;
mod wire;

pub use client::{Client, ClientEvent, ClientOptions, Greeting, RemoteBase};
pub use connection::{Connection, Door, Inbox, Outbox};
pub use error::{ClientError, ClosedError, EditRefusal, RefusedEditError};
pub use limits::Limits;
pub use player::{Player, PlayerId, Pose};
pub use secret::Secret;
pub use server::{DefaultRules, Rules, Server, ServerEvent, ServerOptions};
pub use wire::PROTOCOL_VERSION;
pub use {voxweir_rewind as rewind, voxweir_voxel as voxel, voxweir_world as world};
