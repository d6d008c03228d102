//! Tests of the public API.

mod allocation;
mod determinism;
mod dynamic;
mod inputs;
mod queries;
#[cfg(feature = "serde")]
mod saved;
mod scenes;
mod wear;
