//! Steps of the app's bodies, from 1,000 to 10,000. Bodies a second should stay about level.

#[path = "../../../crates/voxweir/src/simulation/physics/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the app uses the rest")]
mod physics;

use std::num::NonZeroUsize;

use criterion::{BatchSize, BenchmarkId, Criterion, Throughput};
use voxweir_voxel::{Block, BlockId, BlockPos, BlockRegistry};

use self::physics::{Body, Physics, Surroundings, cloud};

/// By this step the lower half of the cloud has landed, and the rest is falling on it.
const BUSIEST_STEP: u32 = 80;
/// One small step, repeated, is learnt by the processor's branch predictor and seems too quick.
const STEPS: u64 = 20;

/// Steps over ground with terraces.
fn step(physics: &mut Physics, bodies: &mut Vec<Body>, blocks: &BlockRegistry) -> usize {
    let ground = |at: BlockPos| Some(BlockId::new((at.y < (at.x / 5 + at.z / 7) % 3).into()));
    physics
        .step(bodies, Surroundings::default(), blocks, || ground)
        .pairs
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mut blocks = BlockRegistry::new();
    blocks
        .register(Block::opaque("ground", [0; 3]))
        .expect("the registry is new");
    let mut group = criterion.benchmark_group(format!("simulation/{STEPS} steps"));
    for (count, threads) in [(1000, 1), (3000, 1), (10_000, 1), (10_000, 2)] {
        let mut physics = Physics::new(NonZeroUsize::new(threads).expect("it is not zero"));
        let mut bodies = cloud(count, BlockPos::new(0, 3, 0));
        (0..BUSIEST_STEP).for_each(|_| _ = step(&mut physics, &mut bodies, &blocks));
        group.throughput(Throughput::Elements(STEPS * u64::from(count)));
        group.bench_function(
            BenchmarkId::new(format!("{threads}-threads"), count),
            |bencher| {
                bencher.iter_batched_ref(
                    || bodies.clone(),
                    |bodies| {
                        (0..STEPS)
                            .map(|_| step(&mut physics, bodies, &blocks))
                            .sum::<usize>()
                    },
                    BatchSize::LargeInput,
                );
            },
        );
    }
    group.finish();
    criterion.final_summary();
}
