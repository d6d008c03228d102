//! The app, run as a user runs it.

#[cfg(target_os = "linux")]
mod building;
mod copying;
#[cfg(target_os = "linux")]
mod desktop;
mod durability;
mod editing;
mod elevation;
mod export;
mod flights;
mod heightmaps;
mod large_edits;
mod layered;
mod materials;
mod minecraft;
mod minecraft_files;
mod outputs;
mod pictures;
mod released;
mod sandbox;
mod save_files;
mod saves;
mod scripts;
mod serving;
mod simulate;
#[cfg(target_os = "linux")]
mod stopping;
mod usage;
#[cfg(target_os = "linux")]
mod wayland;
#[cfg(target_os = "linux")]
mod window;
