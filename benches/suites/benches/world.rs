//! Streaming real terrain. Most of these worlds are stepped, so that the main thread's share can be timed alone.

use std::cell::LazyCell;
use std::fs;
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant};

use criterion::{BatchSize, Criterion};
use voxweir_benches::free_terrain::{FreeMesher, FreeTerrain, Recorder};
use voxweir_mesh::{GreedyMesher, MeshChange, Mesher};
use voxweir_terrain::Terrain;
use voxweir_voxel::{Block, BlockBox, BlockId, BlockRegistry, Generator, Shape};
use voxweir_world::{Budget, Edit, Threads, Viewer, World, WorldOptions};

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

fn new_world() -> TerrainWorld {
    new_world_with(Threads::Stepped)
}

fn new_world_with(threads: Threads) -> TerrainWorld {
    let mut blocks = BlockRegistry::new();
    let terrain = Terrain::new(0, &mut blocks).unwrap();
    let mut options = WorldOptions::default();
    options.threads = threads;
    World::new(terrain, GreedyMesher::new(), blocks, options).unwrap()
}

fn complete_world() -> TerrainWorld {
    let mut world = new_world();
    while !world.stats().is_complete {
        frame(&mut world, 0.0);
    }
    world
}

/// Fills a 512³ box that is half under the ground, and saves it.
fn fill_box(world: &mut TerrainWorld, offset: i32) {
    let min = [0, -256, 0].map(|c| c + offset);
    let blocks = BlockBox::new(min.into(), min.map(|c| c + 511).into());
    let block = world.blocks().find("amber").unwrap();
    world.edit(Edit::Box { blocks, block }).unwrap();
    world.flush().unwrap();
}

/// The main thread's time to place a block on the ground, and for the three updates that show it.
fn place_blocks(criterion: &mut Criterion) {
    let torch = Block::cut_out("torch", [255, 200, 90]).with_shape(Shape::torch());
    for block in [
        Block::opaque("brick", [150; 3]),
        torch.with_emission([14, 12, 8]),
    ] {
        criterion.bench_function(&format!("world/place a {}", block.name()), |bencher| {
            let mut world = new_world_with(Threads::Workers(1));
            while !world.stats().is_complete {
                frame(&mut world, 0.0);
                world.wait(Duration::from_secs(1));
            }
            let block = world.register_block(block.clone()).unwrap();
            let is_air = |&y: &i32| world.block([9, y, 9].into()).is_some_and(BlockId::is_air);
            let position = [9, (0..60).find(is_air).unwrap(), 9].into();
            let mut edit = |block| {
                let start = Instant::now();
                world.set_block(position, block).unwrap();
                let edited = start.elapsed();
                let paced = |_| (frame(&mut world, 0.0), sleep(Duration::from_millis(1))).0;
                edited + (0..3).map(paced).sum::<Duration>()
            };
            bencher.iter_custom(|edits| {
                let place_and_clear = |_| (edit(block), edit(BlockId::AIR)).0;
                (0..edits).map(place_and_clear).sum()
            });
        });
    }
}

/// What it takes to complete a view.
struct Times {
    wall: Duration,
    /// The CPU time of the two threads that do not multiply with the workers.
    streamer: Duration,
    planner: Duration,
}

/// The CPU time of the one thread whose name starts so. Linux alone tells it.
fn cpu_time_of(name: &str) -> Duration {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    let tasks = fs::read_dir("/proc/self/task").expect("this benchmark needs Linux");
    let mut tasks = tasks.map(|task| task.unwrap().path());
    let task = tasks.find(|task| read(task.join("comm")).starts_with(name));
    let times = read(task.expect("the world has that thread").join("schedstat"));
    Duration::from_nanos(times.split(' ').next().unwrap().parse().unwrap())
}

/// From cold to the app's default view on a GPU, with one worker and updates that do not wait for frames.
fn time_wide_view<G: Generator, M: Mesher>(
    generator: impl FnOnce(Terrain) -> G,
    mesher: M,
) -> Times {
    let mut blocks = BlockRegistry::new();
    let terrain = Terrain::new(0, &mut blocks).unwrap();
    let viewer = Viewer::new(terrain.viewpoint().position, 8192.0).unwrap();
    let viewers = [viewer.with_detail_distance(384.0).unwrap()];
    let mut options = WorldOptions::default();
    options.threads = Threads::Workers(1);
    let mut world = World::new(generator(terrain), mesher, blocks, options).unwrap();
    let start = Instant::now();
    while !world.stats().is_complete {
        world.wait(Duration::from_secs(1));
        let changes = world
            .update(&viewers, Budget::UNLIMITED)
            .into_iter()
            .flatten();
        changes
            .filter_map(MeshChange::into_mesh)
            .for_each(|mesh| world.recycle(mesh));
    }
    Times {
        wall: start.elapsed(),
        streamer: cpu_time_of("voxweir-stream"),
        planner: cpu_time_of("voxweir-lane0"),
    }
}

/// The real time over a thread's free time is how many workers that thread can keep busy.
fn feed_workers(criterion: &mut Criterion) {
    criterion.bench_function("world/feed/real generator and mesher", |bencher| {
        let once = |_| time_wide_view(|terrain| terrain, GreedyMesher::new()).wall;
        bencher.iter_custom(|views| (0..views).map(once).sum());
    });
    let recording = LazyCell::new(|| {
        let notes = Arc::new(Mutex::default());
        time_wide_view(
            |terrain| Recorder(terrain, notes.clone()),
            GreedyMesher::new(),
        );
        Arc::new(std::mem::take(&mut *notes.lock().unwrap()))
    });
    let mut time_free = |name: &str, pick: fn(Times) -> Duration| {
        criterion.bench_function(&format!("world/feed/free, {name}"), |bencher| {
            let free = |terrain| FreeTerrain::new(terrain, Arc::clone(&recording));
            let once = |_| pick(time_wide_view(free, FreeMesher(GreedyMesher::new())));
            bencher.iter_custom(|views| (0..views).map(once).sum());
        });
    };
    time_free("wall time", |times| times.wall);
    time_free("the streamer's CPU time", |times| times.streamer);
    time_free("the planner's CPU time", |times| times.planner);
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
    for (name, offset) in [
        ("world/fill and flush a 512 box, aligned to chunks", 0),
        ("world/fill and flush a 512 box, unaligned", 13),
    ] {
        criterion.bench_function(name, |bencher| {
            let fill = |world: &mut TerrainWorld| fill_box(world, offset);
            bencher.iter_batched_ref(new_world, fill, BatchSize::PerIteration);
        });
    }
    place_blocks(&mut criterion);
    feed_workers(&mut criterion);
    criterion.final_summary();
}
