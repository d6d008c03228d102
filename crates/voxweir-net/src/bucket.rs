//! A limit on a rate.

use std::time::{Duration, Instant};

/// How long an allowance builds up while it is not used.
const BURST: Duration = Duration::from_millis(250);

/// Anything may be spent while it is not in debt, so no single cost is ever too large.
pub(crate) struct Bucket {
    a_second: f64,
    left: f64,
    filled_at: Option<Instant>,
}

impl Bucket {
    pub(crate) fn new(a_second: u32) -> Self {
        let a_second = f64::from(a_second.max(1));
        Self {
            a_second,
            left: a_second * BURST.as_secs_f64(),
            filled_at: None,
        }
    }

    pub(crate) fn fill(&mut self, now: Instant) {
        let passed = self
            .filled_at
            .replace(now)
            .map_or(Duration::ZERO, |then| now.saturating_duration_since(then));
        self.left = (self.left + self.a_second * passed.as_secs_f64())
            .min(self.a_second * BURST.as_secs_f64());
    }

    pub(crate) fn spend(&mut self, amount: usize) {
        self.left -= amount as f64;
    }

    pub(crate) fn left(&self) -> usize {
        self.left as usize
    }

    /// How long it will be in debt, if it is.
    pub(crate) fn wait(&self) -> Option<Duration> {
        (self.left < 0.0).then(|| Duration::from_secs_f64(-self.left / self.a_second))
    }
}
