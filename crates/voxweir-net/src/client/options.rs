//! A client's settings, and what it learns and is told.

use std::time::Duration;

use voxweir_voxel::Extent;

use crate::{Limits, PlayerId, Secret};

/// How to set up a [`Client`](crate::Client).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClientOptions {
    /// What lets it in.
    pub secret: Secret,
    /// What the other players see. The first 32 characters count.
    pub name: String,
    /// How long the server may be silent before the connection is given up for a new one: 10 seconds by default.
    pub patience: Duration,
    /// How long it goes on trying once a connection is lost. By default it never gives up.
    pub reconnects_for: Option<Duration>,
    /// Whether an edit that the server refuses also ends all those after it, as a script needs. By default it does not.
    pub stops_at_refusal: bool,
}

impl ClientOptions {
    /// The defaults, with this secret and name.
    pub fn new(secret: Secret, name: impl Into<String>) -> Self {
        Self {
            secret,
            name: name.into(),
            patience: Duration::from_secs(10),
            reconnects_for: None,
            stops_at_refusal: false,
        }
    }
}

/// What a server says of itself to a client that it has let in.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Greeting {
    /// The client's own place among the [players](crate::Client::players).
    pub player: PlayerId,
    /// Whether its secret lets it edit.
    pub can_edit: bool,
    /// What it is allowed.
    pub limits: Limits,
    /// The server's [description](crate::ServerOptions::base) of its generator.
    pub base: Vec<u8>,
    /// Where the base world's blocks are.
    pub extent: Extent,
    pub(super) top: i32,
}

/// Something that has happened to a [`Client`](crate::Client). Its text is free of control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ClientEvent {
    /// The connection is lost. The world stays as it is, and edits wait.
    Disconnected,
    /// There is a new connection. The world is being brought up to date, and the edits that wait are being sent.
    Reconnected,
    /// The server has refused the edit with this number, for this reason. Its prediction has been rolled back.
    Refused(u64, String),
    /// The server cannot write to its storage. It has the edits in memory, and goes on trying.
    CannotSave,
}
