//! The choices in reading a file of heights.

/// How a file's pixels become a [`HeightField`](super::HeightField).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ReadOptions {
    /// How a pixel with three channels gives a height.
    pub encoding: HeightEncoding,
    /// Which pixels are voids.
    pub no_data: NoData,
}

impl ReadOptions {
    /// Names the field that a file and these options give. A save records it, so any change to
    /// that field takes a new number. Version 1 is `HeightField::from_png`.
    pub const VERSION: u32 = 2;
}

/// How an image's pixels give heights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum HeightEncoding {
    /// Lighter is higher, and every pixel is grey. Editors leave channels a little apart, so the
    /// median channel counts, and the others may be up to two 8-bit levels from it.
    #[default]
    Grey,
    /// The height is R × 65,536 + G × 256 + B. Of a 16-bit channel, the high byte counts.
    TerrainRgb,
}

/// Which pixels are voids. A void has no ground, and counts toward neither the least nor the
/// greatest height. NaN and the infinities are voids under every choice.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum NoData {
    /// Wholly transparent pixels, those with the no-data value that the file declares, and
    /// outliers.
    ///
    /// Outliers are up to a fiftieth of the pixels at either end, beyond a gap in the values. The
    /// gap is at least three times the range of the other pixels, or 32 times if nearly all of those
    /// are level, and at least a quarter of the way to the farthest outlier. There are none if the
    /// other pixels are all level.
    #[default]
    Auto,
    /// Wholly transparent pixels, and those with this value.
    Value(f64),
    /// Every pixel with a finite value is ground, even if it is transparent.
    None,
}
