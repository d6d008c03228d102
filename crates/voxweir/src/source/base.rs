//! A world before any edit, and how a save records it. `docs/save-format.md` specifies the bytes.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use voxweir_save::{Save, SaveError};
use voxweir_terrain::Terrain;
use voxweir_vox::Rules;
use voxweir_vox::limits::{MAX_FILE_BYTES, check_file_size};
use voxweir_voxel::{BlockRegistry, Model, ModelGenerator};

use super::Source;
use super::heightmap::{self, Format, HeightmapFile};
use super::record::{Fields, UNKNOWN, unknown_version};
use crate::cli::HeightmapArguments;
use crate::output::has_extension;

const EMPTY: u8 = 0;
const TERRAIN: u8 = 1;
const VOX: u8 = 2;
const HEIGHTMAP: u8 = 3;

const EMPTY_VERSION: u32 = 1;

/// All that is needed to make a world's [`Source`] again. It is cheap to clone.
#[derive(Clone, Debug)]
pub(crate) enum BaseWorld {
    Empty,
    Terrain { seed: u64 },
    Vox { rules: Rules, file: Arc<Vec<u8>> },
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
            Ok(Self::Vox {
                rules: Rules::LATEST,
                file: Arc::new(file),
            })
        } else if let Some(format) = Format::of(world) {
            let file = HeightmapFile::read(world, format, heightmap);
            Ok(Self::Heightmap(
                file.with_context(|| format!("cannot read {name}"))?,
            ))
        } else {
            bail!(
                "`{name}` is not a world: give `terrain`, `empty` or a file that ends in .vox, .png, .tif, .hgt or .voxweir"
            );
        }
    }

    /// Makes the generator, and adds its blocks to those of a save or to a new registry.
    pub(super) fn source(&self, blocks: &mut BlockRegistry) -> Result<Source> {
        Ok(match self {
            Self::Empty => Source::Model(ModelGenerator::new(Model::default())),
            Self::Terrain { seed } => Source::Terrain(Box::new(Terrain::new(*seed, blocks)?)),
            Self::Vox { rules, file } => Source::Model(ModelGenerator::new(
                voxweir_vox::read_with(*rules, file, blocks)?,
            )),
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
        let record = |kind: u8, version: u32, rest: &[u8]| {
            [&[kind][..], &version.to_le_bytes(), rest].concat()
        };
        match self {
            Self::Empty => record(EMPTY, EMPTY_VERSION, &[]),
            Self::Terrain { seed } => record(TERRAIN, Terrain::VERSION, &seed.to_le_bytes()),
            Self::Vox { rules, file } => record(VOX, rules.number(), file),
            Self::Heightmap(file) => record(HEIGHTMAP, heightmap::VERSION, &file.encode()),
        }
    }

    pub(super) fn decode(bytes: Vec<u8>) -> Result<Self> {
        let mut fields = Fields::new(bytes);
        let [kind] = fields.take()?;
        // Saves of format 1 leave the version out for these two kinds.
        let version = match (kind, fields.rest()) {
            (EMPTY, []) | (VOX, [b'V', b'O', b'X', b' ', ..]) => 1,
            _ => u32::from_le_bytes(fields.take()?),
        };
        Ok(match kind {
            EMPTY => {
                ensure!(
                    version == EMPTY_VERSION,
                    unknown_version("empty world", version, EMPTY_VERSION)
                );
                ensure!(fields.rest().is_empty(), UNKNOWN);
                Self::Empty
            }
            TERRAIN => {
                ensure!(
                    version == Terrain::VERSION,
                    unknown_version("terrain", version, Terrain::VERSION)
                );
                let seed = fields.rest().try_into().ok().context(UNKNOWN)?;
                Self::Terrain {
                    seed: u64::from_le_bytes(seed),
                }
            }
            VOX => Self::Vox {
                rules: Rules::from_number(version).with_context(|| {
                    unknown_version(".vox scene", version, Rules::LATEST.number())
                })?,
                file: Arc::new(fields.into_rest()),
            },
            HEIGHTMAP => Self::Heightmap(HeightmapFile::decode(version, fields)?),
            _ => bail!(UNKNOWN),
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

    const TERRAIN_RECORD: &[u8] = b"\x01\x01\0\0\0\x05\x02\0\0\0\0\0\0";
    /// A TIFF with --height 300, --scale 32, --terrain-rgb and --no-data -2.
    const TIFF_RECORD: &[u8] = b"\x03\x02\0\0\0\x2c\x01\x20\0\0\0\x01\x01\x02\0\0\0\0\0\0\0\xc0II";

    fn rewritten(record: &[u8]) -> Result<Vec<u8>> {
        BaseWorld::decode(record.to_vec()).map(|base| base.encode())
    }

    #[test]
    fn the_bytes_are_as_specified() {
        let file = Arc::new(b"VOX ".to_vec());
        let rules = Rules::LATEST;
        for (base, record) in [
            (BaseWorld::Empty, &b"\0\x01\0\0\0"[..]),
            (BaseWorld::Terrain { seed: 0x0205 }, TERRAIN_RECORD),
            (BaseWorld::Vox { rules, file }, b"\x02\x02\0\0\0VOX "),
        ] {
            assert_eq!(base.encode(), record);
            assert_eq!(rewritten(record).unwrap(), record);
        }
        assert_eq!(rewritten(TIFF_RECORD).unwrap(), TIFF_RECORD);
    }

    #[test]
    fn a_record_of_format_1_keeps_its_meaning_when_it_is_written_again() {
        for (old, new) in [
            (&b"\0"[..], &b"\0\x01\0\0\0"[..]),
            (b"\x02VOX ", b"\x02\x01\0\0\0VOX "),
            (
                b"\x03\x01\0\0\0\x2c\x01\x20\0\0\0\x01PNG",
                b"\x03\x02\0\0\0\x2c\x01\x20\0\0\0\x01\0\x01\0\0\0\0\0\0\0\0PNG",
            ),
        ] {
            assert_eq!(rewritten(old).unwrap(), new);
        }
    }

    /// Release 0.1.0 made these, so their blocks are numbered as it numbered them.
    #[test]
    fn a_released_base_registers_the_same_blocks_in_the_same_order() {
        let folder = tempfile::tempdir().unwrap();
        for kind in ["empty", "terrain", "vox", "grey", "terrain-rgb"] {
            let name = format!("{kind}.voxweir");
            let released = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/released");
            std::fs::copy(released.join(&name), folder.path().join(&name)).unwrap();
            let save = Save::open_read_only(folder.path().join(&name)).unwrap();
            let base = BaseWorld::decode(save.base_world().unwrap()).unwrap();
            let mut blocks = BlockRegistry::new();
            base.source(&mut blocks).unwrap();
            let (_edited, registered) = save.blocks().as_slice().split_last().unwrap();
            assert_eq!(blocks.as_slice(), registered, "{kind}");
        }
    }

    #[test]
    fn an_unknown_kind_version_setting_or_length_is_refused() {
        let refusal = |record: &[u8]| rewritten(record).unwrap_err().to_string();
        for kind in 0..4 {
            assert!(refusal(&[kind, 3, 0, 0, 0]).contains("is of version 3,"));
        }
        assert_eq!(refusal(&[200, 1, 0, 0, 0]), UNKNOWN);
        for setting in 11..14 {
            let mut record = TIFF_RECORD.to_vec();
            record[setting] = 3;
            assert_eq!(refusal(&record), UNKNOWN);
        }
        for (record, fields) in [(TERRAIN_RECORD, 13), (TIFF_RECORD, 22)] {
            (0..fields).for_each(|length| assert_eq!(refusal(&record[..length]), UNKNOWN));
        }
    }
}
