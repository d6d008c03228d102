//! What the window has to tell the user, in its title and at the foot of the overlay.

use std::time::{Duration, Instant};

const TITLE_PERIOD: Duration = Duration::from_millis(250);

/// How long a message stays.
pub(super) const MESSAGE_TIME: Duration = Duration::from_secs(5);

pub(super) struct Status {
    message: Option<(String, Instant)>,
    period_start: Instant,
    frames_in_period: u32,
    /// Frames drawn a second, in the last period.
    pub(super) rate: f64,
}

impl Status {
    pub(super) fn new() -> Self {
        Self {
            message: None,
            period_start: Instant::now(),
            frames_in_period: 0,
            rate: 0.0,
        }
    }

    pub(super) fn tell(&mut self, message: Option<impl ToString>) {
        if let Some(message) = message {
            self.message = Some((message.to_string(), Instant::now()));
        }
    }

    pub(super) fn message(&self) -> Option<&str> {
        let (message, since) = self.message.as_ref()?;
        (since.elapsed() < MESSAGE_TIME).then_some(message)
    }

    /// Returns whether the title is due to be written again.
    pub(super) fn count_frame(&mut self, is_drawn: bool) -> bool {
        self.frames_in_period += u32::from(is_drawn);
        let period = self.period_start.elapsed();
        if period >= TITLE_PERIOD {
            self.rate = f64::from(self.frames_in_period) / period.as_secs_f64();
            (self.period_start, self.frames_in_period) = (Instant::now(), 0);
        }
        period >= TITLE_PERIOD
    }
}
