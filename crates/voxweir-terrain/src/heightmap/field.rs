//! The grid of values.

use std::fmt;

use super::HeightmapError;

/// A rectangle of elevations in any unit, a row after another, at three bytes each.
#[derive(Clone, PartialEq, Eq)]
pub struct HeightField {
    size: [u32; 2],
    /// Big-endian.
    values: Vec<[u8; 3]>,
}

impl HeightField {
    /// The most pixels along a side.
    pub const MAX_SIDE: u32 = 1 << 16;

    /// The most pixels in all: a square of 8,193, since many tools make sides of 2ⁿ + 1.
    pub const MAX_PIXELS: u64 = 8193 * 8193;

    /// A field of `size[0]` columns and `size[1]` rows of grey levels.
    ///
    /// # Errors
    /// If the size is zero or past the limits, or is not that of `levels`.
    pub fn from_grey(size: [u32; 2], levels: &[u16]) -> Result<Self, HeightmapError> {
        Self::from_terrain_rgb(size, levels.iter().copied().map(widen).collect())
    }

    /// A field whose values are R × 65,536 + G × 256 + B.
    ///
    /// # Errors
    /// If the size is zero or past the limits, or is not that of `pixels`.
    pub fn from_terrain_rgb(size: [u32; 2], pixels: Vec<[u8; 3]>) -> Result<Self, HeightmapError> {
        if pixel_count(size)? != pixels.len() || pixels.is_empty() {
            let values = pixels.len();
            return Err(HeightmapError::WrongLength { size, values });
        }
        Ok(Self {
            size,
            values: pixels,
        })
    }

    /// The number of columns and of rows.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The value at a pixel's index.
    #[inline]
    pub(super) fn value(&self, index: usize) -> u32 {
        let [high, middle, low] = self.values[index];
        u32::from_be_bytes([0, high, middle, low])
    }

    /// The least and the greatest value.
    pub(super) fn limits(&self) -> [u32; 2] {
        let values = (0..self.values.len()).map(|index| self.value(index));
        values.fold([u32::MAX, 0], |[least, greatest], value| {
            [least.min(value), greatest.max(value)]
        })
    }
}

/// A grey level as a field keeps it.
pub(super) fn widen(level: u16) -> [u8; 3] {
    let [high, low] = level.to_be_bytes();
    [0, high, low]
}

/// The number of pixels in a size that is within the limits.
pub(super) fn pixel_count(size: [u32; 2]) -> Result<usize, HeightmapError> {
    let pixels = u64::from(size[0]) * u64::from(size[1]);
    if size[0].max(size[1]) > HeightField::MAX_SIDE || pixels > HeightField::MAX_PIXELS {
        return Err(HeightmapError::TooLarge(size));
    }
    Ok(pixels as usize)
}

impl fmt::Debug for HeightField {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("HeightField")
            .field("size", &self.size)
            .finish_non_exhaustive()
    }
}
