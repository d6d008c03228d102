//! The grid of values.

use std::fmt;

use super::raster::Raster;
use super::voids::Voids;
use super::{HeightmapError, NoData};

/// A rectangle of elevations in any unit, a row after another, at three bytes each. A pixel may be
/// a void, which has no elevation.
#[derive(Clone, PartialEq, Eq)]
pub struct HeightField {
    pub(super) size: [u32; 2],
    /// Big-endian. A void's is the least of the others, and there is always another.
    pub(super) values: Vec<[u8; 3]>,
    pub(super) voids: Voids,
    pub(super) outlier_count: usize,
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
        check_length(size, pixels.len())?;
        Ok(Self {
            size,
            values: pixels,
            voids: Voids::default(),
            outlier_count: 0,
        })
    }

    /// A field of any numbers. NaN and the infinities are voids, and `no_data` chooses the others.
    /// Fractions, and whole numbers that span more than 2^24, are rounded to at least 2^23 levels.
    ///
    /// # Errors
    /// If the size is zero or past the limits, or is not that of `elevations`, or if all of those
    /// are voids.
    pub fn from_elevations(
        size: [u32; 2],
        elevations: Vec<f64>,
        no_data: NoData,
    ) -> Result<Self, HeightmapError> {
        let raster = Raster {
            size,
            samples: elevations,
            voids: Voids::default(),
            declared: None,
        };
        raster.into_field(no_data)
    }

    /// How many pixels are voids.
    pub fn void_count(&self) -> usize {
        self.voids.count()
    }

    /// How many of the voids were not marked as such, but were [outliers](NoData::Auto). That is a
    /// guess, so tell the user of it.
    pub fn outlier_count(&self) -> usize {
        self.outlier_count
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

    /// The first column and row that have any ground, and the last.
    pub(super) fn ground_corners(&self) -> [[u32; 2]; 2] {
        let [width, height] = self.size;
        let [mut first, mut last] = [[u32::MAX; 2], [0; 2]];
        for row in 0..height {
            let is_ground = |column: &u32| !self.voids.contains((row * width + column) as usize);
            let ends = [(0..width).find(is_ground), (0..width).rfind(is_ground)];
            if let [Some(left), Some(right)] = ends {
                first = [first[0].min(left), first[1].min(row)];
                last = [last[0].max(right), row];
            }
        }
        [first, last]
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
fn widen(level: u16) -> [u8; 3] {
    let [high, low] = level.to_be_bytes();
    [0, high, low]
}

/// Checks that there is a value for each pixel of a size that is within the limits.
pub(super) fn check_length(size: [u32; 2], values: usize) -> Result<(), HeightmapError> {
    if pixel_count(size)? != values || values == 0 {
        return Err(HeightmapError::WrongLength { size, values });
    }
    Ok(())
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
