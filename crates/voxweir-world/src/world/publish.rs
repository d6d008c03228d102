//! Committing the full-detail chunks to a rewindable map, for other threads to read.

use voxweir_chunks::Snapshot;
use voxweir_mesh::Mesher;
use voxweir_rewind::{CommitError, HistoryOptions, Publisher, TimePoint};
use voxweir_voxel::{BaseWorld, Chunk, ChunkKey};

use super::World;
use crate::audience::Audience;
use crate::reader::AirTest;
use crate::sync::Arc;
use crate::{CommittedChunk, WorldReader};

pub(super) struct Publishing {
    map: Publisher<ChunkKey, CommittedChunk>,
    readers: Audience<AirTest>,
}

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// A reader of what [`commit`](Self::commit) publishes, for any thread.
    ///
    /// A world with no readers publishes nothing. So the first one costs time in proportion to the
    /// chunks that are loaded or edited, and sees nothing from before the next commit.
    pub fn reader(&mut self) -> WorldReader {
        let publishing = self.publishing.get_or_insert_with(|| {
            let loaded = self.resident.iter().map(|(key, _)| key);
            let edited = self.resident.occupancy.edited.members();
            let keys = loaded.chain(edited).chain(self.pending.keys());
            self.resident.changed = Some(keys.filter(|key| key.level() == 0).collect());

            let history = HistoryOptions::new()
                .with_max_bytes(self.options.max_commit_history_bytes)
                .with_heap_size(|_, chunk: &CommittedChunk| chunk.heap_bytes());
            let base = Arc::clone(&self.resident.occupancy.base);
            Publishing {
                map: Publisher::with_options(history),
                readers: Audience::new(Box::new(move |key| base.is_known_air(key))),
            }
        });
        WorldReader::new(publishing.map.subscribe(), publishing.readers.add())
    }

    /// Lets readers see, as of `time`, exactly what [`block`](Self::block) answers now. Returns how
    /// many entries of their map changed.
    ///
    /// Call it once a frame, after the edits and the update. It costs a reference count for each
    /// chunk that was loaded, edited or unloaded since the last time, and never waits for a reader.
    /// A loaded chunk whose edits are still waiting is published together with them.
    /// The first edit to a chunk after a commit copies that chunk.
    ///
    /// # Errors
    /// If there are readers and `time` is not after their last commit.
    pub fn commit(&mut self, time: TimePoint) -> Result<usize, CommitError> {
        self.publishing
            .take_if(|publishing| publishing.readers.is_empty());
        let (Some(Publishing { map, .. }), Some(changed)) =
            (&mut self.publishing, &mut self.resident.changed)
        else {
            self.resident.changed = None;
            return Ok(0);
        };
        for key in std::mem::take(changed) {
            let (chunk, occupancy) = (self.resident.snapshot(key), &self.resident.occupancy);
            let is_filling_air = || self.pending.holds(key) && occupancy.is_air(key);
            let air = || is_filling_air().then(|| Snapshot::detached(Chunk::AIR));
            if let Some(chunk) = chunk.or_else(air) {
                let waiting = self.pending.changes_to(key).cloned().collect();
                map.insert(key, CommittedChunk::new(key, chunk, waiting, &self.blocks));
            } else if occupancy.base.is_known_air(key) && !occupancy.is_air(key) {
                map.insert(key, CommittedChunk::UNKNOWN);
            } else {
                map.remove(&key);
            }
        }
        map.commit(time)
    }
}
