//! The cost of writing batches of terrain to a save, of reading it, and of opening one.

use criterion::{Criterion, Throughput, criterion_main};
use voxweir_save::{Save, verify};
use voxweir_terrain::Terrain;
use voxweir_voxel::{BlockPos, BlockRegistry, Chunk, ChunkKey, Generator};

const CHUNKS: i32 = 256;

/// Chunks that the ground passes through, which are the ones that people edit.
fn surface(blocks: &mut BlockRegistry) -> Vec<(ChunkKey, Chunk)> {
    let terrain = Terrain::new(0, blocks).expect("the registry is new");
    let chunk_at = |i| {
        let (x, z) = (i % 16 * 32, i / 16 * 32);
        let key = ChunkKey::containing(BlockPos::new(x, terrain.surface_height(x, z), z), 0);
        (
            key,
            terrain.generate(key, &terrain.generate_region(terrain.region_of(key))),
        )
    };
    (0..CHUNKS).map(chunk_at).collect()
}

fn suite() {
    let mut criterion = Criterion::default().configure_from_args();
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let path = folder.path().join("bench.voxweir");
    let mut blocks = BlockRegistry::new();
    let chunks = surface(&mut blocks);
    let batch: Vec<_> = chunks.iter().map(|(key, chunk)| (*key, chunk)).collect();
    let mut save = Save::create(&path, &[], &blocks).unwrap();
    save.write_chunks(&batch, &blocks).unwrap();
    assert!(
        batch
            .iter()
            .all(|&(key, chunk)| save.read_chunk(key).unwrap().as_ref() == Some(chunk))
    );

    let mut group = criterion.benchmark_group("save");
    group.throughput(Throughput::Elements(CHUNKS as u64));
    group.bench_function("read", |bencher| {
        bencher.iter(|| {
            batch
                .iter()
                .filter_map(|&(key, _)| save.read_chunk(key).unwrap())
                .count()
        })
    });
    group.bench_function("open", |bencher| {
        bencher.iter(|| Save::open_read_only(&path).unwrap())
    });
    group.bench_function("verify", |bencher| bencher.iter(|| verify(&path).unwrap()));
    // SQLite does not write what is there already, so each round gives every key another chunk.
    let mut round = 0;
    for size in [1, 16, CHUNKS as usize] {
        group.throughput(Throughput::Elements(size as u64));
        group.bench_function(format!("write-and-sync/{size}"), |bencher| {
            bencher.iter(|| {
                round += 1;
                let moved: Vec<_> = (0..size)
                    .map(|i| (batch[i].0, batch[(i + round) % batch.len()].1))
                    .collect();
                save.write_chunks(&moved, &blocks).unwrap();
            })
        });
    }
    group.finish();
}

criterion_main!(suite);
