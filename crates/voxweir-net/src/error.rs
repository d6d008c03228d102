//! What can go wrong.

use voxweir_world::{Edit, EditError};

use crate::PROTOCOL_VERSION;

/// Why a client has given up for good. Each message is one line, and none holds the secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    /// The transport could not connect, or has not connected again in time.
    #[error("the server cannot be reached: {0}")]
    Unreachable(String),
    /// The server's key is not the one that the invite pins.
    #[error(
        "the server's key does not match the invite's fingerprint; it may be another server, so ask for a new invite"
    )]
    WrongFingerprint,
    /// The server does not know the secret.
    #[error("the server does not accept the invite's secret; ask for a new invite")]
    WrongSecret,
    /// The server speaks this other version of the protocol.
    #[error(
        "the server speaks version {0} of the protocol, and this program version {PROTOCOL_VERSION}; use the same release of both"
    )]
    OtherVersion(u16),
    /// The server has all the clients that it allows.
    #[error("the server is full; try again later")]
    Full,
    /// The server has been started again with another base world.
    #[error("the server now has another world; join it again")]
    OtherWorld,
    /// The server's bytes break the protocol, in this way.
    #[error("the server does not follow the protocol: {0}")]
    BadServer(&'static str),
    /// The server says that this client's bytes break the protocol.
    #[error("the server could not understand this program; use the same release of both")]
    Misunderstood,
}

/// An edit that a client will not send, handed back.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{reason}")]
#[non_exhaustive]
pub struct RefusedEditError {
    /// The edit.
    pub edit: Edit,
    /// Why.
    pub reason: EditRefusal,
}

/// Why a client will not send an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditRefusal {
    /// Too many edits wait for the server. Offer it again after an update.
    #[error("too many edits are waiting for the server; try again after an update")]
    Full,
    /// The client was let in only to look.
    #[error("the invite is read-only")]
    ReadOnly,
    /// An earlier edit was refused, and the client [stops at that](crate::ClientOptions::stops_at_refusal).
    #[error("an earlier edit was refused")]
    Stopped,
    /// It is over this [`edit_volume`](crate::Limits::edit_volume).
    #[error("the edit is larger than the server's limit of {0} chunks; make it in parts")]
    TooLarge(u32),
    /// It is over this many [`message_bytes`](crate::Limits::message_bytes).
    #[error("the edit takes more than the server's limit of {0} bytes; make it in parts")]
    TooLong(u32),
    /// Any world would refuse it.
    #[error(transparent)]
    Invalid(#[from] EditError),
}

/// The connection is over. Send what is left in its [`Outbox`](crate::Outbox), which may say why, and close it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the connection is closed")]
#[non_exhaustive]
pub struct ClosedError;
