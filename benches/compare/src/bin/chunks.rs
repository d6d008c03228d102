//! Looks up and reads owned chunks, against a bare hash map and against a mutex for each chunk.
//!
//! All three hash with foldhash, and have the same keys and payloads.

use std::sync::{Arc, Mutex};

use hashbrown::HashMap;
use voxweir_benches::tiles::{self, Key, Tile};
use voxweir_compare::{Suite, TimeUnit};

#[inline(never)]
fn read_all(keys: &[Key], read: impl Fn(&Key, usize) -> Option<u64>) -> u64 {
    let keys = std::hint::black_box(keys).iter().enumerate();
    keys.map(|(index, key)| read(key, index).expect("every key is present"))
        .sum()
}

fn main() {
    let mut suite = Suite::from_arguments("chunks");
    let keys = tiles::scattered_keys();
    let unit = TimeUnit::nanoseconds().per(keys.len(), "read");

    let store = tiles::store();
    let ours = || read_all(&keys, |key, index| Some(store.get(key)?.get(index)));

    let bare: HashMap<Key, Tile> = tiles::all().collect();
    let theirs = || read_all(&keys, |key, index| Some(bare.get(key)?.get(index)));
    assert_eq!(ours(), theirs());
    suite
        .row("owned-read", "hashbrown")
        .time(unit.clone(), ours, theirs);

    // The `Arc` is what lets a worker hold a chunk while the map changes. No lock is ever contended.
    let locked: HashMap<Key, Arc<Mutex<Tile>>> = tiles::all()
        .map(|(key, tile)| (key, Arc::new(Mutex::new(tile))))
        .collect();
    let theirs = || {
        read_all(&keys, |key, index| {
            Some(locked.get(key)?.lock().ok()?.get(index))
        })
    };
    assert_eq!(ours(), theirs());
    suite
        .row("owned-read", "mutex-per-chunk")
        .time(unit, ours, theirs);

    suite.finish();
}
