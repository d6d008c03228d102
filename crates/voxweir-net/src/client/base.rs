//! The server as a client's base world.

use std::fmt;

use voxweir_voxel::{BaseError, BaseWorld, BlockNames, Chunk, ChunkKey, Extent};

use super::table::{Source, Table};
use crate::sync::Arc;

/// The base of a client's world, from [`Client::base`](crate::Client::base).
///
/// It makes with the generator what no edit has reached. Of any other chunk it says "not yet", and the client gives that to the
/// world when the server has sent it.
pub struct RemoteBase<G> {
    pub(super) generator: Option<G>,
    pub(super) extent: Extent,
    pub(super) top: i32,
    pub(super) table: Arc<Table>,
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
        let generator = self.generator.as_ref().zip(region.as_ref());
        match (self.table.source(key), generator) {
            (Source::Base, Some((generator, region))) => generator.load_chunk(key, region, names),
            (Source::Base | Source::Client, _) => Err(BaseError::NotYet),
            (Source::Nowhere, _) => Err(BaseError::failed("the server cannot send it")),
        }
    }

    fn note_held(&self, key: ChunkKey, is_held: bool) {
        self.table.note_held(key, is_held);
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
