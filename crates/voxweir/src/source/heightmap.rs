//! A heightmap's file and settings, and how a save records them.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use voxweir_terrain::{HeightEncoding, HeightField, Heightmap, HeightmapError, HeightmapOptions};
use voxweir_voxel::BlockRegistry;

use crate::cli::HeightmapArguments;

const MAX_FILE_BYTES: u64 = 256 << 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct HeightmapFile {
    options: HeightmapOptions,
    encoding: HeightEncoding,
    png: Arc<Vec<u8>>,
}

impl HeightmapFile {
    pub(super) fn read(path: &Path, arguments: &HeightmapArguments) -> Result<Self> {
        let check = |bytes: u64| {
            ensure!(
                bytes <= MAX_FILE_BYTES,
                "it is over the limit of {} MiB; crop it or scale it down",
                MAX_FILE_BYTES >> 20
            );
            Ok(())
        };
        let (file, mut png) = (File::open(path)?, Vec::new());
        check(file.metadata()?.len())?;
        // A pipe has no length until it has been read.
        check(file.take(MAX_FILE_BYTES + 1).read_to_end(&mut png)? as u64)?;
        Ok(Self {
            options: arguments.options(),
            encoding: arguments.encoding(),
            png: Arc::new(png),
        })
    }

    pub(super) fn generator(&self, blocks: &mut BlockRegistry) -> Result<Heightmap> {
        let field = HeightField::from_png(&self.png, self.encoding);
        let heightmap = field.and_then(|field| Heightmap::new(field, self.options, blocks));
        heightmap.map_err(|error| match error {
            HeightmapError::Colour => anyhow!(
                "it is a colour image; give --terrain-rgb if it is Terrain-RGB, or else convert it to grey"
            ),
            HeightmapError::Scale { .. } => anyhow!("{error}; lower --scale"),
            _ => error.into(),
        })
    }

    pub(super) fn encode(&self, kind: u8) -> Vec<u8> {
        [
            &[kind][..],
            &Heightmap::VERSION.to_le_bytes(),
            &self.options.height.to_le_bytes(),
            &self.options.scale.to_le_bytes(),
            &[u8::from(self.encoding == HeightEncoding::TerrainRgb)],
            &self.png,
        ]
        .concat()
    }

    /// Reads what follows the kind. `None` if that is not of any known shape.
    pub(super) fn decode(bytes: &[u8]) -> Result<Option<Self>> {
        let Some((&version, rest)) = bytes.split_first_chunk() else {
            return Ok(None);
        };
        let version = u32::from_le_bytes(version);
        ensure!(
            version == Heightmap::VERSION,
            "its heightmap is of version {version}, and this program makes version {}; use the Voxweir that made it",
            Heightmap::VERSION
        );
        Ok(Self::decode_settings(rest))
    }

    fn decode_settings(bytes: &[u8]) -> Option<Self> {
        let (&height, rest) = bytes.split_first_chunk()?;
        let (&scale, rest) = rest.split_first_chunk()?;
        let (encoding, png) = match rest.split_first()? {
            (0, png) => (HeightEncoding::Grey, png),
            (1, png) => (HeightEncoding::TerrainRgb, png),
            _ => return None,
        };
        let mut options = HeightmapOptions::default();
        options.height = u16::from_le_bytes(height);
        options.scale = u32::from_le_bytes(scale);
        Some(Self {
            options,
            encoding,
            png: Arc::new(png.to_vec()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::BaseWorld;

    const RECORD: &[u8] = b"\x03\x01\0\0\0\x2c\x01\x20\0\0\0\x01PNG";

    #[test]
    fn the_bytes_are_as_specified() {
        let mut options = HeightmapOptions::default();
        (options.height, options.scale) = (300, 32);
        let file = HeightmapFile {
            options,
            encoding: HeightEncoding::TerrainRgb,
            png: Arc::new(b"PNG".to_vec()),
        };
        assert_eq!(file.encode(3), RECORD);
        let decoded = BaseWorld::decode(RECORD.to_vec()).unwrap();
        assert_eq!(decoded, BaseWorld::Heightmap(file));
    }

    #[test]
    fn another_version_an_unknown_encoding_and_a_short_record_are_refused() {
        let with = |index: usize, byte: u8| {
            let mut record = RECORD.to_vec();
            record[index] = byte;
            BaseWorld::decode(record).unwrap_err().to_string()
        };
        assert!(with(1, 2).starts_with("its heightmap is of version 2"));
        assert!(with(11, 2).ends_with("use a newer Voxweir"));
        for length in 0..12 {
            assert!(BaseWorld::decode(RECORD[..length].to_vec()).is_err());
        }
    }
}
