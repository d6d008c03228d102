//! The cost of terrain: whole columns of chunks at each level, and the small queries.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_main};
use voxweir_terrain::{HeightField, Heightmap, HeightmapOptions, Terrain};
use voxweir_voxel::{BlockPos, BlockRegistry, ChunkKey, Generator};

const BENEATH_THE_CAVES: i32 = -3;

/// Regions spread widely enough to hold a fair mix of sea, plain, forest and mountain.
fn regions(level: u8) -> impl Iterator<Item = ChunkKey> {
    let spacing = 1_733.max(32 << level);
    (0..64).map(move |i| {
        let block = BlockPos::new((i % 8 - 4) * spacing, 0, (i / 8 - 4) * spacing);
        ChunkKey::containing(block, level)
    })
}

/// Makes every chunk from `lowest` to the sky, and counts those that are not uniform.
fn generate_column(terrain: &impl Generator, name: ChunkKey, lowest: i32) -> u64 {
    let region = terrain.generate_region(name);
    let keys = (lowest..).map(|y| name.offset([0, y, 0]));
    let chunks = keys
        .take_while(|&key| !terrain.is_air(key))
        .map(|key| black_box(terrain.generate(key, &region)));
    chunks.filter(|chunk| chunk.as_uniform().is_none()).count() as u64
}

/// Ridges at three sizes, 513 pixels square, which are 32 blocks apart.
fn heightmap_cases(criterion: &mut Criterion) {
    let ridge = |at: u32, period: u32| (at % period).abs_diff(period / 2);
    let level = |x, z| ridge(x + z, 190) * ridge(x, 310) + 90 * ridge(z, 43) + 70 * ridge(x, 11);
    let levels: Vec<_> = (0..513 * 513)
        .map(|i| level(i % 513, i / 513) as u16)
        .collect();
    let field = HeightField::from_grey([513; 2], &levels).expect("the size is right");
    let mut options = HeightmapOptions::default();
    (options.height, options.scale) = (1500, 32);
    let make = || Heightmap::new(field.clone(), options, &mut BlockRegistry::new());
    let heightmap = make().expect("the scale is in range");
    let regions = |level| {
        let block = |i: i32| BlockPos::new(i % 8 * 2039, 0, i / 8 * 2039);
        (0..64).map(move |i| ChunkKey::containing(block(i), level))
    };

    let mut group = criterion.benchmark_group("terrain/heightmap");
    group.throughput(Throughput::Elements(levels.len() as u64));
    group.bench_function("prepare-pixels", |bencher| bencher.iter(make));
    group.throughput(Throughput::Elements(regions(0).count() as u64));
    group.bench_function("is-air", |bencher| {
        let is_air = |name: &ChunkKey| heightmap.is_air(black_box(name.offset([0, 20, 0])));
        bencher.iter(|| regions(0).filter(is_air).count());
    });
    for level in [0, 3, 6] {
        let column = |name| generate_column(&heightmap, name, 0);
        let all = || regions(level).map(column).sum::<u64>();
        group.throughput(Throughput::Elements(all()));
        group.bench_function(BenchmarkId::new("surface-chunks", level), |bencher| {
            bencher.iter(all)
        });
    }
}

fn suite() {
    let mut criterion = Criterion::default().configure_from_args();
    let terrain = Terrain::new(0, &mut BlockRegistry::new()).expect("the registry is empty");

    // An element is a chunk that is not uniform. It bears the cost of its region and of the rest.
    let mut group = criterion.benchmark_group("terrain/surface-chunks");
    for level in [0, 1, 2, 3, 5, 8] {
        let all = || {
            regions(level)
                .map(|name| generate_column(&terrain, name, BENEATH_THE_CAVES))
                .sum::<u64>()
        };
        group.throughput(Throughput::Elements(all()));
        group.bench_function(BenchmarkId::new("level", level), |bencher| {
            bencher.iter(all)
        });
    }
    group.finish();

    let mut group = criterion.benchmark_group("terrain/queries");
    group.throughput(Throughput::Elements(regions(0).count() as u64));
    group.bench_function("is-air", |bencher| {
        let is_air = |name: &ChunkKey| terrain.is_air(black_box(name.offset([0, 6, 0])));
        bencher.iter(|| regions(0).filter(is_air).count());
    });
    group.bench_function("surface-height", |bencher| {
        let height = |name: ChunkKey| terrain.surface_height(name.origin().x, name.origin().z);
        bencher.iter(|| regions(0).map(height).sum::<i32>());
    });
    group.finish();

    criterion.bench_function("terrain/viewpoint", |bencher| {
        bencher.iter(|| terrain.viewpoint())
    });

    heightmap_cases(&mut criterion);
}

criterion_main!(suite);
