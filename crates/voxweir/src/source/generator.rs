//! One generator for every kind of world.

use voxweir_render::Camera;
use voxweir_terrain::Terrain;
use voxweir_voxel::{Chunk, ChunkKey, Extent, Generator, ModelGenerator};

/// Where a world's blocks come from.
pub(crate) enum Source {
    Terrain(Box<Terrain>),
    Model(ModelGenerator),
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
    /// A model has none.
    type Region = Option<<Terrain as Generator>::Region>;

    fn extent(&self) -> Extent {
        match self {
            Self::Terrain(terrain) => terrain.extent(),
            Self::Model(model) => model.extent(),
        }
    }

    fn is_air(&self, key: ChunkKey) -> bool {
        match self {
            Self::Terrain(terrain) => terrain.is_air(key),
            Self::Model(model) => model.is_air(key),
        }
    }

    fn region_of(&self, key: ChunkKey) -> ChunkKey {
        match self {
            Self::Terrain(terrain) => terrain.region_of(key),
            Self::Model(model) => model.region_of(key),
        }
    }

    fn generate_region(&self, region: ChunkKey) -> Self::Region {
        match self {
            Self::Terrain(terrain) => Some(terrain.generate_region(region)),
            Self::Model(_) => None,
        }
    }

    fn generate(&self, key: ChunkKey, region: &Self::Region) -> Chunk {
        match self {
            Self::Terrain(terrain) => {
                terrain.generate(key, region.as_ref().expect("terrain has regions"))
            }
            Self::Model(model) => model.generate(key, &()),
        }
    }
}
