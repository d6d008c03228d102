//! `voxweir fly`: a scripted flight, and a report on it.

use std::time::Duration;

use anyhow::{Result, ensure};
use voxweir_render::Renderer;

use crate::cli::FlyArguments;
use crate::digger::Digger;
use crate::flight::FRAMES_A_SECOND;
use crate::output::OutputFile;
use crate::progress;
use crate::report::Report;
use crate::source::{self, Access};
use crate::stream::{Drawing, Stream};
use crate::timing::{FrameTimes, Pacer};

pub(crate) fn run(arguments: &FlyArguments) -> Result<()> {
    let file = arguments
        .output
        .as_deref()
        .map(|path| OutputFile::create_picture(path, &arguments.world.world))
        .transpose()?;
    let opened = source::open(&arguments.world, Access::Read)?;
    ensure!(
        !arguments.dig || opened.save.is_none(),
        "a flight does not change a save; leave out --dig"
    );
    let mut stream = Stream::new(
        opened,
        &arguments.world,
        &arguments.graphics,
        Renderer::headless,
    )?;
    let mut digger = arguments.dig.then(Digger::default);
    if arguments.graphics.bodies > 0 {
        stream.start_simulation(arguments.graphics.bodies)?;
    }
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
        if let Some(digger) = &mut digger {
            digger.before_frame(&mut stream, camera);
        }
        let frame = times.measure(|| stream.frame(camera, seconds, drawing))?;
        if let Some(digger) = &mut digger {
            digger.after_frame(&stream, &frame);
        }
        bar.inc(1);
    }
    drop(bar);

    let mut report = Report::new(&stream, times);
    report.edits = digger.map(Digger::summary);
    if let Some(file) = file {
        if drawing == Drawing::Skip {
            stream.renderer.draw(&stream.view(camera, seconds))?;
        }
        file.finish_as_png(&stream.renderer.read_picture()?)?;
    }
    stream.shutdown()?;
    report.print(arguments.json)
}
