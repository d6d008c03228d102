//! `voxweir fly`: a scripted flight, and a report on it.

use std::time::Duration;

use anyhow::{Result, ensure};
use voxweir_render::Renderer;
use voxweir_runtime::Access;

use super::headless::Headless;
use crate::cli::FlyArguments;
use crate::digger::Digger;
use crate::flight::{FRAMES_A_SECOND, FlightPath};
use crate::output::{self, OutputFile};
use crate::plot::Plot;
use crate::progress;
use crate::source;
use crate::stream::Stream;
use crate::timing::Pacer;

pub(crate) fn run(arguments: &FlyArguments) -> Result<()> {
    let file = arguments
        .output
        .as_deref()
        .map(|path| OutputFile::create(path, "png", &arguments.world.world))
        .transpose()?;
    let plot_file = (arguments.plot.as_deref())
        .map(|path| OutputFile::create(path, "svg", &arguments.world.world))
        .transpose()?;
    let opened = source::open_scenery(&arguments.world, &arguments.graphics.scenery, Access::Read)?;
    ensure!(
        !arguments.dig || opened.save().is_none() && opened.remote().is_none(),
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
    let mut run = Headless::new(stream, &arguments.graphics);
    let mut plot = plot_file.map(|file| (file, Plot::new(arguments.frames)));

    let bar = progress::bar("flying", "frames", arguments.frames.into());
    let mut pacer = Pacer::new(Duration::from_secs(1) / FRAMES_A_SECOND);
    let start = run.stream.starting_camera;
    for frame in 0..arguments.frames {
        let camera = arguments.path.camera(start, arguments.speed, frame);
        let seconds = f64::from(frame) / f64::from(FRAMES_A_SECOND);
        pacer.wait();
        if let Some(digger) = &mut digger {
            digger.before_frame(&mut run.stream, camera);
        }
        let time = if arguments.no_draw {
            run.stream(camera, seconds)?
        } else {
            run.draw(camera, seconds)?
        };
        if let Some(digger) = &mut digger {
            digger.after_frame(&run.stream);
        }
        if let Some((_, plot)) = &mut plot {
            plot.record(time, &run.stream);
        }
        bar.inc(1);
    }
    drop(bar);

    if let Some((mut file, plot)) = plot {
        let [title, subtitle] = headings(arguments, &run.stream);
        file.write(plot.to_svg(&title, &subtitle)?.as_bytes())?;
        file.finish()?;
    }
    let mut report = run.finish(file, arguments.report.why)?;
    report.edits = digger.map(Digger::summary);
    report.print(arguments.report.json)
}

fn headings(arguments: &FlyArguments, stream: &Stream) -> [String; 2] {
    let world = &arguments.world.world;
    let world = world.file_name().unwrap_or(world.as_os_str()).display();
    let route = match arguments.path {
        FlightPath::Line => format!("a line at {} blocks a second", arguments.speed),
        FlightPath::Orbit => format!("an orbit at {} blocks a second", arguments.speed),
        FlightPath::Teleport => "by teleport".to_owned(),
    };
    let renderer = &stream.renderer;
    let drawing = match renderer.size() {
        _ if arguments.no_draw => "not rasterised".to_owned(),
        [width, height] => format!("{width}x{height}"),
    };
    let (device, queue) = (renderer.device_name(), renderer.upload_mode());
    [
        format!("A flight over {world}: {route}"),
        format!("{device}, {queue} transfer queue, {drawing}"),
    ]
    .map(|line| output::escaped(&line))
}
