//! `voxweir render`: one picture of a complete view.

use std::time::Duration;

use anyhow::Result;
use voxweir_render::Renderer;
use voxweir_runtime::Access;

use super::headless::Headless;
use crate::cli::RenderArguments;
use crate::output::OutputFile;
use crate::progress;
use crate::source;
use crate::stream::{Drawing, Stream};
use crate::timing::Pacer;

/// Nobody watches these frames, so they come often, but they leave the cores to the workers.
const FRAME_PERIOD: Duration = Duration::from_millis(4);

pub(crate) fn run(arguments: &RenderArguments) -> Result<()> {
    let file = OutputFile::create(&arguments.output, "png", &arguments.world.world)?;
    let opened = source::open_scenery(&arguments.world, &arguments.graphics.scenery, Access::Read)?;
    // One frame is drawn, so even a software device can afford antialiasing.
    let mut stream = Stream::new(
        opened,
        &arguments.world,
        &arguments.graphics,
        |mut options| {
            options.antialiasing = Some(true);
            Renderer::headless(options)
        },
    )?;
    let camera = stream.starting_camera;
    if arguments.graphics.bodies > 0 {
        stream.pose_bodies(arguments.graphics.bodies, arguments.steps)?;
        // Until it has a viewer, the world counts as complete.
        stream.frame(camera, 0.0, Drawing::Skip)?;
    }

    let bar = progress::bar("streaming", "chunks", 0);
    let mut run = Headless::new(stream, &arguments.graphics);
    let mut pacer = Pacer::new(FRAME_PERIOD);
    while !run.stream.is_complete() {
        pacer.wait();
        run.stream(camera, 0.0)?;
        let gauges = run.stream.gauges();
        let in_view = gauges.world.in_view as u64;
        bar.set_length(in_view);
        bar.set_position(in_view.saturating_sub(gauges.missing()));
    }
    let report = run.finish(Some(file), arguments.report.why)?;
    drop(bar);
    report.print(arguments.report.json)
}
