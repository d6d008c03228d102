//! The app, run as a user runs it.

mod export;
mod flights;
mod layered;
mod pictures;
mod sandbox;
mod usage;
#[cfg(target_os = "linux")]
mod window;
