//! Changes that wait for their chunks. Each chunk's are applied in the order in which they came.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use hashbrown::HashMap;
use voxweir_voxel::{Chunk, ChunkKey, MAX_LEVEL};

use super::{Change, Serial};

struct Waiting {
    serial: Serial,
    change: Change,
    bytes: usize,
}

#[derive(Default)]
struct Level {
    /// Chunks to admit.
    queued: VecDeque<ChunkKey>,
    /// How many changes each edit has waiting.
    by_serial: BTreeMap<Serial, usize>,
}

impl Level {
    fn has_any_before(&self, serial: Serial) -> bool {
        let oldest = self.by_serial.first_key_value();
        oldest.is_some_and(|(oldest, _)| *oldest < serial)
    }
}

/// A chunk is first *queued*. It is then *admitted*, which loads it, and is *ready* once loaded.
#[derive(Default)]
pub(crate) struct Pending {
    changes: HashMap<ChunkKey, VecDeque<Waiting>>,
    levels: [Level; MAX_LEVEL as usize + 1],
    admitted: BTreeSet<ChunkKey>,
    ready: VecDeque<ChunkKey>,
    /// Chunks that could not be loaded. They no longer count as admitted.
    stuck: BTreeSet<ChunkKey>,
    /// The edits before this one are being taken through every level ahead of the later ones.
    hurried_before: Serial,
    bytes: usize,
}

impl Pending {
    /// `shared_bytes` is this change's share of memory that its edit holds elsewhere.
    pub(crate) fn push(
        &mut self,
        key: ChunkKey,
        serial: Serial,
        change: Change,
        shared_bytes: usize,
    ) {
        // The tables and the queues' spare capacity take about twice as much again.
        let bytes = 3 * size_of::<Waiting>() + change.heap_bytes() + shared_bytes;
        self.bytes += bytes;
        let level = &mut self.levels[usize::from(key.level())];
        *level.by_serial.entry(serial).or_default() += 1;
        let changes = self.changes.entry(key).or_insert_with(|| {
            level.queued.push_back(key);
            VecDeque::with_capacity(1)
        });
        changes.push_back(Waiting {
            serial,
            change,
            bytes,
        });
    }

    /// Admits the next chunk. Each level waits until the finer ones are done, so that a chunk gets
    /// all its children's changes in one visit. The edits before `awaited_before` do not wait for
    /// later ones, which may never stop coming.
    pub(crate) fn admit(&mut self, awaited_before: Serial) -> Option<ChunkKey> {
        if self.changes.len() == self.admitted.len() + self.stuck.len() {
            return None;
        }
        if !self.has_any_before(self.hurried_before) {
            self.hurried_before = awaited_before;
        }
        let finest_under_way = self.admitted.first().map_or(MAX_LEVEL, |key| key.level());
        let hurried = self
            .levels
            .iter_mut()
            .find(|level| level.has_any_before(self.hurried_before))
            .and_then(|level| level.queued.pop_front());
        let key = hurried.or_else(|| {
            let levels = &mut self.levels[..=finest_under_way.into()];
            levels.iter_mut().find_map(|level| level.queued.pop_front())
        })?;
        self.admitted.insert(key);
        Some(key)
    }

    pub(crate) fn note_loaded(&mut self, key: ChunkKey) {
        if self.admitted.contains(&key) {
            self.ready.push_back(key);
        }
    }

    pub(crate) fn note_failed(&mut self, key: ChunkKey) {
        if self.admitted.remove(&key) {
            self.stuck.insert(key);
        }
    }

    pub(crate) fn note_retried(&mut self) {
        self.admitted.append(&mut self.stuck);
    }

    /// The next change to a ready chunk.
    pub(crate) fn pop_ready(&mut self) -> Option<(ChunkKey, Serial, Change)> {
        let key = *self.ready.front()?;
        let changes = self
            .changes
            .get_mut(&key)
            .expect("a ready chunk has changes");
        let by_serial = &mut self.levels[usize::from(key.level())].by_serial;
        let whole = filled_by_octants(changes);
        let mut taken = changes
            .drain(..if whole.is_some() { 8 } else { 1 })
            .inspect(|waiting| {
                self.bytes -= waiting.bytes;
                if let Entry::Occupied(mut count) = by_serial.entry(waiting.serial) {
                    *count.get_mut() -= 1;
                    if *count.get() == 0 {
                        count.remove();
                    }
                }
            });
        let first = taken.next().expect("a ready chunk has changes");
        let serial = taken
            .map(|waiting| waiting.serial)
            .fold(first.serial, Serial::min);
        if changes.is_empty() {
            self.changes.remove(&key);
            self.admitted.remove(&key);
            self.ready.pop_front();
        }
        Some((key, serial, whole.map_or(first.change, Change::Whole)))
    }

    pub(crate) fn holds(&self, key: ChunkKey) -> bool {
        self.changes.contains_key(&key)
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = ChunkKey> {
        self.changes.keys().copied()
    }

    pub(crate) fn chunks(&self) -> usize {
        self.changes.len()
    }

    pub(crate) fn admitted(&self) -> usize {
        self.admitted.len()
    }

    pub(crate) fn stuck(&self) -> Option<ChunkKey> {
        self.stuck.first().copied()
    }

    /// Whether nothing waits but for chunks that could not be loaded.
    pub(crate) fn is_idle(&self) -> bool {
        self.changes.len() == self.stuck.len()
    }

    pub(crate) fn has_any_before(&self, serial: Serial) -> bool {
        self.levels.iter().any(|level| level.has_any_before(serial))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}

/// The chunk that the next eight changes make, if they fill all its octants with one block.
fn filled_by_octants(changes: &VecDeque<Waiting>) -> Option<Chunk> {
    let Change::Octant(_, block) = changes.front()?.change else {
        return None;
    };
    let filled = changes
        .iter()
        .take(8)
        .fold(0_u8, |filled, waiting| match waiting.change {
            Change::Octant(octant, other) if other == block => filled | 1 << octant,
            _ => filled,
        });
    (filled == u8::MAX).then(|| Chunk::uniform(block))
}
