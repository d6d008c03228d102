//! Reading, editing and lending among ten thousand chunks.

use criterion::{Criterion, Throughput};
use voxweir_benches::tiles::{self, Key, Tile};
use voxweir_chunks::ChunkStore;

/// Times `visit` on every chunk in turn, starting from a wholly owned store.
fn bench<R>(
    criterion: &mut Criterion,
    name: &str,
    visit: impl Fn(&mut ChunkStore<Key, Tile>, &Key) -> R,
) {
    let (mut store, keys) = (tiles::store(), tiles::scattered_keys());
    let mut group = criterion.benchmark_group("chunks");
    group.throughput(Throughput::Elements(keys.len() as u64));
    group.bench_function(name, |bencher| {
        bencher.iter(|| {
            for key in &keys {
                std::hint::black_box(visit(&mut store, key));
            }
        });
    });
}

fn main() {
    let criterion = &mut Criterion::default().configure_from_args();
    bench(criterion, "owned-read", |store, key| {
        store.get(key).unwrap().get(7)
    });
    bench(criterion, "owned-edit", |store, key| {
        store.edit(key).unwrap().toggle(7)
    });
    bench(criterion, "snapshot", |store, key| {
        store.snapshot(key).unwrap()
    });
    bench(criterion, "snapshot-then-copying-edit", |store, key| {
        let snapshot = store.snapshot(key).unwrap();
        store.edit(key).unwrap().toggle(7);
        snapshot
    });
    bench(criterion, "lend-and-give-back", |store, key| {
        let loan = store.lend(*key).unwrap();
        store.give_back(loan).unwrap()
    });
    criterion.final_summary();
}
