//! The rewindable map: what a commit costs as the map grows, and as the change does.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use voxweir_benches::rewind::{SharedMap, frames};
use voxweir_rewind::TimePoint;

const ENTRIES: u64 = 100_000;

fn commit_and_pull(criterion: &mut Criterion) {
    // With the changes fixed, a larger map should add nothing but cache misses.
    let sizes = [10_000, ENTRIES, 1_000_000];
    let by_size = [10, 1000]
        .into_iter()
        .flat_map(|changes| sizes.map(|entries| (changes, entries)));
    let mut group = criterion.benchmark_group("rewind/commit-pull");
    for (changes, entries) in by_size.chain([(0, ENTRIES), (100, ENTRIES), (10_000, ENTRIES)]) {
        group.throughput(Throughput::Elements(changes));
        let mut scene = None;
        group.bench_function(
            BenchmarkId::new(format!("{changes}-changes"), entries),
            |bencher| {
                let (map, frames) = scene
                    .get_or_insert_with(|| (SharedMap::new(entries), frames(changes, entries)));
                let mut frames = frames.iter().cycle().zip(1..);
                bencher.iter(|| {
                    let (keys, value) = frames.next().expect("the frames are a cycle");
                    map.commit(keys.iter().copied(), value);
                    map.pull().len()
                });
            },
        );
    }
}

fn reading_and_rollback(criterion: &mut Criterion) {
    let (mut map, frames) = (SharedMap::new(ENTRIES), frames(1000, ENTRIES));
    for keys in &frames {
        map.commit(keys.iter().copied(), 1);
    }
    let view = map.pull();
    criterion.bench_function("rewind/lookup-1000", |bencher| {
        bencher.iter(|| {
            black_box(&frames[0])
                .iter()
                .filter_map(|key| view.get(key))
                .sum::<u64>()
        });
    });
    criterion.bench_function("rewind/snapshot-100000", |bencher| {
        bencher.iter(|| {
            map.publisher
                .subscribe()
                .pull_latest()
                .map(|pull| pull.view().len())
        });
    });
    let fork = TimePoint::new(frames.len() as u64 - 8);
    criterion.bench_function("rewind/rewrite-8-frames-and-pull", |bencher| {
        bencher.iter(|| {
            map.publisher
                .checkout(fork)
                .expect("the history reaches that far");
            for keys in &frames[..8] {
                map.commit(keys.iter().copied(), 2);
            }
            map.pull().len()
        });
    });
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    commit_and_pull(&mut criterion);
    reading_and_rollback(&mut criterion);
    criterion.final_summary();
}
