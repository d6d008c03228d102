//! The terrain, checked through the chunks that it makes.

mod caves;
mod decorated;
mod determinism;
mod heightmap;
mod landscape;
mod levels;
mod patch;
#[cfg(feature = "png")]
mod png_files;
#[cfg(feature = "tiff")]
mod tiff_files;
#[cfg(feature = "tiff")]
mod tiff_writer;
mod trees;
mod viewpoint;
mod voids;
#[cfg(any(feature = "png", feature = "tiff"))]
mod zlib;
