//! The cost of terrain: whole columns of chunks at each level, and the small queries.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_main};
use voxweir_terrain::Terrain;
use voxweir_voxel::{BlockPos, BlockRegistry, ChunkKey, Generator};

/// Regions spread widely enough to hold a fair mix of sea, plain, forest and mountain.
fn regions(level: u8) -> impl Iterator<Item = ChunkKey> {
    let spacing = 1_733.max(32 << level);
    (0..64).map(move |i| {
        let block = BlockPos::new((i % 8 - 4) * spacing, 0, (i / 8 - 4) * spacing);
        ChunkKey::containing(block, level)
    })
}

/// Makes every chunk from below the caves to the sky, and counts those that are not uniform.
fn generate_column(terrain: &Terrain, name: ChunkKey) -> u64 {
    let region = terrain.generate_region(name);
    let keys = (-3..).map(|y| name.offset([0, y, 0]));
    let chunks = keys
        .take_while(|&key| !terrain.is_air(key))
        .map(|key| black_box(terrain.generate(key, &region)));
    chunks.filter(|chunk| chunk.as_uniform().is_none()).count() as u64
}

fn suite() {
    let mut criterion = Criterion::default().configure_from_args();
    let terrain = Terrain::new(0, &mut BlockRegistry::new()).expect("the registry is empty");

    // An element is a chunk that is not uniform. It bears the cost of its region and of the rest.
    let mut group = criterion.benchmark_group("terrain/surface-chunks");
    for level in [0, 1, 2, 3, 5, 8] {
        let all = || {
            regions(level)
                .map(|name| generate_column(&terrain, name))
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
}

criterion_main!(suite);
