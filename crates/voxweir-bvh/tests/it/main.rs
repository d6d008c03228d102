//! Tests of the public API.

mod allocation;
mod determinism;
mod dynamic;
mod fast;
mod inputs;
mod instances;
mod packets;
mod queries;
#[cfg(feature = "serde")]
mod saved;
mod scenes;
mod triangles;
mod wear;
