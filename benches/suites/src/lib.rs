//! Scenes shared by the criterion suites and by the races against peers.
//!
//! Each module is behind the feature of the suite that needs it.

#![deny(unsafe_code)]

#[cfg(feature = "mesh")]
pub mod mesh;

#[cfg(feature = "world")]
pub mod free_terrain;

// render

// ring

#[cfg(feature = "transfer")]
#[allow(unsafe_code, reason = "it calls Vulkan")]
pub mod uploads;

#[cfg(feature = "scheduler")]
pub mod requests;

#[cfg(feature = "chunks")]
pub mod tiles;

#[cfg(feature = "transfer")]
#[allow(unsafe_code, reason = "it calls Vulkan")]
pub mod blocking_upload;
#[cfg(feature = "bvh")]
pub mod boxes;

#[cfg(feature = "rewind")]
pub mod rewind;

#[cfg(feature = "defer")]
pub mod defer;

// save
