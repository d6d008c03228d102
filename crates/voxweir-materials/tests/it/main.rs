//! The crate's integration tests.

mod built_in;
#[cfg(feature = "files")]
mod loading;
mod mipmaps;
#[cfg(feature = "png")]
mod pictures;
#[cfg(feature = "files")]
mod refusals;
mod table;
