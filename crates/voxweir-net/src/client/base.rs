//! The server as a client's base world.

use std::fmt;

use hashbrown::{HashMap, HashSet};
use voxweir_voxel::{BaseError, BaseWorld, BlockNames, Chunk, ChunkKey, Extent};
use voxweir_world::EditReach;

use crate::sync::{Arc, Mutex, lock};

/// What the client's thread and the world's threads share.
#[derive(Default)]
pub(super) struct Table {
    /// The client writes these three, and the world's workers read them.
    pub(super) edited: EditReach,
    pub(super) predicted: HashSet<ChunkKey>,
    pub(super) failed: HashSet<ChunkKey>,
    /// The streamer writes whether it now holds each of these, and the client takes them.
    pub(super) uses: HashMap<ChunkKey, bool>,
}

/// The base of a client's world, from [`Client::base`](crate::Client::base).
///
/// It makes with the generator what no edit has reached. Of any other chunk it says "not yet", and the client gives that to the
/// world when the server has sent it.
pub struct RemoteBase<G> {
    pub(super) generator: Option<G>,
    pub(super) extent: Extent,
    pub(super) top: i32,
    pub(super) table: Arc<Mutex<Table>>,
}

impl<G> RemoteBase<G> {
    /// The generator that it was given.
    pub fn generator(&self) -> Option<&G> {
        self.generator.as_ref()
    }

    /// Where the server says that its base world's blocks are. Edits may lie outside.
    pub fn extent(&self) -> Extent {
        self.extent
    }
}

impl<G: BaseWorld> BaseWorld for RemoteBase<G> {
    type Region = Option<G::Region>;

    fn has_coarse_form(&self) -> bool {
        true
    }

    fn loading_threads(&self) -> usize {
        self.generator.as_ref().map_or(0, G::loading_threads)
    }

    fn known_top(&self) -> i32 {
        self.generator.as_ref().map_or(self.top, G::known_top)
    }

    fn is_known_air(&self, key: ChunkKey) -> bool {
        match (&self.generator, self.extent) {
            (Some(generator), _) => generator.is_known_air(key),
            (None, Extent::Bounded(bounds)) => bounds.intersection(key.bounds()).is_none(),
            (None, extent) => extent == Extent::Empty,
        }
    }

    fn is_known_buried(&self, key: ChunkKey) -> bool {
        self.generator
            .as_ref()
            .is_some_and(|it| it.is_known_buried(key))
    }

    fn region_key(&self, key: ChunkKey) -> ChunkKey {
        let [x, _, z] = key.coords();
        (self.generator.as_ref()).map_or(ChunkKey::new(key.level(), [x, 0, z]), |it| {
            it.region_key(key)
        })
    }

    fn load_region(
        &self,
        region: ChunkKey,
        names: &dyn BlockNames,
    ) -> Result<Self::Region, BaseError> {
        self.generator
            .as_ref()
            .map(|it| it.load_region(region, names))
            .transpose()
    }

    fn region_memory(&self, region: &Self::Region) -> usize {
        (self.generator.as_ref().zip(region.as_ref()))
            .map_or(0, |(generator, it)| generator.region_memory(it))
    }

    fn load_chunk(
        &self,
        key: ChunkKey,
        region: &Self::Region,
        names: &dyn BlockNames,
    ) -> Result<Chunk, BaseError> {
        let table = lock(&self.table);
        if table.failed.contains(&key) {
            return Err(BaseError::failed("the server cannot send it"));
        }
        let is_generated = !table.edited.contains(key) && !table.predicted.contains(&key);
        drop(table);
        match self.generator.as_ref().zip(region.as_ref()) {
            Some((generator, region)) if is_generated => generator.load_chunk(key, region, names),
            _ => Err(BaseError::NotYet),
        }
    }

    fn note_held(&self, key: ChunkKey, is_held: bool) {
        lock(&self.table).uses.insert(key, is_held);
    }
}

impl<G> fmt::Debug for RemoteBase<G> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter
            .debug_struct("RemoteBase")
            .field("has_generator", &self.generator.is_some()))
        .finish_non_exhaustive()
    }
}
