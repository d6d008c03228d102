//! Meshes packed chunks, as a world does. A throughput is in chunks that are not skipped.

use std::collections::HashMap;
use std::hint::black_box;

use criterion::{Criterion, Throughput};
use voxweir_benches::mesh::{Scene, blocks};
use voxweir_mesh::{GreedyMesher, Mesher, Neighbourhood, SimdLevel};
use voxweir_voxel::{CHUNK_SIZE, Chunk, ChunkKey};

const SIZE: [i32; 3] = [128, 64, 128];

fn mesh_scene(criterion: &mut Criterion, name: &str, scene: &Scene) {
    let (blocks, air) = (blocks(), Chunk::default());
    let keys: Vec<_> = scene
        .cubes(CHUNK_SIZE)
        .map(|coords| ChunkKey::new(0, coords))
        .collect();
    let chunks: HashMap<_, _> = keys
        .iter()
        .map(|&key| (key, scene.chunk(key.coords())))
        .collect();
    let gather = |&key| {
        Neighbourhood::from_fn(key, |offset| {
            chunks.get(&key.offset(offset)).unwrap_or(&air)
        })
    };
    let jobs: Vec<_> = keys
        .iter()
        .map(gather)
        .filter(|job| *job.centre() != air)
        .collect();

    let mut group = criterion.benchmark_group(format!("mesh/{name}"));
    group.throughput(Throughput::Elements(jobs.len() as u64));
    let widest = GreedyMesher::new();
    let levels =
        SimdLevel::supported().map(|level| (format!("{level:?}"), widest.with_simd_limit(level)));
    for (variant, mesher) in
        levels.chain([("no-occlusion".into(), widest.with_ambient_occlusion(false))])
    {
        let (mut scratch, mut out) = Default::default();
        group.bench_function(variant.to_lowercase(), |bencher| {
            bencher.iter(|| {
                for job in &jobs {
                    mesher.mesh(job, &blocks, &mut scratch, &mut out);
                    black_box(&out);
                }
            });
        });
    }
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    mesh_scene(&mut criterion, "hills", &Scene::hills(SIZE));
    mesh_scene(&mut criterion, "coast", &Scene::coast(SIZE));
    mesh_scene(&mut criterion, "caves", &Scene::caves(SIZE));
    mesh_scene(&mut criterion, "200-colours", &Scene::painted(SIZE, 200));
    mesh_scene(&mut criterion, "600-colours", &Scene::painted(SIZE, 600));
    criterion.final_summary();
}
