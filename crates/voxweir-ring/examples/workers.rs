//! Workers fill slices in place, while a thread that stands in for a GPU reads them.
//!
//! Run it with `cargo run -p voxweir-ring --example workers`.

use std::io::Write;
use std::sync::mpsc;
use std::thread;

use voxweir_ring::{Region, ReserveError, Ring};

const FRAMES: u64 = 6;
const WORKERS: u64 = 3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Room for little more than two frames, so the ring wraps and fills.
    let mut ring = Ring::with_capacity(448);

    let reader = ring.reader();
    let (submit, submitted) = mpsc::channel::<(u64, Vec<Region>)>();
    let (signal, fence) = mpsc::channel();
    let device = thread::spawn(move || {
        for (frame, regions) in submitted {
            for (worker, region) in regions.into_iter().enumerate() {
                // SAFETY: the region is this ring's, and its frame is signalled only below.
                let text = String::from_utf8_lossy(unsafe { reader.bytes(region) });
                println!("{:>3}: {text}", region.offset());
                assert_eq!(text, format!("frame {frame}, worker {worker}"));
            }
            signal.send(frame).expect("the owner outlives the device");
        }
    });

    for frame in 1..=FRAMES {
        let mut workers = Vec::new();
        for worker in 0..WORKERS {
            let mut slice = loop {
                match ring.reserve(64, 16) {
                    // A game would put this work off until the next frame, and not wait.
                    Err(ReserveError::Full) => ring.reclaim(fence.recv()?),
                    other => break other?,
                }
            };
            workers.push(thread::spawn(move || {
                write!(slice, "frame {frame}, worker {worker}").map(|()| slice.commit())
            }));
        }
        let mut regions = Vec::new();
        for worker in workers {
            regions.push(ring.submit(worker.join().expect("no panic")?, frame));
        }
        submit.send((frame, regions))?;
    }
    drop(submit);
    device.join().expect("no panic");
    Ok(())
}
