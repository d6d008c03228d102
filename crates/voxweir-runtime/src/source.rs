//! One generator for every kind of world.

use voxweir_terrain::{Heightmap, HeightmapRegion, Terrain, TerrainRegion};
use voxweir_voxel::{Chunk, ChunkKey, Extent, Generator, ModelGenerator};

/// The generator of any [`Base`](crate::Base).
#[derive(Debug)]
#[non_exhaustive]
pub enum Source {
    /// An endless landscape.
    Terrain(Box<Terrain>),
    /// A MagicaVoxel scene, or the empty world.
    Model(ModelGenerator),
    /// A landscape from a heightmap.
    Heightmap(Box<Heightmap>),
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
}

impl Generator for Source {
    type Region = SourceRegion;

    fn extent(&self) -> Extent {
        match self {
            Self::Terrain(terrain) => terrain.extent(),
            Self::Model(model) => model.extent(),
            Self::Heightmap(heightmap) => heightmap.extent(),
        }
    }

    fn top(&self) -> i32 {
        match self {
            Self::Terrain(terrain) => terrain.top(),
            Self::Model(model) => model.top(),
            Self::Heightmap(heightmap) => heightmap.top(),
        }
    }

    fn is_air(&self, key: ChunkKey) -> bool {
        match self {
            Self::Terrain(terrain) => terrain.is_air(key),
            Self::Model(model) => model.is_air(key),
            Self::Heightmap(heightmap) => heightmap.is_air(key),
        }
    }

    fn is_buried(&self, key: ChunkKey) -> bool {
        match self {
            Self::Terrain(terrain) => terrain.is_buried(key),
            Self::Model(model) => model.is_buried(key),
            Self::Heightmap(heightmap) => heightmap.is_buried(key),
        }
    }

    fn region_of(&self, key: ChunkKey) -> ChunkKey {
        match self {
            Self::Terrain(terrain) => terrain.region_of(key),
            Self::Model(model) => model.region_of(key),
            Self::Heightmap(heightmap) => heightmap.region_of(key),
        }
    }

    fn generate_region(&self, region: ChunkKey) -> Self::Region {
        match self {
            Self::Terrain(terrain) => SourceRegion::Terrain(terrain.generate_region(region)),
            Self::Model(_) => SourceRegion::Model,
            Self::Heightmap(heightmap) => {
                SourceRegion::Heightmap(heightmap.generate_region(region))
            }
        }
    }

    fn region_bytes(&self, region: &Self::Region) -> usize {
        match (self, region) {
            (Self::Terrain(terrain), SourceRegion::Terrain(region)) => terrain.region_bytes(region),
            (Self::Heightmap(heightmap), SourceRegion::Heightmap(region)) => {
                heightmap.region_bytes(region)
            }
            _ => 0,
        }
    }

    fn generate(&self, key: ChunkKey, region: &Self::Region) -> Chunk {
        match (self, region) {
            (Self::Terrain(terrain), SourceRegion::Terrain(region)) => {
                terrain.generate(key, region)
            }
            (Self::Model(model), SourceRegion::Model) => model.generate(key, &()),
            (Self::Heightmap(heightmap), SourceRegion::Heightmap(region)) => {
                heightmap.generate(key, region)
            }
            _ => unreachable!("a source is given only its own regions"),
        }
    }
}
