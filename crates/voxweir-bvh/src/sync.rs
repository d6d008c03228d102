//! The only way to locks and threads, so that loom can stand in for them.

#[cfg(all(loom, feature = "loom"))]
pub(crate) use loom::sync::Mutex;
#[cfg(not(all(loom, feature = "loom")))]
pub(crate) use std::sync::Mutex;
// Loom has no scoped threads. A model brings an executor of its own.
pub(crate) use std::thread::{Builder, available_parallelism, scope};

/// How many items are worth a job. A model takes the small figure, to share a tiny input.
pub(crate) const fn grain(usual: usize, in_a_model: usize) -> usize {
    if cfg!(all(loom, feature = "loom")) {
        in_a_model
    } else {
        usual
    }
}
