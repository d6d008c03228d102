//! The chunks that one client watches, and the order in which it is sent those that it is owed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use voxweir_voxel::{BaseWorld, Chunk, ChunkKey};
use voxweir_world::mesh::Mesher;
use voxweir_world::{AreaId, World};

use super::changes::Changes;
use crate::wire::PackedChunk;

/// The most chunks that the server holds in memory for one client.
const MOST_LOADING: usize = 64;

/// The queue is ranked again once the client has moved this far.
const RANKING_DISTANCE: f64 = 64.0;

/// A world says that a coarse chunk is current only at a moment when no edit is on its way anywhere. After this long one is sent
/// without that word, and is checked once the edits have paused for [`QUIET`].
const COARSE_PATIENCE: Duration = Duration::from_millis(100);
const QUIET: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Watch {
    is_owed: bool,
    is_loading: bool,
    /// Whether a coarse chunk may lack some edits, as it was last sent.
    is_doubtful: bool,
    /// Of a coarse chunk as it was last sent. Most edits change nothing at most levels.
    hash: Option<u64>,
}

struct Load {
    key: ChunkKey,
    area: AreaId,
    arrived: Option<Instant>,
}

#[derive(Default)]
pub(super) struct Watches {
    watches: HashMap<ChunkKey, Watch>,
    /// The owed chunks, nearest first. One that is no longer owed is skipped.
    queue: BinaryHeap<Reverse<(u64, ChunkKey)>>,
    ranked_from: [f64; 3],
    loading: Vec<Load>,
    has_doubts: bool,
    next_check: Option<Instant>,
}

impl Watches {
    pub(super) fn len(&self) -> usize {
        self.watches.len()
    }

    pub(super) fn contains(&self, key: ChunkKey) -> bool {
        self.watches.contains_key(&key)
    }

    pub(super) fn is_owed(&self, key: ChunkKey) -> bool {
        self.watches.get(&key).is_some_and(|it| it.is_owed)
    }

    pub(super) fn watch(&mut self, key: ChunkKey, changes: &mut Changes) {
        if key.level() > 0 && !self.contains(key) {
            *changes.coarse_watchers.entry(key).or_default() += 1;
        }
        self.watches.entry(key).or_default().hash = None;
        self.owe(key);
    }

    pub(super) fn unwatch(&mut self, key: ChunkKey, changes: &mut Changes) {
        if self.watches.remove(&key).is_some()
            && let Some(count) = changes.coarse_watchers.get_mut(&key)
        {
            *count -= 1;
            if *count == 0 {
                changes.coarse_watchers.remove(&key);
            }
        }
    }

    /// Has a chunk sent again, if it is watched.
    pub(super) fn owe(&mut self, key: ChunkKey) {
        let Some(watch) = self.watches.get_mut(&key) else {
            return;
        };
        // What is being loaded may be from before the change.
        watch.is_doubtful |= watch.is_loading && key.level() > 0;
        if !std::mem::replace(&mut watch.is_owed, true) {
            self.queue.push(ranked(key, self.ranked_from));
        }
        if self.queue.len() > 2 * self.watches.len() + 64 {
            self.rank_from(self.ranked_from);
        }
    }

    /// Has every chunk sent again. A coarse one may be from before a change that was missed, so it is checked later too.
    pub(super) fn owe_all(&mut self) {
        for (key, watch) in &mut self.watches {
            (watch.is_owed, watch.is_doubtful) = (true, key.level() > 0);
        }
        self.rank_from(self.ranked_from);
    }

    pub(super) fn follow(&mut self, position: [f64; 3]) {
        if (0..3).any(|axis| (position[axis] - self.ranked_from[axis]).abs() > RANKING_DISTANCE) {
            self.rank_from(position);
        }
    }

    fn rank_from(&mut self, position: [f64; 3]) {
        let owed = self
            .watches
            .iter()
            .filter(|(_, it)| it.is_owed && !it.is_loading);
        (self.queue, self.ranked_from) = (
            owed.map(|(&key, _)| ranked(key, position)).collect(),
            position,
        );
    }

    /// Starts to load the nearest chunks that are owed, and lets go of those that are no longer watched.
    pub(super) fn load<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        changes: &Changes,
        now: Instant,
    ) {
        let is_wanted = |load: &Load| self.watches.get(&load.key).is_some_and(|it| it.is_loading);
        (self.loading.extract_if(.., |load| !is_wanted(load)))
            .for_each(|load| world.release_area(load.area));
        let is_quiet = changes.last_edit.is_none_or(|then| now >= then + QUIET);
        if self.has_doubts && is_quiet && self.next_check.is_none_or(|due| now >= due) {
            (self.has_doubts, self.next_check) = (false, Some(now + QUIET));
            let doubtful = self
                .watches
                .iter()
                .filter(|it| it.1.is_doubtful)
                .map(|it| *it.0);
            Vec::from_iter(doubtful)
                .into_iter()
                .for_each(|key| self.owe(key));
        }
        while self.loading.len() < MOST_LOADING
            && let Some(Reverse((_, key))) = self.queue.pop()
        {
            if let Some(watch) = self
                .watches
                .get_mut(&key)
                .filter(|it| it.is_owed && !it.is_loading)
            {
                (watch.is_loading, watch.is_doubtful) = (true, false);
                let area = world
                    .load_area_at_level(key.bounds(), key.level())
                    .expect("it is one chunk");
                self.loading.push(Load {
                    key,
                    area,
                    arrived: None,
                });
            }
        }
    }

    /// Takes the first chunk that has loaded or failed, and packs it. It comes with nothing if it has failed, and is
    /// passed over if the client has the same already.
    pub(super) fn pop_loaded<G: BaseWorld, M: Mesher>(
        &mut self,
        world: &mut World<G, M>,
        changes: &Changes,
        now: Instant,
        mut pack: impl FnMut(ChunkKey, &Chunk) -> PackedChunk,
    ) -> Option<(ChunkKey, Option<PackedChunk>)> {
        loop {
            let is_sure = |load: &Load| {
                load.key.level() == 0
                    || !changes.reach.contains(load.key)
                    || world.is_area_ready(load.area)
            };
            let is_done = |load: &mut Load| {
                let is_there =
                    world.chunk(load.key).is_some() && !world.has_pending_edits(load.key);
                world.has_failed(load.key)
                    || is_there
                        && (is_sure(load)
                            || now >= *load.arrived.get_or_insert(now) + COARSE_PATIENCE)
            };
            let index = self.loading.iter_mut().position(is_done)?;
            let load = self.loading.remove(index);
            let (key, is_sure) = (load.key, is_sure(&load));
            let packed = world.chunk(key).map(|chunk| pack(key, chunk));
            world.release_area(load.area);
            let watch = self
                .watches
                .get_mut(&key)
                .expect("`load` has dropped those that are not watched");
            (watch.is_owed, watch.is_loading) = (false, false);
            watch.is_doubtful |= !is_sure && packed.is_some();
            self.has_doubts |= watch.is_doubtful;
            let coarse = packed.as_ref().filter(|_| key.level() > 0);
            let hash = coarse.map(|it| BuildHasherDefault::<DefaultHasher>::default().hash_one(it));
            if std::mem::replace(&mut watch.hash, hash) != hash || hash.is_none() {
                return Some((key, packed));
            }
        }
    }

    pub(super) fn clear<G: BaseWorld, M: Mesher>(
        mut self,
        world: &mut World<G, M>,
        changes: &mut Changes,
    ) {
        self.loading
            .iter()
            .for_each(|load| world.release_area(load.area));
        for key in Vec::from_iter(self.watches.keys().copied()) {
            self.unwatch(key, changes);
        }
    }
}

fn ranked(key: ChunkKey, position: [f64; 3]) -> Reverse<(u64, ChunkKey)> {
    Reverse((key.distance_squared(position) as u64, key))
}
