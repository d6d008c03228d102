//! What has happened to a world's blocks, data and chunks, for a game to follow.

mod block_changes;
mod log;

use voxweir_voxel::{ChunkKey, DataOwner, GameData};

pub use self::block_changes::{BlockChange, BlockChanges};
pub(crate) use self::log::EventLog;
pub use self::log::EventReader;
use crate::EditId;

/// Something that has happened at full detail. See [`World::events`](crate::World::events).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// An edit has changed some blocks of one chunk.
    BlocksChanged(BlockChanges),
    /// An edit has changed some game data, or has removed it with its block.
    #[non_exhaustive]
    DataChanged {
        /// Which edit.
        edit: EditId,
        /// Whose data it is.
        owner: DataOwner,
        /// What it was, which is empty if there was none.
        old: GameData,
        /// What it became, which is empty if it was removed.
        new: GameData,
    },
    /// A chunk has come into memory, with its data. One that is known to be air comes only for an edit or an area.
    ChunkLoaded(ChunkKey),
    /// A chunk has left memory. The storage has its edits.
    ChunkUnloaded(ChunkKey),
    /// The log was full, and dropped this many events before the reader came for them. Whatever the
    /// reader keeps may be stale: make it again from [`World::resident_chunks`](crate::World::resident_chunks).
    Missed(u64),
}

impl Event {
    fn bytes(&self) -> usize {
        let heap_bytes = match self {
            Self::BlocksChanged(changes) => changes.heap_bytes(),
            Self::DataChanged {
                owner, old, new, ..
            } => {
                let key_bytes = if let DataOwner::World(key) = owner {
                    key.len()
                } else {
                    0
                };
                key_bytes + old.heap_bytes() + new.heap_bytes()
            }
            Self::ChunkLoaded(_) | Self::ChunkUnloaded(_) | Self::Missed(_) => 0,
        };
        size_of::<Self>() + heap_bytes
    }
}
