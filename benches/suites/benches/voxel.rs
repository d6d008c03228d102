//! The cost of packing and editing chunks, casting rays, and building models.

use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_main};
use voxweir_voxel::{
    BlockId, BlockPos, CHUNK_VOLUME, Chunk, ChunkKey, Generator, Model, ModelGenerator, Ray,
    VoxelPos,
};

/// Bumpy ground of five layers, between heights 8 and 24.
fn layer_at(BlockPos { x, y, z }: BlockPos) -> u8 {
    let height = 8 + (x.rem_euclid(16) - 8).abs() + (z.rem_euclid(32) - 16).abs() / 2;
    (height - y).clamp(0, 5) as u8
}

fn block_at(position: BlockPos) -> BlockId {
    BlockId::new(layer_at(position).into())
}

fn chunks(criterion: &mut Criterion) {
    let key = ChunkKey::new(0, [0; 3]);
    let mut indices = [0; CHUNK_VOLUME];
    VoxelPos::all().for_each(|voxel| indices[voxel.index()] = layer_at(key.block_at(voxel)));
    let blocks = indices.map(|index| BlockId::new(index.into()));
    let palette = [0, 1, 2, 3, 4, 5].map(BlockId::new);
    let chunk = Chunk::from_blocks(&blocks);

    let mut group = criterion.benchmark_group("voxel/chunk");
    group.throughput(Throughput::Elements(CHUNK_VOLUME as u64));
    group.bench_function("from-blocks", |bencher| {
        bencher.iter(|| Chunk::from_blocks(black_box(&blocks)))
    });
    group.bench_function("from-indices", |bencher| {
        bencher.iter(|| Chunk::from_indices(&palette, black_box(&indices)));
    });
    group.bench_function("get", |bencher| {
        bencher.iter(|| black_box(&chunk).non_air().count())
    });
    group.bench_function("set", |bencher| {
        let overwrite = |chunk: &mut Chunk| {
            VoxelPos::all().for_each(|voxel| _ = chunk.set(voxel, palette[voxel.index() % 4]));
        };
        bencher.iter_batched_ref(|| chunk.clone(), overwrite, BatchSize::SmallInput);
    });
}

fn rays(criterion: &mut Criterion) {
    let ray = Ray::new([0.5, 100.5, 0.5], [1.0, -0.2, 0.6]).expect("the ray is finite");
    criterion.bench_function("voxel/ray-to-the-ground", |bencher| {
        bencher
            .iter(|| black_box(ray).cast(1000.0, |at| Some(block_at(at)), |block| !block.is_air()));
    });
}

fn models(criterion: &mut Criterion) {
    let positions = (0..128 * 128 * 24).map(|i| BlockPos::new(i % 128, i >> 14, i / 128 % 128));
    let solid = positions.map(|position| (position, block_at(position)));
    let blocks: Vec<_> = solid.filter(|(_, block)| !block.is_air()).collect();
    let model: Model = blocks.iter().copied().collect();

    let mut group = criterion.benchmark_group("voxel/model");
    group.throughput(Throughput::Elements(model.block_count()));
    group.bench_function("build", |bencher| {
        bencher.iter(|| blocks.iter().copied().collect::<Model>())
    });
    group.bench_function("iterate", |bencher| {
        bencher.iter(|| model.iter().for_each(|block| _ = black_box(block)));
    });
    group.bench_function("downsample", |bencher| {
        bencher.iter_batched(|| model.clone(), ModelGenerator::new, BatchSize::SmallInput);
    });
    group.finish();

    let world = ModelGenerator::new(model);
    criterion.bench_function("voxel/model/coarse-chunk", |bencher| {
        bencher.iter(|| world.generate(black_box(ChunkKey::new(2, [0; 3])), &()));
    });
}

fn suite() {
    let criterion = &mut Criterion::default().configure_from_args();
    chunks(criterion);
    rays(criterion);
    models(criterion);
}

criterion_main!(suite);
