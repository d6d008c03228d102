//! Times a stream's frames.

use std::time::Instant;

use anyhow::Result;
use cpu_time::ThreadTime;

use super::FrameOutcome;
use crate::timing::FrameTime;

#[derive(Default)]
pub(crate) struct Stopwatch {
    last_start: Option<Instant>,
}

impl Stopwatch {
    pub(crate) fn measure(
        &mut self,
        frame: impl FnOnce() -> Result<FrameOutcome>,
    ) -> Result<(FrameOutcome, FrameTime)> {
        let (start, cpu_start) = (Instant::now(), ThreadTime::now());
        let frame = frame()?;
        let time = FrameTime {
            cpu: cpu_start.elapsed(),
            wall: start.elapsed().saturating_sub(frame.report.graphics_wait),
            interval: self.last_start.replace(start).map(|last| start - last),
        };
        Ok((frame, time))
    }
}
