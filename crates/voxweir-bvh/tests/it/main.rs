//! Tests of the public API.

mod determinism;
mod dynamic;
mod inputs;
mod queries;
mod scenes;
