//! A validated Vulkan device for tests and benchmarks. No published crate depends on it.
//!
//! [`Gpu`] is an instance, a device, its queues and an allocator. Dropping it fails the test if
//! validation said anything, or if memory was left allocated. [`isolated`] runs a test's body in a
//! process of its own, which is how a device gets its own [`LayerSettings`], and how the
//! split-queue layer's [`LayerCounts`] are read.
//!
//! Tests that make sense only with that layer live in modules named `layered`, which the pass
//! without it skips by name. They call [`layered`], which fails when the layer is absent.
//!
//! Everything here panics rather than return an error: with no driver, a test fails.

mod gpu;
mod isolation;
mod layer;
mod messages;
mod resources;
mod turn;

pub use gpu::{Features, Gpu, QueueInfo};
pub use isolation::{isolated, layered};
pub use layer::{LayerCounts, LayerSettings, split_queue_is_loaded};
pub use resources::{Buffer, Image};
pub use turn::wait_for_validation;
