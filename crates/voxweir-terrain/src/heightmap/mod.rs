//! Worlds made from a grid of measured heights.

mod ceiling;
mod colours;
mod error;
mod field;
mod generator;
#[cfg(feature = "png")]
mod png;
mod region;
mod surface;

pub use self::error::HeightmapError;
pub use self::field::HeightField;
pub use self::generator::{Heightmap, HeightmapOptions};
#[cfg(feature = "png")]
pub use self::png::HeightEncoding;
pub use self::region::HeightmapRegion;
