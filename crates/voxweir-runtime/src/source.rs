//! One base world for every kind of world.

#[cfg(feature = "minecraft")]
use voxweir_anvil::{Column, Scenery};
#[cfg(feature = "net")]
use voxweir_net::RemoteBase;
use voxweir_terrain::{Heightmap, HeightmapRegion, Terrain, TerrainRegion};
use voxweir_voxel::{
    BaseError, BaseWorld, Block, BlockNames, Chunk, ChunkKey, Extent, Generator, ModelGenerator,
};

/// The [`BaseWorld`] of any [`Base`](crate::Base).
#[derive(Debug)]
#[non_exhaustive]
pub enum Source {
    /// An endless landscape.
    Terrain(Box<Terrain>),
    /// A MagicaVoxel scene, or the empty world.
    Model(ModelGenerator),
    /// A landscape from a heightmap.
    Heightmap(Box<Heightmap>),
    /// A Minecraft world. It alone may block or fail, and names its blocks as it is read.
    #[cfg(feature = "minecraft")]
    Minecraft(Scenery),
    /// A server's world, with its generator if this program has that.
    #[cfg(feature = "net")]
    Remote(Box<RemoteBase<Source>>),
}

/// What a column of a [`Source`]'s chunks shares. Only the source that made it can use it.
#[derive(Debug)]
#[non_exhaustive]
pub enum SourceRegion {
    /// That of [`Source::Terrain`].
    Terrain(TerrainRegion),
    /// A model's chunks share nothing.
    Model,
    /// That of [`Source::Heightmap`].
    Heightmap(HeightmapRegion),
    /// That of [`Source::Minecraft`].
    #[cfg(feature = "minecraft")]
    Minecraft(Column),
    /// That of [`Source::Remote`].
    #[cfg(feature = "net")]
    Remote(Box<Option<SourceRegion>>),
}

/// Evaluates an expression with whichever base a source is, and with its own kind of region.
macro_rules! with_base {
    ($source:expr, |$base:ident| $body:expr) => {
        match $source {
            Source::Terrain($base) => $body,
            Source::Model($base) => $body,
            Source::Heightmap($base) => $body,
            #[cfg(feature = "minecraft")]
            Source::Minecraft($base) => $body,
            #[cfg(feature = "net")]
            Source::Remote($base) => $body,
        }
    };
    ($source:expr, $any:expr, |$base:ident, $region:ident| $body:expr) => {
        match ($source, $any) {
            (Source::Terrain($base), SourceRegion::Terrain($region)) => $body,
            (Source::Model($base), SourceRegion::Model) => {
                let $region = &();
                $body
            }
            (Source::Heightmap($base), SourceRegion::Heightmap($region)) => $body,
            #[cfg(feature = "minecraft")]
            (Source::Minecraft($base), SourceRegion::Minecraft($region)) => $body,
            #[cfg(feature = "net")]
            (Source::Remote($base), SourceRegion::Remote($region)) => $body,
            _ => unreachable!("a source is given only its own regions"),
        }
    };
}

impl Source {
    /// The source itself, or for a server's world the generator that this program shares with it.
    pub fn generator(&self) -> &Self {
        #[cfg(feature = "net")]
        if let Self::Remote(remote) = self {
            return remote.generator().unwrap_or(self);
        }
        self
    }

    /// Where its blocks are.
    pub fn extent(&self) -> Extent {
        match self {
            Self::Terrain(terrain) => terrain.extent(),
            Self::Model(model) => model.extent(),
            Self::Heightmap(heightmap) => heightmap.extent(),
            #[cfg(feature = "net")]
            Self::Remote(remote) => remote.extent(),
            #[cfg(feature = "minecraft")]
            Self::Minecraft(scenery) => {
                (scenery.world().bounds()).map_or(Extent::Empty, Extent::Bounded)
            }
        }
    }
}

impl BaseWorld for Source {
    type Region = SourceRegion;

    fn has_coarse_form(&self) -> bool {
        with_base!(self, |base| base.has_coarse_form())
    }

    fn loading_threads(&self) -> usize {
        with_base!(self, |base| base.loading_threads())
    }

    fn known_top(&self) -> i32 {
        with_base!(self, |base| base.known_top())
    }

    fn is_known_air(&self, key: ChunkKey) -> bool {
        with_base!(self, |base| base.is_known_air(key))
    }

    fn is_known_buried(&self, key: ChunkKey) -> bool {
        with_base!(self, |base| base.is_known_buried(key))
    }

    fn region_key(&self, key: ChunkKey) -> ChunkKey {
        with_base!(self, |base| base.region_key(key))
    }

    fn load_region(
        &self,
        key: ChunkKey,
        names: &dyn BlockNames,
    ) -> Result<SourceRegion, BaseError> {
        Ok(match self {
            Self::Terrain(terrain) => SourceRegion::Terrain(terrain.load_region(key, names)?),
            Self::Model(_) => SourceRegion::Model,
            #[cfg(feature = "net")]
            Self::Remote(remote) => SourceRegion::Remote(Box::new(remote.load_region(key, names)?)),
            Self::Heightmap(heightmap) => {
                SourceRegion::Heightmap(heightmap.load_region(key, names)?)
            }
            #[cfg(feature = "minecraft")]
            Self::Minecraft(scenery) => SourceRegion::Minecraft(scenery.load_region(key, names)?),
        })
    }

    fn region_memory(&self, region: &SourceRegion) -> usize {
        with_base!(self, region, |base, region| base.region_memory(region))
    }

    fn load_chunk(
        &self,
        key: ChunkKey,
        region: &SourceRegion,
        names: &dyn BlockNames,
    ) -> Result<Chunk, BaseError> {
        with_base!(self, region, |base, region| base
            .load_chunk(key, region, names))
    }

    fn note_held(&self, key: ChunkKey, is_held: bool) {
        with_base!(self, |base| base.note_held(key, is_held));
    }

    fn block_named(&self, name: &str) -> Option<Block> {
        with_base!(self, |base| base.block_named(name))
    }

    fn stamp(&self, key: ChunkKey) -> u64 {
        with_base!(self, |base| base.stamp(key))
    }
}
