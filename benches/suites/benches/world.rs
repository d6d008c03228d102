//! Streaming real terrain. The world is stepped, so that the main thread's share can be timed alone.

use std::time::{Duration, Instant};

use criterion::Criterion;
use voxweir_mesh::{GreedyMesher, MeshChange};
use voxweir_terrain::Terrain;
use voxweir_voxel::BlockRegistry;
use voxweir_world::{Budget, Threads, Viewer, World, WorldOptions};

type TerrainWorld = World<Terrain, GreedyMesher>;

/// Runs one frame and all the jobs that it handed over. Returns the time of the update alone.
fn frame(world: &mut TerrainWorld, x: f64) -> Duration {
    let viewer = Viewer::new([x, 60.0, 0.0], 512.0).and_then(|it| it.with_detail_distance(64.0));
    let start = Instant::now();
    let groups = world.update(&[viewer.unwrap()], Budget::UNLIMITED);
    let elapsed = start.elapsed();
    groups
        .into_iter()
        .flatten()
        .filter_map(MeshChange::into_mesh)
        .for_each(|mesh| world.recycle(mesh));
    while world.step() {}
    elapsed
}

fn complete_world() -> TerrainWorld {
    let mut blocks = BlockRegistry::new();
    let terrain = Terrain::new(0, &mut blocks).unwrap();
    let mut options = WorldOptions::default();
    options.threads = Threads::Stepped;
    let mut world = World::new(terrain, GreedyMesher::new(), blocks, options).unwrap();
    while !world.stats().is_complete {
        frame(&mut world, 0.0);
    }
    world
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    criterion.bench_function(
        "world/complete a view from cold, jobs included",
        |bencher| bencher.iter(complete_world),
    );
    let (mut world, mut x) = (complete_world(), 0.0);
    for (name, step) in [
        ("world/update at rest", 0.0),
        ("world/update at 8 blocks a frame", 8.0),
    ] {
        criterion.bench_function(name, |bencher| {
            bencher.iter_custom(|frames| {
                let fly = |_| {
                    x += step;
                    frame(&mut world, x)
                };
                (0..frames).map(fly).sum()
            });
        });
    }
    criterion.final_summary();
}
