//! A heightmap's file and settings, and how a save records them.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use voxweir_terrain::{
    HeightEncoding, HeightField, Heightmap, HeightmapError, HeightmapOptions, NoData, ReadOptions,
};
use voxweir_voxel::BlockRegistry;

use super::record::{Fields, UNKNOWN, unknown_version};
use crate::cli::HeightmapArguments;
use crate::output::{self, has_extension};

const MAX_FILE_BYTES: u64 = 256 << 20;

/// The version of the record. It stands for a reader and a generator, so a change to either takes
/// a new one, and the old ones must go on giving what they gave.
pub(super) const VERSION: u32 = 2;
const _: () = assert!(ReadOptions::VERSION == 2 && Heightmap::VERSION == 1);

/// The numbers are those in a save.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    Png = 0,
    Tiff = 1,
    Hgt = 2,
}

impl Format {
    pub(super) fn of(path: &Path) -> Option<Self> {
        let extensions = [
            ("png", Self::Png),
            ("tif", Self::Tiff),
            ("tiff", Self::Tiff),
            ("hgt", Self::Hgt),
        ];
        let mut known = extensions.into_iter();
        known.find_map(|(extension, format)| has_extension(path, extension).then_some(format))
    }
}

/// Refuses a heightmap's options for any other world, which would ignore them.
pub(super) fn check_arguments(world: &Path, arguments: &HeightmapArguments) -> Result<()> {
    ensure!(
        Format::of(world).is_some() || !arguments.are_given(),
        "--height, --scale, --terrain-rgb and --no-data are for a heightmap, and `{}` is not one; leave them out",
        world.display()
    );
    Ok(())
}

#[derive(Clone, Debug)]
pub(crate) struct HeightmapFile {
    options: HeightmapOptions,
    reading: ReadOptions,
    format: Format,
    file: Arc<Vec<u8>>,
    /// A save's voids were settled when it was made, and are no longer news.
    is_from_save: bool,
}

impl HeightmapFile {
    pub(super) fn read(
        path: &Path,
        format: Format,
        arguments: &HeightmapArguments,
    ) -> Result<Self> {
        let check = |bytes: u64| {
            ensure!(
                bytes <= MAX_FILE_BYTES,
                "it is over the limit of {} MiB; crop it or scale it down",
                MAX_FILE_BYTES >> 20
            );
            Ok(())
        };
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        check(file.metadata()?.len())?;
        // A pipe has no length until it has been read.
        check(file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
        Ok(Self {
            options: arguments.options(),
            reading: arguments.reading(),
            format,
            file: Arc::new(bytes),
            is_from_save: false,
        })
    }

    pub(super) fn generator(&self, blocks: &mut BlockRegistry) -> Result<Heightmap> {
        let read = match self.format {
            Format::Png => HeightField::read_png,
            Format::Tiff => HeightField::read_tiff,
            Format::Hgt => HeightField::read_hgt,
        };
        let field = read(&self.file, self.reading).map_err(with_way_out)?;
        let outliers = field.outlier_count();
        let heightmap = Heightmap::new(field, self.options, blocks).map_err(with_way_out)?;
        if outliers > 0 && !self.is_from_save {
            let pixels = if outliers == 1 { "pixel" } else { "pixels" };
            output::log(format_args!(
                "warning: left out {outliers} {pixels} so far from the rest as to flatten it; `--no-data none` keeps every pixel"
            ));
        }
        Ok(heightmap)
    }

    /// What follows the kind and the version.
    pub(super) fn encode(&self) -> Vec<u8> {
        let (choice, value) = match self.reading.no_data {
            NoData::Auto => (0, 0.0),
            NoData::None => (1, 0.0),
            NoData::Value(value) => (2, value),
            other => unreachable!("the command line cannot choose {other:?}"),
        };
        let is_terrain_rgb = self.reading.encoding == HeightEncoding::TerrainRgb;
        [
            &self.options.height.to_le_bytes()[..],
            &self.options.scale.to_le_bytes(),
            &[is_terrain_rgb.into(), self.format as u8, choice],
            &f64::to_le_bytes(value),
            &self.file,
        ]
        .concat()
    }

    /// Reads what follows the kind and the version.
    pub(super) fn decode(version: u32, mut fields: Fields) -> Result<Self> {
        ensure!(
            (1..=VERSION).contains(&version),
            unknown_version("heightmap", version, VERSION)
        );
        let (mut options, mut reading) = (HeightmapOptions::default(), ReadOptions::default());
        options.height = u16::from_le_bytes(fields.take()?);
        options.scale = u32::from_le_bytes(fields.take()?);
        reading.encoding = one_of(
            fields.take()?,
            &[HeightEncoding::Grey, HeightEncoding::TerrainRgb],
        )?;
        let format;
        (format, reading.no_data) = if version == 1 {
            (Format::Png, NoData::None)
        } else {
            let format = one_of(fields.take()?, &[Format::Png, Format::Tiff, Format::Hgt])?;
            let (choice, value) = (fields.take()?, f64::from_le_bytes(fields.take()?));
            let choices = [NoData::Auto, NoData::None, NoData::Value(value)];
            (format, one_of(choice, &choices)?)
        };
        Ok(Self {
            options,
            reading,
            format,
            file: Arc::new(fields.into_rest()),
            is_from_save: true,
        })
    }
}

fn one_of<T: Copy>([number]: [u8; 1], choices: &[T]) -> Result<T> {
    choices.get(usize::from(number)).copied().context(UNKNOWN)
}

fn with_way_out(error: HeightmapError) -> anyhow::Error {
    match error {
        HeightmapError::Colour => anyhow!(
            "it is a colour image; give --terrain-rgb if it is Terrain-RGB, or else convert it to grey"
        ),
        HeightmapError::Scale { .. } => anyhow!("{error}; lower --scale"),
        HeightmapError::AllVoid => {
            anyhow!("{error}; `--no-data none` keeps all that have a number")
        }
        HeightmapError::SeparateMask => {
            anyhow!("{error}; give --no-data with the value that they have, or `none`")
        }
        _ => error.into(),
    }
}
