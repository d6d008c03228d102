//! Frames through the staging ring, with two frames in flight.

#![allow(missing_docs, reason = "criterion's macros declare public items")]

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use voxweir_ring::Ring;

const UPLOADS_A_FRAME: usize = 256;

fn frames(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("ring");
    group.throughput(Throughput::Elements(UPLOADS_A_FRAME as u64));
    let (mut ring, mut frame) = (Ring::new(), 2);
    for size in [16, 256, 4 << 10, 64 << 10] {
        let bytes = vec![7; size];
        group.bench_function(format!("push/{size}"), |bencher| {
            bencher.iter(|| {
                frame += 1;
                ring.reclaim(frame - 2);
                for _ in 0..UPLOADS_A_FRAME {
                    black_box(ring.push(&bytes, 16, frame).expect("room"));
                }
            });
        });
        group.bench_function(format!("reserve-commit/{size}"), |bencher| {
            bencher.iter(|| {
                frame += 1;
                ring.reclaim(frame - 2);
                for _ in 0..UPLOADS_A_FRAME {
                    let mut slice = ring.reserve(size, 16).expect("room");
                    slice.append(&bytes).expect("an exact fit");
                    black_box(ring.submit(slice.commit(), frame));
                }
            });
        });
    }
    group.finish();
}

criterion_group!(benches, frames);
criterion_main!(benches);
