//! Paces frames, and sums up how long they took.

use std::time::{Duration, Instant};

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Percentiles {
    pub(crate) p50: f64,
    pub(crate) p99: f64,
    pub(crate) max: f64,
}

impl Percentiles {
    /// By nearest rank, in units of `unit` samples. With no sample, all are zero.
    pub(crate) fn of(samples: &mut [u32], unit: f64) -> Self {
        samples.sort_unstable();
        let at = |percent: usize| {
            let rank = (samples.len() * percent).div_ceil(100);
            rank.checked_sub(1)
                .map_or(0.0, |index| f64::from(samples[index]) / unit)
        };
        Self {
            p50: at(50),
            p99: at(99),
            max: at(100),
        }
    }
}

#[derive(Default)]
pub(crate) struct Samples {
    microseconds: Vec<u32>,
}

impl Samples {
    fn push(&mut self, sample: Duration) {
        self.microseconds
            .push(sample.as_micros().try_into().unwrap_or(u32::MAX));
    }

    /// In milliseconds.
    pub(crate) fn percentiles(mut self) -> Percentiles {
        Percentiles::of(&mut self.microseconds, 1e3)
    }
}

/// What one frame took.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameTime {
    pub(crate) cpu: Duration,
    /// Less the wait for an earlier frame's graphics work.
    pub(crate) wall: Duration,
    /// Since the start of the frame before, if there was one.
    pub(crate) interval: Option<Duration>,
}

#[derive(Default)]
pub(crate) struct FrameTimes {
    pub(crate) cpu: Samples,
    pub(crate) wall: Samples,
    pub(crate) interval: Samples,
}

impl FrameTimes {
    pub(crate) fn push(&mut self, time: FrameTime) {
        self.cpu.push(time.cpu);
        self.wall.push(time.wall);
        if let Some(interval) = time.interval {
            self.interval.push(interval);
        }
    }
}

pub(crate) fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Starts frames at a steady rate. After a late frame it does not hurry to catch up.
pub(crate) struct Pacer {
    period: Duration,
    next_start: Instant,
}

impl Pacer {
    pub(crate) fn new(period: Duration) -> Self {
        Self {
            period,
            next_start: Instant::now(),
        }
    }

    pub(crate) fn wait(&mut self) {
        let now = Instant::now();
        std::thread::sleep(self.next_start.saturating_duration_since(now));
        self.next_start = self.next_start.max(now) + self.period;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let mut samples = Samples::default();
        (1..=200)
            .rev()
            .for_each(|ms| samples.push(Duration::from_millis(ms)));
        assert_eq!(
            samples.percentiles(),
            Percentiles {
                p50: 100.0,
                p99: 198.0,
                max: 200.0
            }
        );
        assert_eq!(Samples::default().percentiles(), Percentiles::default());
    }
}
