//! The calling thread's cost of a frame of uploads. The device's copying is not timed.

#![allow(missing_docs, reason = "criterion's macros declare public items")]

use std::collections::VecDeque;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use voxweir_benches::uploads::{
    Gpu, ScatteredUploads, ThreadTime, UPLOADS_A_FRAME, Uploader, default_transfer,
};
use voxweir_transfer::{Lane, Megabuffer, MegabufferOptions};

fn frames(criterion: &mut Criterion) {
    let gpu = Gpu::unvalidated();
    let mut group = criterion.benchmark_group("transfer");
    group.throughput(Throughput::Elements(UPLOADS_A_FRAME as u64));

    for size in [256, 4 << 10, 64 << 10] {
        let uploads = ScatteredUploads::new(size);
        let mut uploader = Uploader::new(&gpu, &uploads);
        group.bench_function(format!("scattered/{size}"), |bencher| {
            bencher.iter_custom(|frames| (0..frames).map(|_| uploader.time_frame()).sum());
        });
        uploader.check();
    }

    let (mut transfer, mut graphics) = default_transfer(&gpu);
    let allocator = &mut *gpu.allocator();
    // SAFETY: there is one transfer and one allocator, and nothing draws the ranges.
    let megabuffer = unsafe { Megabuffer::new(&transfer, MegabufferOptions::default()) };
    let mut megabuffer = megabuffer.expect("a megabuffer");
    let (mesh, mut live, mut meshes) = (vec![7; 8 << 10], VecDeque::new(), 0_usize);
    let mut replace_meshes = || {
        let start = ThreadTime::now();
        transfer.begin_frame(&mut graphics).expect("a frame");
        for _ in 0..UPLOADS_A_FRAME {
            meshes += 1;
            let bytes = &mesh[..8 + meshes * 389 % 1024 * 8];
            let uploaded = megabuffer.upload(&mut transfer, allocator, bytes, Lane::Normal);
            live.push_back(uploaded.expect("room").0);
            if live.len() > 4096 {
                let old = live.swap_remove_back(meshes * 997 % 2048).expect("a mesh");
                megabuffer.free(&mut transfer, old);
            }
        }
        transfer.submit(&mut graphics).expect("a submit");
        let elapsed = start.elapsed();
        // SAFETY: no other thread uses the queues.
        unsafe { gpu.device.device_wait_idle() }.expect("an idle device");
        elapsed
    };
    group.bench_function("megabuffer-replace", |bencher| {
        bencher.iter_custom(|frames| (0..frames).map(|_| replace_meshes()).sum());
    });
    group.finish();
    (transfer.shutdown(&mut graphics, allocator)).expect("a shutdown");
    // SAFETY: the transfer has been shut down.
    unsafe { megabuffer.destroy(allocator) };
}

criterion_group!(benches, frames);
criterion_main!(benches);
