//! Hearing from the validation layer.

use std::fmt;
use std::sync::Arc;

/// Sends each warning and error of Vulkan's validation layer to a function, from the making of the
/// instance to its destruction. The layer leaves a process's exit code alone, so count the calls.
///
/// The driver may call the function on any thread. If it panics, the process aborts.
#[derive(Clone)]
pub struct Validation {
    pub(crate) loads_layer: bool,
    pub(crate) hook: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Validation {
    /// Listens to whatever layers the environment loads, which would otherwise print to standard
    /// output. It costs nothing when there are none.
    pub fn listen(hook: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            loads_layer: false,
            hook: Arc::new(hook),
        }
    }

    /// Loads the Khronos layer, with its checks of synchronisation, and listens to it.
    pub fn require(hook: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            loads_layer: true,
            ..Self::listen(hook)
        }
    }
}

impl fmt::Debug for Validation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Validation")
            .field("loads_layer", &self.loads_layer)
            .finish_non_exhaustive()
    }
}
