//! A world before any edit, and how a save records it. `docs/save-format.md` specifies the bytes.

mod arrival;
mod heightmap;
#[cfg(feature = "minecraft")]
mod minecraft;
mod record;
#[cfg(feature = "vox")]
mod vox;

use voxweir_terrain::Terrain;
use voxweir_voxel::{BlockRegistry, Model, ModelGenerator};

pub use self::arrival::Arrival;
pub(crate) use self::heightmap::Format;
pub use self::heightmap::HeightmapFile;
#[cfg(feature = "minecraft")]
pub use self::minecraft::MinecraftWorld;
use self::record::{Fields, unknown_version};
#[cfg(feature = "vox")]
pub use self::vox::{VoxFile, read_vox_file};
use crate::{OpenError, Source};

const EMPTY: u8 = 0;
const TERRAIN: u8 = 1;
const VOX: u8 = 2;
const HEIGHTMAP: u8 = 3;
const IMPORTED: u8 = 4;

const EMPTY_VERSION: u32 = 1;

/// How the server example of release 0.1.0 recorded terrain of version 1, ahead of a decimal seed.
const TERRAIN_IN_WORDS: &[u8] = b"terrain 1, seed ";

/// A world before any edit: all that is needed to make its generator again. It is cheap to clone.
///
/// A save holds only edited chunks, so it records its base as [bytes](Self::encode), with any file
/// whole and with a version. A version gives the same blocks in every release.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Base {
    /// Nothing but air.
    Empty,
    /// An endless landscape.
    Terrain {
        /// Which one.
        seed: u64,
    },
    /// A MagicaVoxel scene.
    #[cfg(feature = "vox")]
    Vox(VoxFile),
    /// A landscape from a heightmap.
    Heightmap(HeightmapFile),
    /// A Minecraft world, read in place. A save of it is [`Imported`](Self::Imported).
    #[cfg(feature = "minecraft")]
    Minecraft(MinecraftWorld),
    /// Nothing but air, under a save that holds every chunk of a Minecraft world.
    Imported(Arrival),
}

impl Base {
    /// Makes the generator and registers its blocks. The number is that of a heightmap's outliers.
    pub(crate) fn source(&self, blocks: &mut BlockRegistry) -> Result<(Source, usize), OpenError> {
        let source = match self {
            #[cfg(feature = "minecraft")]
            Self::Minecraft(world) => {
                Source::Minecraft(voxweir_anvil::Scenery::new(world.anvil().clone()))
            }
            Self::Empty | Self::Imported(_) => Source::Model(ModelGenerator::new(Model::default())),
            Self::Terrain { seed } => Source::Terrain(Box::new(Terrain::new(*seed, blocks)?)),
            #[cfg(feature = "vox")]
            Self::Vox(file) => Source::Model(file.generator(blocks)?),
            Self::Heightmap(file) => {
                let (heightmap, outlier_count) = file.generator(blocks)?;
                return Ok((Source::Heightmap(Box::new(heightmap)), outlier_count));
            }
        };
        Ok((source, 0))
    }

    /// Where a visit to a Minecraft world starts, in place or imported. Any other world has none.
    pub fn arrival(&self) -> Option<Arrival> {
        match self {
            #[cfg(feature = "minecraft")]
            Self::Minecraft(world) => Some(world.arrival),
            Self::Imported(arrival) => Some(*arrival),
            _ => None,
        }
    }

    /// Makes a save of this world with no edits, and opens it for writing. That reads all of a Minecraft world.
    ///
    /// # Errors
    /// As [`Save::create`](voxweir_save::Save::create), which never overwrites a file.
    #[cfg(feature = "save")]
    pub fn create_save(
        &self,
        path: impl AsRef<std::path::Path>,
        blocks: &BlockRegistry,
    ) -> Result<voxweir_save::Save, voxweir_save::SaveError> {
        #[cfg(feature = "minecraft")]
        if let Self::Minecraft(world) = self {
            return world.import(path, blocks.clone(), |_, _| Ok(()));
        }
        voxweir_save::Save::create(path, &self.encode(), blocks)
    }

    /// The bytes in which a save records it.
    pub fn encode(&self) -> Vec<u8> {
        let record = |kind: u8, version: u32, rest: &[u8]| {
            [&[kind][..], &version.to_le_bytes(), rest].concat()
        };
        match self {
            Self::Empty => record(EMPTY, EMPTY_VERSION, &[]),
            Self::Terrain { seed } => record(TERRAIN, Terrain::VERSION, &seed.to_le_bytes()),
            #[cfg(feature = "vox")]
            Self::Vox(file) => record(VOX, file.rules().number(), &file.bytes),
            Self::Heightmap(file) => record(HEIGHTMAP, heightmap::VERSION, &file.encode()),
            #[cfg(feature = "minecraft")]
            Self::Minecraft(world) => Self::Imported(world.arrival).encode(),
            Self::Imported(arrival) => record(IMPORTED, arrival::VERSION, &arrival.encode()),
        }
    }

    /// Reads those bytes, as this release or any earlier one wrote them.
    ///
    /// # Errors
    /// If their kind or version is unknown, or they are a `.vox` scene and that feature is off.
    pub fn decode(bytes: Vec<u8>) -> Result<Self, OpenError> {
        if let Some(seed) = bytes.strip_prefix(TERRAIN_IN_WORDS) {
            let seed = str::from_utf8(seed).ok().and_then(|it| it.parse().ok());
            return Self::terrain(1, seed);
        }
        let mut fields = Fields::new(bytes);
        let [kind] = fields.take()?;
        // Saves of format 1 leave the version out for these two kinds.
        let version = match (kind, fields.rest()) {
            (EMPTY, []) | (VOX, [b'V', b'O', b'X', b' ', ..]) => 1,
            _ => u32::from_le_bytes(fields.take()?),
        };
        match kind {
            EMPTY if version != EMPTY_VERSION => {
                Err(unknown_version("empty world", version, EMPTY_VERSION))
            }
            EMPTY if fields.rest().is_empty() => Ok(Self::Empty),
            TERRAIN => Self::terrain(
                version,
                fields.rest().try_into().ok().map(u64::from_le_bytes),
            ),
            #[cfg(feature = "vox")]
            VOX => VoxFile::decode(version, fields).map(Self::Vox),
            #[allow(unreachable_patterns, reason = "the feature may be on")]
            VOX => Err(OpenError::FeatureOff("vox")),
            HEIGHTMAP => HeightmapFile::decode(version, fields).map(Self::Heightmap),
            IMPORTED => Arrival::decode(version, fields).map(Self::Imported),
            _ => Err(OpenError::UnknownBase),
        }
    }

    fn terrain(version: u32, seed: Option<u64>) -> Result<Self, OpenError> {
        if version != Terrain::VERSION {
            return Err(unknown_version("terrain", version, Terrain::VERSION));
        }
        let seed = seed.ok_or(OpenError::UnknownBase)?;
        Ok(Self::Terrain { seed })
    }
}
