//! `fly --plot`: a flight's frames, as panels over one axis.

mod panels;
mod svg;

use self::panels::PANELS;
use crate::memory;
use crate::stream::{Gauges, Stream};
use crate::timing::FrameTime;

/// A longer flight shares columns between frames, and each shows their maximum, so no spike is lost.
const MAX_COLUMNS: u32 = 1200;

/// What is known of one frame.
struct Sample {
    time: FrameTime,
    gauges: Gauges,
    uploaded_bytes: u64,
    process_bytes: Option<u64>,
}

#[derive(Default)]
struct Column {
    /// For each series of each panel, in order.
    values: Vec<Option<f64>>,
    is_reduced: bool,
}

pub(crate) struct Plot {
    frames_a_column: u32,
    frames: u32,
    columns: Vec<Column>,
    uploaded_so_far: u64,
    first_full_view: Option<u32>,
}

impl Plot {
    pub(crate) fn new(planned_frames: u32) -> Self {
        Self {
            frames_a_column: planned_frames.div_ceil(MAX_COLUMNS),
            frames: 0,
            columns: Vec::new(),
            uploaded_so_far: 0,
            first_full_view: None,
        }
    }

    pub(crate) fn record(&mut self, time: FrameTime, stream: &Stream) {
        let gauges = stream.gauges();
        let before = std::mem::replace(&mut self.uploaded_so_far, gauges.renderer.uploaded_bytes);
        let sample = Sample {
            time,
            gauges,
            uploaded_bytes: self.uploaded_so_far - before,
            process_bytes: memory::process_bytes(),
        };
        if stream.time_to_full_view.is_some() {
            self.first_full_view.get_or_insert(self.frames);
        }
        let series = PANELS.iter().flat_map(|panel| panel.series);
        let values = series.map(|series| (series.read)(&sample)).collect();
        self.add(values, stream.caps.loss().is_some());
    }

    fn add(&mut self, values: Vec<Option<f64>>, is_reduced: bool) {
        let is_shared = !self.frames.is_multiple_of(self.frames_a_column);
        self.frames += 1;
        let Some(column) = self.columns.last_mut().filter(|_| is_shared) else {
            return self.columns.push(Column { values, is_reduced });
        };
        column.is_reduced |= is_reduced;
        for (kept, value) in column.values.iter_mut().zip(values) {
            if value > *kept {
                *kept = value;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_flight_is_bounded_and_keeps_its_one_spike() {
        let mut plot = Plot::new(100_000);
        for frame in 0..100_000 {
            plot.add(vec![Some(f64::from(frame == 77_777))], false);
        }
        assert!(plot.columns.len() <= MAX_COLUMNS as usize);
        let spikes = plot.columns.iter().filter(|it| it.values == [Some(1.0)]);
        assert_eq!(spikes.count(), 1);
    }
}
