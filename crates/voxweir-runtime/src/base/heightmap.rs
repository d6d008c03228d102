//! A heightmap's file and settings, and how a save records them.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use voxweir_terrain::{
    HeightEncoding, HeightField, Heightmap, HeightmapError, HeightmapOptions, NoData, ReadOptions,
};
use voxweir_voxel::BlockRegistry;

use super::record::{Fields, unknown_version};
use crate::kind::has_extension;
use crate::sync::Arc;
use crate::{OpenError, OpenOptions};

type Reader = fn(&[u8], ReadOptions) -> Result<HeightField, HeightmapError>;

const MAX_FILE_BYTES: u64 = 256 << 20;

/// The version of the record. It stands for a reader and a generator, so a change to either takes
/// a new one, and the old ones must go on giving what they gave.
pub(super) const VERSION: u32 = 2;
const _: () = assert!(ReadOptions::VERSION == 2 && Heightmap::VERSION == 1);

/// The numbers are those in a save.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Png = 0,
    Tiff = 1,
    Hgt = 2,
}

impl Format {
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let extensions = [
            ("png", Self::Png),
            ("tif", Self::Tiff),
            ("tiff", Self::Tiff),
            ("hgt", Self::Hgt),
        ];
        let mut known = extensions.into_iter();
        known.find_map(|(extension, format)| has_extension(path, extension).then_some(format))
    }

    fn reader(self) -> Result<Reader, OpenError> {
        match self {
            #[cfg(feature = "png")]
            Self::Png => Ok(HeightField::read_png),
            #[cfg(feature = "tiff")]
            Self::Tiff => Ok(HeightField::read_tiff),
            #[cfg(feature = "hgt")]
            Self::Hgt => Ok(HeightField::read_hgt),
            #[allow(unreachable_patterns, reason = "the features may be on")]
            _ => Err(OpenError::FeatureOff(["png", "tiff", "hgt"][self as usize])),
        }
    }
}

/// The bytes of a heightmap's file, with the options that turn them into blocks.
#[derive(Clone)]
pub struct HeightmapFile {
    options: HeightmapOptions,
    reading: ReadOptions,
    format: Format,
    file: Arc<Vec<u8>>,
}

impl HeightmapFile {
    /// Reads a file into memory. Its name gives its format, and it is checked when its world is opened.
    ///
    /// # Errors
    /// If the name is not a heightmap's, or the file cannot be read or is over 256 MiB.
    pub fn read(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self, OpenError> {
        let format = Format::of(path.as_ref()).ok_or(OpenError::UnknownName)?;
        let check = |bytes: u64| match bytes {
            ..=MAX_FILE_BYTES => Ok(()),
            _ => Err(OpenError::FileTooLarge(MAX_FILE_BYTES)),
        };
        let (file, mut bytes) = (File::open(path)?, Vec::new());
        check(file.metadata()?.len())?;
        // A pipe has no length until it has been read.
        check(file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
        Ok(Self {
            options: options.heightmap,
            reading: options.reading,
            format,
            file: Arc::new(bytes),
        })
    }

    /// With the number of pixels that were left out as outliers.
    pub(super) fn generator(
        &self,
        blocks: &mut BlockRegistry,
    ) -> Result<(Heightmap, usize), OpenError> {
        let field = self.format.reader()?(&self.file, self.reading)?;
        let outlier_count = field.outlier_count();
        Ok((Heightmap::new(field, self.options, blocks)?, outlier_count))
    }

    /// What follows the kind and the version.
    pub(super) fn encode(&self) -> Vec<u8> {
        let (choice, value) = match self.reading.no_data {
            NoData::Auto => (0, 0.0),
            NoData::None => (1, 0.0),
            NoData::Value(value) => (2, value),
            other => unreachable!("{other:?} needs a new version of the record"),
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
    pub(super) fn decode(version: u32, mut fields: Fields) -> Result<Self, OpenError> {
        if !(1..=VERSION).contains(&version) {
            return Err(unknown_version("heightmap", version, VERSION));
        }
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
        })
    }
}

impl fmt::Debug for HeightmapFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (out.debug_struct("HeightmapFile"))
            .field("options", &self.options)
            .field("reading", &self.reading)
            .field("format", &self.format)
            .finish_non_exhaustive()
    }
}

fn one_of<T: Copy>([number]: [u8; 1], choices: &[T]) -> Result<T, OpenError> {
    let choice = choices.get(usize::from(number));
    choice.copied().ok_or(OpenError::UnknownBase)
}
