//! Whole frames, from the generator to the picture.

mod ground;
mod holes;
mod memory;
mod why;

use std::time::Duration;

use clap::Parser;
use voxweir_render::{Camera, Renderer};
use voxweir_runtime::Access;

use super::{Drawing, Stream};
use crate::cli::{Cli, Command};
use crate::source;

/// A stream for `fly` with these options, which uploads no more than so many bytes a frame.
fn open(options: &str, max_upload_bytes_per_frame: u64) -> Stream {
    let line = format!("voxweir fly --size 96x54 --background ff00ff --no-shadows {options}");
    let Command::Fly(fly) = Cli::parse_from(line.split_whitespace()).command else {
        unreachable!("the line names `fly`");
    };
    let opened = source::open(&fly.world, Access::Read).unwrap();
    let stream = Stream::new(opened, &fly.world, &fly.graphics, |mut options| {
        options.max_upload_bytes_per_frame = max_upload_bytes_per_frame;
        Renderer::headless(options)
    });
    stream.unwrap()
}

/// Runs one frame, and leaves the cores to the workers for a moment.
fn step(stream: &mut Stream, camera: Camera) {
    stream.frame(camera, 0.0, Drawing::Skip).unwrap();
    std::thread::sleep(Duration::from_millis(2));
}

/// Runs frames until the view is complete, and looks at each.
fn complete(stream: &mut Stream, camera: Camera, mut look: impl FnMut(&mut Stream)) {
    for _ in 0..100_000 {
        step(stream, camera);
        look(stream);
        if stream.is_complete() {
            return;
        }
    }
    panic!("the view does not complete: {:?}", stream.renderer.stats());
}
