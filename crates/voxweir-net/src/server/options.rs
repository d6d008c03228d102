//! A server's settings, and its game's say.

use std::time::Duration;

use voxweir_voxel::{BaseWorld, DataOwner, Extent};
use voxweir_world::mesh::Mesher;
use voxweir_world::{Edit, World};

use crate::{Limits, PlayerId, Secret};

/// How to set up a [`Server`](crate::Server).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ServerOptions {
    /// What lets a client look and edit.
    pub secret: Secret,
    /// What lets a client only look. By default there is none.
    pub read_only_secret: Option<Secret>,
    /// Up to 64 KiB of your own that say which generator the world has, such as its seed. A client that understands them makes
    /// unedited ground itself. By default there are none.
    pub base: Vec<u8>,
    /// Where the base world's blocks are, so that other clients need not ask for the air outside. It is unbounded by default.
    pub extent: Extent,
    /// As [`BaseWorld::known_top`], for those clients. By default it is 1,024.
    pub top: i32,
    /// The most clients at once: 256 by default.
    pub max_clients: usize,
    /// How long a client may be silent before it is dropped: 30 seconds by default. It can then connect again.
    pub patience: Duration,
    /// What each client is allowed.
    pub limits: Limits,
}

impl ServerOptions {
    /// The defaults, with this secret.
    pub fn new(secret: Secret) -> Self {
        Self {
            secret,
            read_only_secret: None,
            base: Vec::new(),
            extent: Extent::Unbounded,
            top: Extent::Unbounded.top(),
            max_clients: 256,
            patience: Duration::from_secs(30),
            limits: Limits::default(),
        }
    }
}

/// A game's say in what its clients do and see. By default they may change any block, and may neither see nor write game data.
pub trait Rules<G: BaseWorld, M: Mesher> {
    /// Allows an edit, or gives a reason that the client can show. It may be asked again if the world has no room just then.
    /// An undo puts back what the player's own edit changed, so a game that guards its blocks should judge those too.
    ///
    /// # Errors
    /// The reason.
    fn check(&mut self, player: PlayerId, edit: &Edit, world: &World<G, M>) -> Result<(), String> {
        let _ = (player, edit, world);
        Ok(())
    }

    /// Whether a player may write some game data. An edit with any that it may not is refused whole.
    fn may_write(&mut self, player: PlayerId, owner: &DataOwner) -> bool {
        let _ = (player, owner);
        false
    }

    /// Whether a player is sent some game data. When an answer changes, call [`Server::reconsider`](crate::Server::reconsider).
    fn may_see(&mut self, player: PlayerId, owner: &DataOwner) -> bool {
        let _ = (player, owner);
        false
    }
}

/// The [`Rules`] as they are by default.
#[derive(Clone, Copy, Debug, Default)]
pub struct DefaultRules;

impl<G: BaseWorld, M: Mesher> Rules<G, M> for DefaultRules {}
