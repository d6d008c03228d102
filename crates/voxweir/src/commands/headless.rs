//! What `render` and `fly` share: timed frames with no window, a last picture and a report.

use anyhow::Result;
use voxweir_render::{Camera, FrameReport};
use voxweir_voxel::BlockPos;

use crate::cli::{GraphicsOptions, OverlayMode};
use crate::output::OutputFile;
use crate::overlay::{Caption, Overlay};
use crate::report::Report;
use crate::stream::{Drawing, Stopwatch, Stream};
use crate::timing::{FrameTime, FrameTimes};
use crate::why::Why;

pub(super) struct Headless {
    overlay: Overlay,
    pub(super) stream: Stream,
    stopwatch: Stopwatch,
    times: FrameTimes,
    /// Of the last frame.
    camera: Camera,
    seconds: f64,
    last_frame: FrameReport,
}

impl Headless {
    pub(super) fn new(stream: Stream, graphics: &GraphicsOptions) -> Self {
        Self {
            overlay: Overlay::new(graphics.overlay.unwrap_or(OverlayMode::None), &stream),
            camera: stream.starting_camera,
            stream,
            stopwatch: Stopwatch::default(),
            times: FrameTimes::default(),
            seconds: 0.0,
            last_frame: FrameReport::default(),
        }
    }

    /// Runs a frame that does everything but rasterise.
    pub(super) fn stream(&mut self, camera: Camera, seconds: f64) -> Result<FrameTime> {
        self.frame(camera, seconds, |_, _, _| Drawing::Skip)
    }

    pub(super) fn draw(&mut self, camera: Camera, seconds: f64) -> Result<FrameTime> {
        self.frame(camera, seconds, lay_out)
    }

    fn frame(
        &mut self,
        camera: Camera,
        seconds: f64,
        drawing: for<'a> fn(&'a mut Overlay, &Stream, Camera) -> Drawing<'a>,
    ) -> Result<FrameTime> {
        let (frame, time) = self.stopwatch.measure(|| {
            let drawing = drawing(&mut self.overlay, &self.stream, camera);
            self.stream.frame(camera, seconds, drawing)
        })?;
        (self.camera, self.seconds, self.last_frame) = (camera, seconds, frame.report);
        self.times.push(time);
        self.overlay.record(time);
        Ok(time)
    }

    /// Reports on the frames so far, writes the last one's picture, and shuts down.
    pub(super) fn finish(
        mut self,
        picture: Option<OutputFile>,
        why: Option<BlockPos>,
    ) -> Result<Report> {
        let mut report = Report::new(&self.stream, self.camera, self.last_frame, self.times);
        report.why = why.map(|block| Why::at(&self.stream, block));
        if !self.last_frame.is_drawn {
            let drawing = match picture {
                Some(_) => lay_out(&mut self.overlay, &self.stream, self.camera),
                None => Drawing::Count,
            };
            let drawn = (self.stream).draw(self.camera, self.seconds, drawing, || {})?;
            report.drawn_quads = drawn.visible_quads;
        }
        if let Some(file) = picture {
            file.finish_as_png(&self.stream.renderer.read_picture()?)?;
        }
        drop(self.overlay);
        self.stream.shutdown()?;
        Ok(report)
    }
}

fn lay_out<'a>(overlay: &'a mut Overlay, stream: &Stream, camera: Camera) -> Drawing<'a> {
    if overlay.mode == OverlayMode::None {
        return Drawing::Rasterise;
    }
    let caption = Caption {
        camera,
        status: &[&stream.describe(camera)],
        pointer: None,
        display_scale: 1.0,
    };
    overlay.lay_out(stream, &caption)
}
