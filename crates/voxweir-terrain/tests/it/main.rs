//! The terrain, checked through the chunks that it makes.

mod caves;
mod determinism;
mod landscape;
mod levels;
mod patch;
mod trees;
mod viewpoint;
