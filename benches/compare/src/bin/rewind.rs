//! The rewindable map against left-right, evmap, a ring of imbl's snapshots, and a plain hash table.
//!
//! Every side maps `u64` to `u64` with the same hasher, and runs writer and reader on one thread, so
//! no writer ever has a reader to wait for. Only ours also yields the list of what changed.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::hint::black_box;
use std::sync::Mutex;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use imbl::shared_ptr::DefaultSharedPtr;
use left_right::Absorb;
use voxweir_benches::rewind::{FRAMES_KEPT, SharedMap, changed_keys, frames, key};
use voxweir_compare::{Suite, TimeUnit};

const ENTRIES: u64 = 100_000;
const CHANGES: u64 = 1000;

trait Contender {
    /// Sets `keys` to `value`, publishes, and brings the reader up to date.
    fn play(&mut self, keys: &[u64], value: u64);
    /// What the reader sees.
    fn read(&self, key: u64) -> Option<u64>;
}

impl Contender for SharedMap {
    fn play(&mut self, keys: &[u64], value: u64) {
        self.commit(keys.iter().copied(), value);
        self.pull();
    }

    fn read(&self, key: u64) -> Option<u64> {
        self.subscriber.view().get(&key).copied()
    }
}

struct Evmap {
    writer: evmap::handles::WriteHandle<u64, u64, (), DefaultHashBuilder>,
    reader: evmap::handles::ReadHandle<u64, u64, (), DefaultHashBuilder>,
}

impl Evmap {
    fn new() -> Self {
        // SAFETY: `u64` hashes and compares deterministically, and clones of this hasher agree.
        let (writer, reader) = unsafe { evmap::with_hasher((), DefaultHashBuilder::default()) };
        Self { writer, reader }
    }
}

impl Contender for Evmap {
    fn play(&mut self, keys: &[u64], value: u64) {
        for &key in keys {
            self.writer.update(key, value);
        }
        self.writer.publish();
    }

    fn read(&self, key: u64) -> Option<u64> {
        self.reader.get_one(&key).map(|value| *value)
    }
}

/// One of left-right's two copies.
#[derive(Clone, Default)]
struct Table(HashMap<u64, u64>);

/// An operation is a whole frame's writes, which spares left-right a log entry for each.
impl Absorb<Vec<(u64, u64)>> for Table {
    fn absorb_first(&mut self, writes: &mut Vec<(u64, u64)>, _: &Self) {
        for &(key, value) in &*writes {
            match self.0.get_mut(&key) {
                Some(held) => *held = value,
                None => drop(self.0.insert(key, value)),
            }
        }
    }

    fn sync_with(&mut self, first: &Self) {
        self.clone_from(first);
    }
}

/// A copy that takes writes as we do: a batch at a time, with its buckets prefetched.
#[derive(Clone, Default)]
struct PrefetchingTable(HashTable<(u64, u64)>, DefaultHashBuilder);

impl Absorb<Vec<(u64, u64)>> for PrefetchingTable {
    fn absorb_first(&mut self, writes: &mut Vec<(u64, u64)>, _: &Self) {
        let Self(table, hasher) = self;
        for batch in writes.chunks(128) {
            #[cfg(target_arch = "x86_64")]
            for (key, _) in batch {
                use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
                if let Some(likely) = table.find(hasher.hash_one(key), |_| true) {
                    // SAFETY: every x86-64 processor has the instruction, and it changes no memory.
                    unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(likely).cast()) };
                }
            }
            for &(key, value) in batch {
                let hash = hasher.hash_one(key);
                match table.find_mut(hash, |held| held.0 == key) {
                    Some(held) => held.1 = value,
                    None => _ = table.insert_unique(hash, (key, value), |it| hasher.hash_one(it.0)),
                }
            }
        }
    }

    fn sync_with(&mut self, first: &Self) {
        self.clone_from(first);
    }
}

trait Copied: Absorb<Vec<(u64, u64)>> + Default {
    fn get(&self, key: u64) -> Option<u64>;
}

impl Copied for Table {
    fn get(&self, key: u64) -> Option<u64> {
        self.0.get(&key).copied()
    }
}

impl Copied for PrefetchingTable {
    fn get(&self, key: u64) -> Option<u64> {
        Some(self.0.find(self.1.hash_one(key), |held| held.0 == key)?.1)
    }
}

struct LeftRight<T: Copied> {
    writer: left_right::WriteHandle<T, Vec<(u64, u64)>>,
    reader: left_right::ReadHandle<T>,
}

impl<T: Copied> LeftRight<T> {
    fn new() -> Self {
        let (writer, reader) = left_right::new();
        Self { writer, reader }
    }
}

impl<T: Copied> Contender for LeftRight<T> {
    fn play(&mut self, keys: &[u64], value: u64) {
        let writes = keys.iter().map(|&key| (key, value)).collect();
        self.writer.append(writes).publish();
    }

    fn read(&self, key: u64) -> Option<u64> {
        self.reader.enter()?.get(key)
    }
}

type Persistent = imbl::GenericHashMap<u64, u64, DefaultHashBuilder, DefaultSharedPtr>;

#[derive(Default)]
struct Imbl {
    workspace: Persistent,
    ring: Mutex<VecDeque<Persistent>>,
    view: Persistent,
}

impl Contender for Imbl {
    fn play(&mut self, keys: &[u64], value: u64) {
        for &key in keys {
            self.workspace.insert(key, value);
        }
        let mut ring = self.ring.lock().expect("nothing panics");
        ring.truncate(FRAMES_KEPT - 1);
        ring.push_front(self.workspace.clone());
        self.view = ring[0].clone();
    }

    fn read(&self, key: u64) -> Option<u64> {
        self.view.get(&key).copied()
    }
}

/// A closure that plays the next frame each time that it is called.
fn playing<'a>(side: &'a mut impl Contender, frames: &'a [Vec<u64>]) -> impl FnMut() + 'a {
    let mut frames = frames.iter().cycle().zip(1..);
    move || {
        let (keys, value) = frames.next().expect("the frames are a cycle");
        side.play(keys, value);
        assert_eq!(side.read(keys[0]), Some(value));
    }
}

fn race_commits(suite: &mut Suite, name: &str, mut peer: impl Contender) {
    let all_keys: Vec<u64> = (0..ENTRIES).map(key).collect();
    let (mut ours, frames) = (SharedMap::new(ENTRIES), frames(CHANGES, ENTRIES));
    peer.play(&all_keys, 0);
    for (keys, value) in frames.iter().zip(1..) {
        ours.play(keys, value);
        peer.play(keys, value);
    }
    assert!(all_keys.iter().all(|&key| ours.read(key) == peer.read(key)));
    let unit = TimeUnit::microseconds();
    suite.row("commit-pull", name).in_cpu_time().time(
        unit,
        playing(&mut ours, &frames),
        playing(&mut peer, &frames),
    );
}

fn race_lookups(suite: &mut Suite) {
    let mut map = SharedMap::new(ENTRIES);
    map.commit((0..ENTRIES).step_by(3).map(key), 7);
    let view = map.pull();
    let table: HashMap<u64, u64> = (0..ENTRIES)
        .map(|index| (key(index), if index % 3 == 0 { 7 } else { 0 }))
        .collect();
    let keys = changed_keys(0, ENTRIES / 2, ENTRIES);
    let ours = || {
        black_box(&keys)
            .iter()
            .filter_map(|key| view.get(key))
            .sum::<u64>()
    };
    let theirs = || {
        black_box(&keys)
            .iter()
            .filter_map(|key| table.get(key))
            .sum::<u64>()
    };
    assert_eq!(ours(), theirs());
    suite.row("lookup", "hashbrown").in_cpu_time().time(
        TimeUnit::nanoseconds().per(keys.len(), "lookup"),
        ours,
        theirs,
    );
}

fn main() {
    let mut suite = Suite::from_arguments("rewind");
    if suite.wants("commit-pull") {
        race_commits(&mut suite, "evmap", Evmap::new());
        race_commits(&mut suite, "left-right", LeftRight::<Table>::new());
        let prefetching = LeftRight::<PrefetchingTable>::new();
        race_commits(&mut suite, "left-right-prefetching", prefetching);
        race_commits(&mut suite, "imbl", Imbl::default());
    }
    if suite.wants("lookup") {
        race_lookups(&mut suite);
    }
    suite.finish();
}
