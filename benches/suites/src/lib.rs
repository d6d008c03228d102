//! Scenes shared by the criterion suites and by the races against peers.
//!
//! Each module is behind the feature of the suite that needs it.

#![forbid(unsafe_code)]

#[cfg(feature = "mesh")]
pub mod mesh;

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
