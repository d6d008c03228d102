//! SRTM tiles, which have no header.

use super::field::pixel_count;
use super::raster::Raster;
use super::voids::Voids;
use super::{HeightField, HeightmapError, ReadOptions};

const NO_DATA: i16 = i16::MIN;

/// Nearer the poles than 50°, some one-second tiles have half the columns.
const NARROW_TILE: [usize; 2] = [1801, 3601];

impl HeightField {
    /// Reads an SRTM `.hgt` tile: a square of big-endian 16-bit heights, or 1,801 columns by 3,601
    /// rows of them. Its declared no-data value is −32,768.
    ///
    /// # Errors
    /// If no tile has the file's length, if it is past the limits, or if every pixel is a void.
    pub fn read_hgt(file: &[u8], options: ReadOptions) -> Result<Self, HeightmapError> {
        let size = [[(file.len() / 2).isqrt(); 2], NARROW_TILE]
            .into_iter()
            .find(|[columns, rows]| 2 * columns * rows == file.len() && !file.is_empty())
            .ok_or(HeightmapError::NotHgt(file.len()))?
            .map(|side| side as u32);
        pixel_count(size)?;
        let heights = file.as_chunks().0.iter().copied().map(i16::from_be_bytes);
        let raster = Raster {
            size,
            samples: heights.collect(),
            voids: Voids::default(),
            declared: Some(NO_DATA.into()),
        };
        raster.into_field(options.no_data)
    }
}
