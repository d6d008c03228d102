//! What a server allows each client.

use serde::{Deserialize, Serialize};

/// The most edits, and bytes of them, that a client may have sent and not heard the fate of.
pub(crate) const WINDOW_EDITS: usize = 1024;
pub(crate) const WINDOW_BYTES: usize = 4 << 20;

/// A client predicts only edits of up to this many chunks.
pub(crate) const MOST_PREDICTED_CHUNKS: usize = 64;

/// What a server allows each client, which learns them as it joins. One that is over a rate is slowed, and loses nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Limits {
    /// The longest message from a client, and so the largest edit once compressed: 1 MiB by default.
    pub message_bytes: u32,
    /// The largest edit: 4,096 by default. An edit's *volume* is the chunks that its bounds span, plus one for each
    /// 1,024 blocks that it pastes or stamps. A stamp counts two for each chunk of its model.
    /// A box or a sphere of a few chunks counts as up to 64, by its blocks.
    pub edit_volume: u32,
    /// The volume that a client may edit in a second: 4,096 by default. An undo costs what its edit did.
    pub edit_volume_a_second: u32,
    /// The kinds of block that a client may add to the world while the server runs: 1,024 by default. All clients together
    /// may take the world to 32,768.
    pub new_blocks: u32,
    /// The chunks, of all levels, that a client may be sent and kept up to date on: 65,536 by default.
    pub view_chunks: u32,
    /// The bytes a second that a client is sent: 8 MiB by default.
    pub download_bytes_a_second: u32,
    /// The bytes a second that are read from a client: 2 MiB by default.
    pub upload_bytes_a_second: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_bytes: 1 << 20,
            edit_volume: 4096,
            edit_volume_a_second: 4096,
            new_blocks: 1024,
            view_chunks: 1 << 16,
            download_bytes_a_second: 8 << 20,
            upload_bytes_a_second: 2 << 20,
        }
    }
}
