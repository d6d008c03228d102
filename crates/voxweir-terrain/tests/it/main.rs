//! The terrain, checked through the chunks that it makes.

mod caves;
mod determinism;
mod heightmap;
mod landscape;
mod levels;
mod patch;
#[cfg(feature = "png")]
mod png_files;
mod trees;
mod viewpoint;
