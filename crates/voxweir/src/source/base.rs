//! A world before any edit, and how a save records it. `docs/save-format.md` specifies the bytes.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use voxweir_save::{Save, SaveError};
use voxweir_terrain::Terrain;
use voxweir_vox::limits::{MAX_FILE_BYTES, check_file_size};
use voxweir_voxel::{BlockRegistry, Model, ModelGenerator};

use super::Source;
use super::heightmap::HeightmapFile;
use crate::cli::HeightmapArguments;
use crate::output::has_extension;

const EMPTY: u8 = 0;
const TERRAIN: u8 = 1;
const VOX: u8 = 2;
const HEIGHTMAP: u8 = 3;

/// All that is needed to make a world's [`Source`] again. It is cheap to clone.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum BaseWorld {
    Empty,
    Terrain {
        seed: u64,
    },
    /// The file itself.
    Vox(Arc<Vec<u8>>),
    Heightmap(HeightmapFile),
}

impl BaseWorld {
    pub(super) fn named(world: &Path, seed: u64, heightmap: &HeightmapArguments) -> Result<Self> {
        let name = world.display();
        if world.as_os_str().eq_ignore_ascii_case("terrain") {
            Ok(Self::Terrain { seed })
        } else if world.as_os_str().eq_ignore_ascii_case("empty") {
            Ok(Self::Empty)
        } else if has_extension(world, "vox") {
            let file = read_vox_file(world).with_context(|| format!("cannot read {name}"))?;
            Ok(Self::Vox(Arc::new(file)))
        } else if has_extension(world, "png") {
            let file = HeightmapFile::read(world, heightmap);
            Ok(Self::Heightmap(
                file.with_context(|| format!("cannot read {name}"))?,
            ))
        } else {
            bail!(
                "`{name}` is not a world: give `terrain`, `empty` or a file that ends in .vox, .png or .voxweir"
            );
        }
    }

    /// Makes the generator, and adds its blocks to those of a save or to a new registry.
    pub(super) fn source(&self, blocks: &mut BlockRegistry) -> Result<Source> {
        Ok(match self {
            Self::Empty => Source::Model(ModelGenerator::new(Model::default())),
            Self::Terrain { seed } => Source::Terrain(Box::new(Terrain::new(*seed, blocks)?)),
            Self::Vox(file) => Source::Model(ModelGenerator::new(voxweir_vox::read(file, blocks)?)),
            Self::Heightmap(file) => Source::Heightmap(Box::new(file.generator(blocks)?)),
        })
    }

    /// Makes a save of this world with no edits, and opens it for writing. It never overwrites.
    pub(crate) fn create_save(
        &self,
        path: &Path,
        blocks: &BlockRegistry,
    ) -> Result<Save, SaveError> {
        Save::create(path, &self.encode(), blocks)
    }

    fn encode(&self) -> Vec<u8> {
        match self {
            Self::Empty => vec![EMPTY],
            Self::Terrain { seed } => [
                &[TERRAIN][..],
                &Terrain::VERSION.to_le_bytes(),
                &seed.to_le_bytes(),
            ]
            .concat(),
            Self::Vox(file) => [&[VOX][..], file].concat(),
            Self::Heightmap(file) => file.encode(HEIGHTMAP),
        }
    }

    pub(super) fn decode(mut bytes: Vec<u8>) -> Result<Self> {
        let unknown =
            "its base world is of a kind that this version does not know; use a newer Voxweir";
        Ok(match bytes[..] {
            [EMPTY] => Self::Empty,
            [TERRAIN, ref settings @ ..] => {
                let (&version, seed) = settings.split_first_chunk().context(unknown)?;
                let version = u32::from_le_bytes(version);
                ensure!(
                    version == Terrain::VERSION,
                    "its terrain is of version {version}, and this program makes version {}; use the Voxweir that made it",
                    Terrain::VERSION
                );
                Self::Terrain {
                    seed: u64::from_le_bytes(seed.try_into().ok().context(unknown)?),
                }
            }
            [VOX, ..] => {
                bytes.remove(0);
                Self::Vox(Arc::new(bytes))
            }
            [HEIGHTMAP, ref rest @ ..] => {
                Self::Heightmap(HeightmapFile::decode(rest)?.context(unknown)?)
            }
            _ => bail!(unknown),
        })
    }
}

pub(crate) fn read_vox_file(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    check_file_size(file.metadata()?.len())?;
    // A pipe or a device has no length to check.
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bytes_are_as_specified() {
        for (base, bytes) in [
            (BaseWorld::Empty, vec![0]),
            (
                BaseWorld::Terrain { seed: 0x0205 },
                vec![1, 1, 0, 0, 0, 5, 2, 0, 0, 0, 0, 0, 0],
            ),
            (
                BaseWorld::Vox(Arc::new(b"VOX ".to_vec())),
                b"\x02VOX ".to_vec(),
            ),
        ] {
            assert_eq!(base.encode(), bytes);
            assert_eq!(BaseWorld::decode(bytes).unwrap(), base);
        }
    }

    #[test]
    fn an_unknown_kind_or_length_is_refused() {
        let terrain = BaseWorld::Terrain { seed: 1 }.encode();
        for length in 0..terrain.len() {
            assert!(BaseWorld::decode(terrain[..length].to_vec()).is_err());
        }
        assert!(BaseWorld::decode(vec![200]).is_err());
    }
}
