//! Worlds made from a grid of measured heights.

mod ceiling;
#[cfg(any(feature = "png", feature = "tiff"))]
mod channels;
mod colours;
mod error;
mod field;
mod footprint;
mod generator;
mod hgt;
mod outliers;
#[cfg(feature = "png")]
mod png;
mod raster;
mod read_options;
mod region;
mod surface;
#[cfg(feature = "tiff")]
mod tiff;
mod voids;

pub use self::error::HeightmapError;
pub use self::field::HeightField;
pub use self::generator::{Heightmap, HeightmapOptions};
pub use self::read_options::{HeightEncoding, NoData, ReadOptions};
pub use self::region::HeightmapRegion;
