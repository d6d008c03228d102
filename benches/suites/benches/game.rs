//! What a game's data, its events and its boxes of blocks cost the main thread.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use criterion::{BenchmarkId, Criterion, Throughput};
use voxweir_terrain::Terrain;
use voxweir_voxel::{BlockBox, BlockId, BlockPos, BlockRegistry, Turn, Volume};
use voxweir_world::{Budget, Edit, Event, NoMesher, Threads, World, WorldOptions};

type TerrainWorld = World<Terrain, NoMesher>;

/// Sixty-four chunks of rock, ground and sky, and the room to move them by a few blocks.
const SIDE: i32 = 128;
const CORNER: BlockPos = BlockPos::new(0, -64, 0);
const MARGIN: i32 = 13;

fn cube(shift: i32) -> BlockBox {
    BlockBox::new(
        CORNER.offset([shift; 3]),
        CORNER.offset([shift + SIDE - 1; 3]),
    )
}

fn update(world: &mut TerrainWorld) {
    drop(world.update(&[], Budget::UNLIMITED));
}

fn settle(world: &mut TerrainWorld) {
    update(world);
    while world.step() || !world.stats().is_complete {
        update(world);
    }
}

fn loaded_world() -> TerrainWorld {
    let mut blocks = BlockRegistry::new();
    let terrain = Terrain::new(0, &mut blocks).unwrap();
    let mut options = WorldOptions::default();
    (options.threads, options.autosave) = (Threads::Stepped, None);
    let mut world = World::new(terrain, NoMesher, blocks, options).unwrap();
    world.load_area(cube(0).union(cube(MARGIN))).unwrap();
    settle(&mut world);
    world
}

/// Scattered over the cube, with none twice.
fn spot(number: u32) -> BlockPos {
    let index = number.wrapping_mul(0x9e37_79b1);
    CORNER.offset([0, 7, 14].map(|shift| (index >> shift) as i32 & (SIDE - 1)))
}

/// A world in which this many blocks, and as many keys, have saved data.
fn stocked_world(count: u32) -> TerrainWorld {
    let mut world = loaded_world();
    for number in 0..count {
        let for_block = Edit::block_data(spot(u32::MAX - number), [1; 64]);
        let for_key = Edit::world_data(format!("player/{number}"), [1; 64]);
        (world.edit_unrecorded(Edit::transaction([for_block, for_key]))).unwrap();
    }
    world.flush().unwrap();
    settle(&mut world);
    world
}

/// A frame that sets so many blocks, in a world that uses neither feature, or has data that stays as it is, or reads events.
fn frames(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("game/frame");
    for (name, stock, has_reader) in [
        ("plain", 0, false),
        ("beside 10,000 data", 10_000, false),
        ("reading events", 0, true),
    ] {
        for count in [0, 10, 1000] {
            group.bench_function(BenchmarkId::new(name, count), |bencher| {
                let mut world = stocked_world(stock);
                let (mut reader, mut round) = (has_reader.then(|| world.event_reader()), 0);
                bencher.iter(|| {
                    round ^= 1;
                    let block = BlockId::new(1 + round);
                    for position in (0..count).map(spot) {
                        world
                            .edit_unrecorded(Edit::Set { position, block })
                            .unwrap();
                    }
                    update(&mut world);
                    for event in reader.as_mut().map_or(Vec::new(), |it| world.events(it)) {
                        if let Event::BlocksChanged(changes) = event {
                            changes.iter().for_each(|change| _ = black_box(change));
                        }
                    }
                    while world.step() {}
                });
            });
        }
    }
}

/// Transactions that each change a block's data and a key's, and then their commit to a storage in memory.
fn transactions(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("game/transactions");
    for stock in [0, 10_000] {
        for count in [1, 10, 1000] {
            let id = BenchmarkId::new(format!("beside {stock} data"), count);
            group.bench_function(id, |bencher| {
                let (mut world, mut round) = (stocked_world(stock), 0_u8);
                let keys = Vec::from_iter((0..count).map(|it| Arc::from(format!("chest/{it}"))));
                bencher.iter(|| {
                    round ^= 1;
                    for (position, key) in (0..count).map(spot).zip(&keys) {
                        let for_block = Edit::block_data(position, [round; 64]);
                        let for_key = Edit::world_data(Arc::<str>::clone(key), [round; 64]);
                        (world.edit_unrecorded(Edit::transaction([for_block, for_key]))).unwrap();
                    }
                    world.flush().unwrap();
                });
            });
        }
    }
}

/// The main thread's time to accept an edit and to apply all of it.
fn time_to_apply(world: &mut TerrainWorld, edit: Edit) -> Duration {
    let start = Instant::now();
    world.edit_unrecorded(edit).unwrap();
    while world.stats().pending > 0 {
        update(world);
    }
    let time = start.elapsed();
    settle(world);
    time
}

fn boxes(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("game/box");
    group.throughput(Throughput::Elements(SIDE.pow(3) as u64));
    let mut world = loaded_world();
    let ground = world.copy(cube(0)).unwrap();
    let mut array = ground.blocks().to_vec();
    group.bench_function("a plain copy", |bencher| {
        bencher.iter(|| black_box(&mut array).copy_from_slice(ground.blocks()));
    });
    for (name, shift) in [("aligned", 0), ("unaligned", MARGIN)] {
        group.bench_function(format!("read, {name}"), |bencher| {
            bencher.iter(|| world.read_blocks(cube(shift), black_box(&mut array)));
        });
    }
    group.bench_function("copy", |bencher| bencher.iter(|| world.copy(cube(0))));
    group.bench_function("turn", |bencher| {
        bencher.iter(|| ground.turned(Turn::clockwise(1), world.blocks()));
    });

    let mut noise = ground.clone();
    for (index, block) in (0_u32..).zip(noise.blocks_mut()) {
        *block = BlockId::new((index.wrapping_mul(index ^ 0x9e37_79b9) >> 29) as u16);
    }
    let noise_paste = Edit::paste(noise.clone(), CORNER);
    for (kind, volume) in [("terrain", ground), ("noise", noise)] {
        // Each paste replaces the other, so that every chunk changes.
        let flipped = volume.turned(Turn::MIRROR_Y, world.blocks()).unwrap();
        let volumes = [volume, flipped].map(Arc::<Volume>::new);
        let mut next = volumes.iter().cycle();
        for (name, shift) in [("aligned", 0), ("unaligned", MARGIN)] {
            group.bench_function(format!("write {kind}, {name}"), |bencher| {
                bencher.iter_custom(|pastes| {
                    let paste = |volume| Edit::paste(Arc::clone(volume), cube(shift).min());
                    let edits = next.by_ref().take(pastes as usize).map(paste);
                    edits.map(|edit| time_to_apply(&mut world, edit)).sum()
                });
            });
        }
    }
    time_to_apply(&mut world, noise_paste);
    group.bench_function("read noise", |bencher| {
        bencher.iter(|| world.read_blocks(cube(0), black_box(&mut array)));
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    frames(&mut criterion);
    transactions(&mut criterion);
    boxes(&mut criterion);
    criterion.final_summary();
}
