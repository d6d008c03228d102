//! Models of a program that reaches a shared storage while a world's IO thread uses it.

#![cfg(all(loom, feature = "loom"))]

use loom::thread;
use voxweir_runtime::SharedStorage;
use voxweir_runtime::voxel::{BlockRegistry, Chunk, ChunkKey, MemoryStorage, Storage};

fn keys() -> [ChunkKey; 2] {
    [0, 1].map(|x| ChunkKey::new(0, [x, 0, 0]))
}

fn write_both(storage: &mut impl Storage) {
    let batch = keys().map(|key| (key, &Chunk::AIR));
    storage.write(&batch, &BlockRegistry::new()).unwrap();
}

type Shared = SharedStorage<MemoryStorage>;

/// Runs two calls at once and then a check. Each call takes a turn on the spawned thread, because
/// loom lets only that one arrive while the lock is held.
fn race(start: fn(&mut Shared), calls: [fn(&mut Shared); 2], check: fn(&mut Shared)) {
    for [here, there] in [calls, [calls[1], calls[0]]] {
        loom::model(move || {
            let mut storage = SharedStorage::new(MemoryStorage::default());
            start(&mut storage);
            let mut other = storage.clone();
            let spawned = thread::spawn(move || there(&mut other));
            here(&mut storage);
            spawned.join().unwrap();
            assert!(!storage.is_shared());
            check(&mut storage);
        });
    }
}

fn count_stored(storage: &Shared) -> usize {
    storage.with(|it| {
        keys()
            .iter()
            .filter_map(|&key| it.read(key).unwrap())
            .count()
    })
}

#[test]
fn the_program_sees_all_of_a_batch_or_none() {
    race(
        |_| {},
        [write_both, |storage| assert_ne!(count_stored(storage), 1)],
        |storage| assert_eq!(count_stored(storage), 2),
    );
}

#[test]
fn a_listing_lacks_the_old_unlisted_chunk_or_the_new_one() {
    race(
        |storage| {
            write_both(storage);
            storage.unlist([keys()[0]].into());
        },
        [
            |storage| storage.unlist([keys()[1]].into()),
            |storage| assert_eq!(storage.keys().unwrap().len(), 1),
        ],
        |storage| assert_eq!(storage.keys().unwrap(), [keys()[0]]),
    );
}

#[test]
fn a_listing_has_all_of_a_batch_or_none() {
    race(
        |_| {},
        [write_both, |storage| {
            assert_ne!(storage.keys().unwrap().len(), 1)
        }],
        |storage| assert_eq!(count_stored(storage), 2),
    );
}
