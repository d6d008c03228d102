//! How a measured duration becomes the number in a row.

use std::time::Duration;

/// A unit of time, for one call of the timed closure or for each item that a call handles.
#[derive(Clone, Debug)]
pub struct TimeUnit {
    name: String,
    seconds: f64,
}

impl TimeUnit {
    /// Nanoseconds a call.
    pub fn nanoseconds() -> Self {
        Self::new("ns", 1e-9)
    }

    /// Microseconds a call.
    pub fn microseconds() -> Self {
        Self::new("us", 1e-6)
    }

    /// Milliseconds a call.
    pub fn milliseconds() -> Self {
        Self::new("ms", 1e-3)
    }

    /// The same for each of the `count` items that one call handles, as in `ns/voxel`.
    pub fn per(self, count: usize, item: &str) -> Self {
        Self::new(
            &format!("{}/{item}", self.name),
            self.seconds * count as f64,
        )
    }

    /// The unit as a row names it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The duration of one call, in this unit.
    pub fn cost_of(&self, duration: Duration) -> f64 {
        duration.as_secs_f64() / self.seconds
    }

    fn new(name: &str, seconds: f64) -> Self {
        Self {
            name: name.to_owned(),
            seconds,
        }
    }
}
