//! Uploads, against wgpu's `StagingBelt` and against bare copies.
//!
//! A cost is the calling thread's CPU time to reclaim, stage, record and submit a frame. Each side
//! then waits for the device, untimed: a software driver's copying says nothing about a GPU.

mod belt;

use std::hint::black_box;
use std::time::Duration;

use voxweir_benches::uploads::{Gpu, ScatteredUploads, ThreadTime, UPLOADS_A_FRAME, Uploader};
use voxweir_compare::Suite;

use crate::belt::Belt;

/// The median of a few frames, after one that warms the caches the other side has just used.
fn nanoseconds_an_upload(mut frame: impl FnMut() -> Duration) -> f64 {
    frame();
    let mut times = [(); 5].map(|()| frame());
    times.sort();
    times[2].as_nanos() as f64 / UPLOADS_A_FRAME as f64
}

fn main() {
    let mut suite = Suite::from_arguments("upload");
    let gpu = Gpu::unvalidated();

    for (case, size) in [("256B", 256), ("4KiB", 4 << 10)] {
        if suite.wants(case) {
            let uploads = ScatteredUploads::new(size);
            let (mut ours, mut theirs) = (Uploader::new(&gpu, &uploads), Belt::new(&gpu, &uploads));
            suite.row(case, "wgpu-staging-belt").measure(
                "ns/upload",
                || nanoseconds_an_upload(|| ours.time_frame()),
                || nanoseconds_an_upload(|| theirs.time_frame()),
            );
            ours.check();
            theirs.check();
        }
    }

    if suite.wants("64KiB") {
        let uploads = ScatteredUploads::new(64 << 10);
        let mut ours = Uploader::new(&gpu, &uploads);
        let mut ring = vec![1_u8; ours.ring_bytes()];
        let mut head = 0;
        let mut bare_frame = || {
            let start = ThreadTime::now();
            for (_, bytes) in uploads.frame(0) {
                if head + bytes.len() > ring.len() {
                    head = 0;
                }
                black_box(&mut ring[head..][..bytes.len()]).copy_from_slice(bytes);
                head += bytes.len();
            }
            start.elapsed()
        };
        suite.row("64KiB", "memcpy").measure(
            "ns/upload",
            || nanoseconds_an_upload(|| ours.time_frame_round_the_ring()),
            || nanoseconds_an_upload(&mut bare_frame),
        );
        ours.check();
    }
    suite.finish();
}
