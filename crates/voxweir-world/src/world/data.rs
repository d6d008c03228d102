//! Reading a game's own data, and the world's share of changing it.

use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, BlockPos, ChunkKey, DataOwner};

use super::World;
use crate::edits::{Entries, Parts};
use crate::sync::Arc;
use crate::{EditError, EditId, Event};

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// A block's [game data](crate::Edit::Data), with every edit that has been accepted. It is empty if
    /// there is none, and `None` while the block is [unknown](Self::block).
    ///
    /// To find the blocks that have data, as when a chunk loads, see
    /// [`Chunk::blocks_with_data`](voxweir_voxel::Chunk::blocks_with_data).
    pub fn block_data(&self, position: BlockPos) -> Option<&[u8]> {
        (self.preview(ChunkKey::containing(position, 0))?).block_data(position)
    }

    /// As [`block_data`](Self::block_data), for a full-detail chunk as a whole.
    pub fn chunk_data(&self, key: ChunkKey) -> Option<&[u8]> {
        self.preview(key).filter(|_| key.level() == 0)?.chunk_data()
    }

    /// The [game data](crate::Edit::Data) under a key, with every edit that has been accepted, if there
    /// is any. The world's data is always in memory, so it is never unknown.
    pub fn world_data(&self, key: &str) -> Option<&[u8]> {
        self.world_data.get(key).map(|data| &**data)
    }

    /// The keys that start with a prefix, such as `player/`, in order and each with its data.
    pub fn world_data_under(&self, prefix: &str) -> impl Iterator<Item = (&str, &[u8])> {
        self.world_data.starting_with(prefix)
    }

    pub(super) fn check_game_data(&self, parts: &Parts) -> Result<(), EditError> {
        let most = self.options.max_world_data_bytes;
        // A move that began while the world had no data may end in a storage that keeps none.
        if self.moves > 0 && !(self.is_game_data_kept && self.has_had_game_data) {
            Err(EditError::Moving)
        } else if !self.is_game_data_kept {
            Err(EditError::GameDataNotKept)
        } else if self.world_data.would_outgrow(&parts.world_data, most) {
            Err(EditError::WorldDataFull(most))
        } else {
            Ok(())
        }
    }

    /// Applies an edit's changes to the world's data, and leaves in their place those that reverse them.
    pub(super) fn set_world_data(&mut self, edit: EditId, entries: &mut Entries) {
        entries.retain_mut(|(key, data)| {
            let new = std::mem::take(data);
            *data = self.world_data.set(Arc::clone(key), new.clone());
            if *data == new {
                return false;
            }
            self.saving.note_world_data(Arc::clone(key), new.clone());
            if let Some(log) = &mut self.resident.events {
                log.push(Event::DataChanged {
                    edit,
                    owner: DataOwner::World(Arc::clone(key)),
                    old: data.clone(),
                    new,
                });
            }
            true
        });
    }
}
