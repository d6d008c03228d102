//! Why a heightmap was refused.

use voxweir_voxel::RegistryError;

use super::HeightField;

/// Why a [`HeightField`] or a [`Heightmap`](super::Heightmap) could not be made. Each message is one line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum HeightmapError {
    /// The file does not start as a PNG does.
    #[error("it is not a PNG image; convert it to one")]
    NotPng,
    /// The file does not start as a TIFF does.
    #[error("it is not a TIFF image; convert it to one")]
    NotTiff,
    /// No SRTM tile has a file of this many bytes.
    #[error(
        "it is not a whole SRTM tile: its {0} bytes are not a square of 16-bit heights; unzip it, or download it again"
    )]
    NotHgt(usize),
    /// The TIFF is of a kind that cannot be read, for the reason given.
    #[error(
        "this kind of TIFF cannot be read ({0}); convert it, as with `gdal_translate -b 1 -ot Float32 -co COMPRESS=DEFLATE`"
    )]
    Unsupported(String),
    /// Only a second image in the TIFF says which pixels are voids, and it cannot be read.
    #[error("its voids are in a separate mask, which cannot be read")]
    SeparateMask,
    /// There is no ground.
    #[error("every pixel is transparent or has no data")]
    AllVoid,
    /// The file ends early.
    #[error("the image is cut short; copy or download it again")]
    Truncated,
    /// The file breaks the rules of its format, in the way given.
    #[error("the image is damaged ({0}); copy or export it again")]
    Damaged(String),
    /// An image that should be grey has a pixel that is not.
    #[error("it is a colour image, and a heightmap is grey unless it is Terrain-RGB")]
    Colour,
    /// The width and height in pixels are past [`HeightField`]'s limits.
    #[error(
        "the image is {width}x{height} pixels, and the limit is {side} a side and {all} in all; crop it or scale it down",
        width = .0[0], height = .0[1], side = HeightField::MAX_SIDE, all = HeightField::MAX_PIXELS
    )]
    TooLarge([u32; 2]),
    /// There are no values, or not one for each pixel.
    #[error("{values} values do not make an image of {width}x{height} pixels", width = .size[0], height = .size[1])]
    #[non_exhaustive]
    WrongLength {
        /// The width and height in pixels.
        size: [u32; 2],
        /// How many values there are.
        values: usize,
    },
    /// The scale is zero, or past [`MAX_SCALE`](super::Heightmap::MAX_SCALE) or
    /// [`MAX_SPAN`](super::Heightmap::MAX_SPAN).
    #[error("the scale cannot be {scale}: for an image of this size it runs from 1 to {max}")]
    #[non_exhaustive]
    Scale {
        /// What was asked for.
        scale: u32,
        /// The greatest that this field allows.
        max: u32,
    },
    /// The registry has no room for the colours.
    #[error(transparent)]
    Registry(#[from] RegistryError),
}
