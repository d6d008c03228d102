//! A large map, of which scattered entries change in each frame.

use voxweir_rewind::{HistoryOptions, Publisher, Subscriber, TimePoint, View};

/// How many frames can be read, in our history and in a peer's ring of snapshots alike.
pub const FRAMES_KEPT: usize = 16;

/// The key of the entry with this index. Keys are scattered over all 64 bits.
pub fn key(index: u64) -> u64 {
    let spread = index.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    spread ^ (spread >> 29)
}

/// The keys that change in a frame: `count` different ones out of `entries`, in no useful order.
pub fn changed_keys(frame: u64, count: u64, entries: u64) -> Vec<u64> {
    let mut seen = std::collections::HashSet::new();
    let draws = (0..).map(|draw| key(key(frame << 32 | draw)) % entries);
    draws
        .filter(|&index| seen.insert(index))
        .map(key)
        .take(count.min(entries) as usize)
        .collect()
}

/// Frames to play in a cycle, enough of them that the entries they touch do not stay in cache.
pub fn frames(count: u64, entries: u64) -> Vec<Vec<u64>> {
    (0..200)
        .map(|frame| changed_keys(frame, count, entries))
        .collect()
}

/// A map and one subscriber that keeps up with it.
#[derive(Debug)]
pub struct SharedMap {
    /// The writing end.
    pub publisher: Publisher<u64, u64>,
    /// The reading end.
    pub subscriber: Subscriber<u64, u64>,
}

impl SharedMap {
    /// A map of this many entries, each zero, committed and pulled.
    pub fn new(entries: u64) -> Self {
        let publisher =
            Publisher::with_options(HistoryOptions::new().with_max_commits(FRAMES_KEPT));
        let mut map = Self {
            subscriber: publisher.subscribe(),
            publisher,
        };
        map.commit((0..entries).map(key), 0);
        map.pull();
        map
    }

    /// Sets some keys to a value, and commits at the next time point.
    ///
    /// # Panics
    ///
    /// If the time points run out.
    pub fn commit(&mut self, keys: impl IntoIterator<Item = u64>, value: u64) {
        self.publisher
            .extend(keys.into_iter().map(|key| (key, value)));
        let time = self
            .publisher
            .time()
            .map_or(TimePoint::ZERO, TimePoint::next);
        self.publisher.commit(time).expect("time moves on");
    }

    /// Brings the subscriber up to date.
    ///
    /// # Panics
    ///
    /// If the publisher was replaced by one with no commits.
    pub fn pull(&mut self) -> &View<u64, u64> {
        self.subscriber
            .pull_latest()
            .expect("the map starts with a commit")
            .view()
    }
}
