//! Scenes shared by the criterion suites and by the races against peers.
//!
//! Each module is behind the feature of the suite that needs it.

#![forbid(unsafe_code)]

// voxel

#[cfg(feature = "mesh")]
pub mod mesh;

// terrain

// vox

// world

// render

// ring

// transfer

// scheduler

// chunks

// bvh

// rewind

// defer

// save
