//! Streaming terrain from generator to draw call, beside a naive design and beside the limit that
//! generation, meshing and lighting set.

mod limit;
mod naive;
mod naive_plan;
mod ours;
mod scene;
mod wanted;

use std::time::{Duration, Instant};

use hashbrown::HashMap;
use voxweir_benches::blocking_upload::BlockingUploader;
use voxweir_benches::uploads::Gpu;
use voxweir_compare::Suite;
use voxweir_mesh::MeshChange;
use voxweir_world::scheduler::default_worker_count;

use crate::limit::Work;
use crate::scene::Scene;
use crate::wanted::Wanted;

fn main() {
    let mut suite = Suite::from_arguments("stream");
    let (scene, workers, gpu) = (Scene::new(), default_worker_count(), Gpu::unvalidated());
    let wanted = Wanted::around(scene.start, &scene.terrain);
    let new_naive = || naive::Stream::new(&scene, BlockingUploader::new(&gpu), workers);

    check_meshes(&scene, &wanted, new_naive());

    suite.row("frame-p99", "naive").fewest_pairs(7).measure(
        "ms",
        || {
            let mut stream = ours::Stream::new(&scene);
            scene.fly(|position| stream.frame(position, |_| {}))
        },
        || {
            let mut stream = new_naive();
            let p99 = scene.fly(|position| stream.frame(position));
            stream.shutdown();
            p99
        },
    );

    let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
    suite.row("full-view", "limit").fewest_pairs(15).measure(
        "ms",
        || {
            let (mut stream, start) = (ours::Stream::new(&scene), Instant::now());
            stream.complete(scene.start, |_| {});
            milliseconds(start.elapsed())
        },
        || {
            let work = Work::measure(&scene, &wanted);
            milliseconds(work.generating + work.meshing + work.lighting) / workers as f64
        },
    );

    report_rates(&mut suite, &scene, &wanted);
    suite.finish();
}

/// Every side must end with the same meshes. The naive one comes from elsewhere, so that it has
/// had to apply the difference between two plans.
fn check_meshes(scene: &Scene, wanted: &Wanted, mut naive: naive::Stream<'_>) {
    let [x, y, z] = scene.start;
    naive.complete([x - 100.0, y, z]);
    let expected = naive.complete(scene.start);
    naive.shutdown();

    let (mut ours, mut meshes) = (ours::Stream::new(scene), HashMap::new());
    ours.complete(scene.start, |group| {
        for change in group.changes() {
            match change {
                MeshChange::Set { key, mesh } => meshes.insert(*key, mesh.quads().len()),
                MeshChange::Remove { key } => meshes.remove(key),
            };
        }
    });
    meshes.retain(|_, quads| *quads > 0);
    assert!(meshes == expected, "the two sides have different meshes");
    let quads = Work::measure(scene, wanted).quads;
    assert_eq!(meshes.values().sum::<usize>(), quads);
    assert_eq!(ours.renderer.stats().resident_quads, quads as u64);
}

/// What one worker does in a second, from the median of five views.
fn report_rates(suite: &mut Suite, scene: &Scene, wanted: &Wanted) {
    let mut runs = [(); 5].map(|()| Work::measure(scene, wanted));
    runs.sort_by_key(|work| work.generating + work.meshing);
    let work = &runs[runs.len() / 2];
    // All of the generating counts against the surface chunks, though it makes the others too.
    let generated = work.surface_chunks as f64 / work.generating.as_secs_f64();
    let meshed = work.meshes as f64 / work.meshing.as_secs_f64();
    suite.figure("generate-surface", "chunks/s a worker", generated);
    suite.figure("mesh", "chunks/s a worker", meshed);
    suite.figure("generate-over-mesh", "times the cost", meshed / generated);
}
