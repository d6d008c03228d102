//! The app, run as a user runs it.

mod durability;
mod editing;
mod export;
mod flights;
mod heightmaps;
mod layered;
mod pictures;
mod sandbox;
mod saves;
mod scripts;
mod simulate;
mod usage;
#[cfg(target_os = "linux")]
mod window;
