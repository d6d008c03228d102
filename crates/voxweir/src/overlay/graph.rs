//! The times of the last few seconds' frames.

use std::collections::VecDeque;
use std::time::Duration;

use egui::{Align2, Color32, Mesh, Rect, Sense, Ui, pos2, vec2};

use super::FONT;
use crate::timing::{FrameTime, milliseconds};

const FRAMES: usize = 120;
const HEIGHT: f32 = 44.0;
const SIXTY_HERTZ_MS: f64 = 1e3 / 60.0;

const INTERVAL: Color32 = Color32::from_gray(135);
const MAIN_THREAD: Color32 = Color32::from_rgb(90, 185, 255);

#[derive(Default)]
pub(super) struct FrameGraph {
    times: VecDeque<FrameTime>,
}

type Reading = fn(&FrameTime) -> Option<Duration>;

const SERIES: [(&str, Color32, Reading); 2] = [
    ("interval", INTERVAL, |time| time.interval),
    ("main thread", MAIN_THREAD, |time| Some(time.wall)),
];

impl FrameGraph {
    pub(super) fn push(&mut self, time: FrameTime) {
        if self.times.len() == FRAMES {
            self.times.pop_front();
        }
        self.times.push_back(time);
    }

    fn samples(&self, read: Reading) -> impl DoubleEndedIterator<Item = f64> {
        self.times.iter().filter_map(read).map(milliseconds)
    }

    pub(super) fn show(&self, ui: &mut Ui) {
        let (area, _) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
        let worst = SERIES.map(|(.., read)| self.samples(read).fold(0.0, f64::max));
        // The scale doubles, so that it does not move with every frame.
        let frames = (worst[0].max(worst[1]) / SIXTY_HERTZ_MS).ceil() as u64;
        let top = SIXTY_HERTZ_MS * frames.next_power_of_two().max(2) as f64;
        let y = |ms: f64| area.bottom() - (ms / top) as f32 * area.height();
        let width = area.width() / FRAMES as f32;

        let mut bars = Mesh::default();
        bars.add_colored_rect(area, Color32::from_black_alpha(110));
        for (_, colour, read) in SERIES {
            for (age, ms) in self.samples(read).rev().enumerate() {
                let right = area.right() - age as f32 * width;
                let tip = pos2(right - width, y(ms).min(area.bottom() - 1.0));
                bars.add_colored_rect(Rect::from_min_max(tip, pos2(right, area.bottom())), colour);
            }
        }
        let painter = ui.painter();
        painter.add(bars);
        painter.hline(area.x_range(), y(SIXTY_HERTZ_MS), (1.0, Color32::GOLD));
        let corner = pos2(area.left() + 2.0, y(SIXTY_HERTZ_MS) - 1.0);
        painter.text(corner, Align2::LEFT_BOTTOM, "60 Hz", FONT, Color32::GOLD);

        for ((name, colour, read), worst) in SERIES.into_iter().zip(worst) {
            let last = self.samples(read).next_back().unwrap_or(0.0);
            let line = format!("{name:<12}{last:>6.1} ms, max {worst:.1}");
            ui.colored_label(colour.lerp_to_gamma(Color32::WHITE, 0.4), line);
        }
    }
}
