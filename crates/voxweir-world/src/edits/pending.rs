//! Changes that wait for their chunks. Each chunk's are applied in the order in which they came.

use std::collections::{BTreeSet, VecDeque};

use hashbrown::{HashMap, HashSet};
use voxweir_voxel::ChunkKey;

use super::{Change, EditId, Serial};

struct Waiting {
    edit: EditId,
    change: Change,
    bytes: usize,
    /// Whether it is one of several parts of a transaction.
    is_tied: bool,
}

/// A chunk is first *queued*. It is then *admitted*, which loads it, and is *ready* once loaded.
#[derive(Default)]
pub(crate) struct Pending {
    changes: HashMap<ChunkKey, VecDeque<Waiting>>,
    queued: VecDeque<ChunkKey>,
    admitted: HashSet<ChunkKey>,
    ready: VecDeque<ChunkKey>,
    /// Chunks that could not be loaded. They no longer count as admitted.
    stuck: BTreeSet<ChunkKey>,
    count: usize,
    /// The last commit point, and how many changes from before it are left.
    marked: (Serial, usize),
    bytes: usize,
}

impl Pending {
    /// `shared_bytes` is this change's share of memory that its edit holds elsewhere.
    pub(crate) fn push(
        &mut self,
        key: ChunkKey,
        edit: EditId,
        change: Change,
        shared_bytes: usize,
        is_tied: bool,
    ) {
        let mut bytes = 2 * size_of::<Waiting>() + change.heap_bytes() + shared_bytes;
        let changes = self.changes.entry(key).or_insert_with(|| {
            self.queued.push_back(key);
            // Its place in the tables, with their spare capacity.
            bytes += 2 * size_of::<(ChunkKey, VecDeque<Waiting>)>();
            VecDeque::with_capacity(1)
        });
        changes.push_back(Waiting {
            edit,
            change,
            bytes,
            is_tied,
        });
        self.bytes += bytes;
        self.count += 1;
    }

    /// Starts to count down the changes that wait now, which are all from before `point`. Their chunks
    /// are ahead of any that are queued later.
    pub(crate) fn mark(&mut self, point: Serial) {
        self.marked = (point, self.count);
    }

    pub(crate) fn has_marked(&self) -> bool {
        self.marked.1 > 0
    }

    pub(crate) fn has_stuck_marked(&self) -> bool {
        let is_marked = |key| self.first(key).edit.serial < self.marked.0;
        self.stuck.iter().any(is_marked)
    }

    fn first(&self, key: &ChunkKey) -> &Waiting {
        &self.changes[key][0]
    }

    /// Admits the next chunk, if there is room for the edit that it waits for first.
    pub(crate) fn admit(&mut self, has_room: impl FnOnce(Serial) -> bool) -> Option<ChunkKey> {
        let key = *self.queued.front()?;
        has_room(self.first(&key).edit.serial).then(|| {
            self.queued.pop_front();
            self.admitted.insert(key);
            key
        })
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

    /// Queues the stuck chunks again, and returns them.
    pub(crate) fn retry_stuck(&mut self) -> BTreeSet<ChunkKey> {
        let stuck = std::mem::take(&mut self.stuck);
        for &key in &stuck {
            if self.first(&key).edit.serial < self.marked.0 {
                self.queued.push_front(key);
            } else {
                self.queued.push_back(key);
            }
        }
        stuck
    }

    /// Whether giving up the changes to the stuck chunks would leave part of a transaction.
    pub(crate) fn has_stuck_transaction(&self) -> bool {
        let mut waiting = self.stuck.iter().flat_map(|key| &self.changes[key]);
        waiting.any(|it| it.is_tied)
    }

    /// Gives up the changes to the stuck chunks.
    pub(crate) fn drop_stuck(&mut self) {
        for key in std::mem::take(&mut self.stuck) {
            while self.changes.contains_key(&key) {
                self.take_first(key);
            }
        }
    }

    /// The next change to a ready chunk.
    pub(crate) fn peek_ready(&self) -> Option<(ChunkKey, EditId, &Change)> {
        let key = self.ready.front()?;
        let Waiting { edit, change, .. } = self.first(key);
        Some((*key, *edit, change))
    }

    /// Takes the change that [`peek_ready`](Self::peek_ready) gave.
    pub(crate) fn pop_ready(&mut self) -> Option<Change> {
        let key = *self.ready.front()?;
        let change = self.take_first(key);
        if !self.holds(key) {
            self.admitted.remove(&key);
            self.ready.pop_front();
        }
        change
    }

    fn take_first(&mut self, key: ChunkKey) -> Option<Change> {
        let changes = self.changes.get_mut(&key)?;
        let waiting = changes.pop_front()?;
        if changes.is_empty() {
            self.changes.remove(&key);
        }
        self.bytes -= waiting.bytes;
        self.count -= 1;
        self.marked.1 -= usize::from(waiting.edit.serial < self.marked.0);
        Some(waiting.change)
    }

    /// Sends the first ready chunk to the back of the queue.
    pub(crate) fn put_back_ready(&mut self) {
        if let Some(key) = self.ready.pop_front() {
            self.admitted.remove(&key);
            self.queued.push_back(key);
        }
    }

    /// Keeps the first ready chunk waiting while its next change is fetched from the undo file.
    pub(crate) fn suspend_ready(&mut self) {
        self.ready.pop_front();
    }

    pub(crate) fn note_fetched(&mut self, key: ChunkKey, change: Change) {
        if let Some(waiting) = self.changes.get_mut(&key).and_then(VecDeque::front_mut) {
            waiting.change = change;
            self.ready.push_front(key);
        }
    }

    pub(crate) fn holds(&self, key: ChunkKey) -> bool {
        self.changes.contains_key(&key)
    }

    /// Oldest first.
    pub(crate) fn changes_to(&self, key: ChunkKey) -> impl Iterator<Item = &Change> {
        let waiting = self.changes.get(&key).into_iter().flatten();
        waiting.map(|it| &it.change)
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

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}
