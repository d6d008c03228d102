//! The worlds that the command line can name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use voxweir_render::Camera;
use voxweir_terrain::Terrain;
use voxweir_vox::limits::{MAX_FILE_BYTES, check_file_size};
use voxweir_voxel::{BlockRegistry, Chunk, ChunkKey, Extent, Generator, Model, ModelGenerator};

use crate::cli::WorldOptions;
use crate::output::has_extension;

/// Where a world's blocks come from.
pub(crate) enum Source {
    Terrain(Box<Terrain>),
    Model(ModelGenerator),
}

impl Source {
    /// Opens a world, and returns it with its kinds of block.
    pub(crate) fn open(options: &WorldOptions) -> Result<(Self, BlockRegistry)> {
        let mut blocks = BlockRegistry::new();
        let (path, name) = (&options.world, options.world.display());
        let source = if path.as_os_str().eq_ignore_ascii_case("terrain") {
            Self::Terrain(Box::new(Terrain::new(options.seed, &mut blocks)?))
        } else if path.as_os_str().eq_ignore_ascii_case("empty") {
            Self::Model(ModelGenerator::new(Model::default()))
        } else if has_extension(path, "vox") {
            let model =
                read_vox(path, &mut blocks).with_context(|| format!("cannot read {name}"))?;
            Self::Model(ModelGenerator::new(model))
        } else {
            bail!("`{name}` is not a world: give `terrain`, `empty` or a file that ends in .vox");
        };
        Ok((source, blocks))
    }

    /// Where to look from when the user does not say.
    pub(crate) fn starting_camera(&self, size: [u32; 2]) -> Camera {
        match self {
            Self::Terrain(terrain) => {
                let viewpoint = terrain.viewpoint();
                Camera::new(viewpoint.position, viewpoint.yaw, viewpoint.pitch)
            }
            Self::Model(generator) => match generator.model().bounds() {
                Some(bounds) => Camera::framing(bounds, size),
                None => Camera::new([0.0; 3], 0.0, 0.0),
            },
        }
    }
}

fn read_vox(path: &Path, blocks: &mut BlockRegistry) -> Result<Model> {
    let file = File::open(path)?;
    check_file_size(file.metadata()?.len())?;
    // A pipe or a device has no length to check.
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(voxweir_vox::read(&bytes, blocks)?)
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
