//! One generator for every kind of world.

use voxweir_render::Camera;
use voxweir_terrain::{Heightmap, HeightmapRegion, Terrain, TerrainRegion};
use voxweir_voxel::{Chunk, ChunkKey, Extent, Generator, ModelGenerator};

/// Where a world's blocks come from.
pub(crate) enum Source {
    Terrain(Box<Terrain>),
    Model(ModelGenerator),
    Heightmap(Box<Heightmap>),
}

/// What a column of a [`Source`]'s chunks shares.
pub(crate) enum SourceRegion {
    Terrain(TerrainRegion),
    Model,
    Heightmap(HeightmapRegion),
}

impl Source {
    /// Where to look from when the user does not say. `extent` includes the edits.
    pub(crate) fn starting_camera(&self, extent: Extent, size: [u32; 2]) -> Camera {
        match (self, extent) {
            (Self::Terrain(terrain), _) => {
                let viewpoint = terrain.viewpoint();
                Camera::new(viewpoint.position, viewpoint.yaw, viewpoint.pitch)
            }
            (_, Extent::Bounded(bounds)) => Camera::framing(bounds, size),
            _ => Camera::new([0.0; 3], 0.0, 0.0),
        }
    }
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
