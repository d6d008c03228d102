//! `voxweir fly`: a scripted flight, and a report on it.

use std::time::Duration;

use anyhow::Result;

use crate::cli::FlyArguments;
use crate::flight::FRAMES_A_SECOND;
use crate::output::{self, OutputFile};
use crate::progress;
use crate::report::Report;
use crate::stream::{Drawing, Stream};
use crate::timing::{FrameTimes, Pacer};

pub(crate) fn run(arguments: &FlyArguments) -> Result<()> {
    let file = arguments
        .output
        .as_deref()
        .map(|path| OutputFile::create(path, "png"))
        .transpose()?;
    let mut stream = Stream::headless(&arguments.world, &arguments.graphics)?;
    let drawing = if arguments.no_draw {
        Drawing::Skip
    } else {
        Drawing::Rasterise
    };

    let bar = progress::bar("flying", "frames", arguments.frames.into());
    let mut times = FrameTimes::default();
    let mut pacer = Pacer::new(Duration::from_secs(1) / FRAMES_A_SECOND);
    let (mut camera, mut seconds) = (stream.starting_camera, 0.0);
    for frame in 0..arguments.frames {
        camera = arguments
            .path
            .camera(stream.starting_camera, arguments.speed, frame);
        seconds = f64::from(frame) / f64::from(FRAMES_A_SECOND);
        pacer.wait();
        times.measure(|| stream.frame(camera, seconds, drawing))?;
        bar.inc(1);
    }
    drop(bar);

    let report = Report::new(&stream, times);
    if let Some(file) = file {
        if drawing == Drawing::Skip {
            stream.renderer.draw(&stream.view(camera, seconds))?;
        }
        file.finish_as_png(&stream.renderer.read_picture()?)?;
    }
    stream.shutdown()?;
    if arguments.json {
        report.print_json()
    } else {
        output::print(report)
    }
}
