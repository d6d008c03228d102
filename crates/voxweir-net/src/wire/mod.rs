//! The messages. Each direction starts with a preamble, and then has messages in postcard's format, each after its length.
//!
//! Whatever is decoded may be anything. Each type here that has a rule checks it as it is read, or as it is unpacked.

mod chunk;
mod edit;
mod frames;
mod values;

use serde::{Deserialize, Serialize};

pub(crate) use self::chunk::PackedChunk;
pub(crate) use self::edit::PackedEdit;
pub(crate) use self::frames::{Fault, Frames, preamble, push};
pub(crate) use self::values::{Key, Keys, Look, Place};
use crate::{Limits, PlayerId, Pose, Secret};

/// A client and a server must have the same.
pub const PROTOCOL_VERSION: u16 = 1;

/// The longest message before the secret has been checked, and the longest from a server.
pub(crate) const MAX_HELLO_BYTES: usize = 256;
pub(crate) const MAX_NEWS_BYTES: usize = 8 << 20;

/// A client numbers its edits from 1, and never uses a number again.
pub(crate) type Number = u64;

/// Random bytes by which a server knows a client that comes back.
pub(crate) type Identity = [u8; 16];

#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    pub(crate) secret: Secret,
    pub(crate) identity: Identity,
    /// It counts the client's connections, so that a late one cannot displace a newer.
    pub(crate) attempt: u64,
    pub(crate) name: String,
}

/// What a client sends after its [`Hello`].
#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    Ping,
    /// A chunk within `near` blocks is sent unasked when it is first edited.
    Pose {
        pose: Pose,
        near: u32,
    },
    /// Send these chunks, and then their changes.
    Watch(Vec<Key>),
    Unwatch(Vec<Key>),
    Edit(NumberedEdit),
    /// Make the edits so far durable as soon as can be.
    Save,
    /// Go on watching these chunks, which were pushed. An `Unwatch` may have crossed with the push.
    Keep(Vec<Key>),
    /// The client has heard of the refusals up to this one, so the server may forget them.
    Heard(Number),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct NumberedEdit {
    pub(crate) number: Number,

    /// Whether to refuse it if the one before was refused.
    pub(crate) is_chained: bool,
    pub(crate) edit: PackedEdit,
}

/// What a server sends. A session starts with `Welcome`, then `Blocks` and `Edited`, and then `Listed`.
#[derive(Serialize, Deserialize)]
pub(crate) enum News {
    TurnedAway(Turndown),
    Welcome(Welcome),
    /// The next kinds of block, in the order of the server's numbers.
    Blocks(Vec<Look>),
    /// More chunks that differ from the base world's. The client now watches those in `pushed`.
    Edited {
        keys: Keys,
        pushed: Vec<Key>,
    },
    /// The client has had every block and every edited chunk that there was when it joined.
    Listed,
    Ping,
    /// The chunks and the changes from here on have the client's edits up to this one.
    Accepted(Number),
    Refused(Number, String),
    /// The client has been sent all that its edits up to this one did to the chunks that it watches.
    Settled(Number),
    Durable(Number),
    CannotSave,
    Chunk(Key, PackedChunk),
    /// Each is a voxel's index and its block.
    Changes(Key, Vec<(u16, u16)>),
    Failed(Key),
    Players(Roll),
    /// Empty data removes the key.
    WorldData(String, Vec<u8>),
    /// All of the world's data that the client may see is about to be sent again.
    ForgetWorldData,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Turndown {
    WrongSecret,
    Full,
    Misunderstood,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub(crate) player: PlayerId,
    pub(crate) can_edit: bool,
    pub(crate) limits: Limits,
    pub(crate) base: Vec<u8>,
    /// `None` is unbounded, and no corners is empty.
    pub(crate) extent: Option<Option<[Place; 2]>>,
    pub(crate) top: i32,
    /// The last of the client's edits that the server has dealt with, in this run or a saved one.
    pub(crate) accepted: Number,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Roll {
    /// Whether it replaces the players that the client knows.
    pub(crate) is_whole: bool,
    /// A name comes only with a player that is new to the client.
    pub(crate) changed: Vec<(PlayerId, Option<String>, Option<Pose>)>,
    pub(crate) left: Vec<PlayerId>,
}
