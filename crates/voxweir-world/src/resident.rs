//! The chunks that the main thread has: the full-detail ones in view, and those that it holds.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use hashbrown::HashMap;
use voxweir_chunks::{ChunkStore, Snapshot};
use voxweir_voxel::{BaseWorld, Chunk, ChunkKey};

use crate::chunk_map::ChunkMap;
use crate::events::{Event, EventLog};
use crate::haste::Haste;
use crate::occupancy::Occupancy;
use crate::protocol::{ChunkNews, Content, Order, Orders};
use crate::touched::Touched;
use crate::voxels::{PlainChunk, Voxels};

pub(crate) struct Resident<G> {
    /// The chunks that have been held or edited since they came.
    pub(crate) store: ChunkStore<ChunkKey, Chunk>,
    /// The rest, which are only read. A flight brings and drops hundreds in a frame.
    seen: ChunkMap<PlainChunk>,
    pub(crate) occupancy: Occupancy<G>,
    /// The full-detail chunks that have changed since the last commit, if the world has readers.
    pub(crate) changed: Option<BTreeSet<ChunkKey>>,
    /// `None` while nothing reads events.
    pub(crate) events: Option<Box<EventLog>>,
    /// A chunk that has none, and is loaded or has failed, is in view.
    claims: HashMap<ChunkKey, Claim>,
    /// Chunks with edits that the streamer has not been sent.
    edited: BTreeMap<ChunkKey, Touched>,
    failed: BTreeSet<ChunkKey>,
    retries: u64,
    /// Whether the streamer has halted, so that no chunk will come.
    is_cut_off: bool,
    /// The full-detail chunks, and their bytes. The streamer counts the coarse ones.
    count: usize,
    bytes: usize,
}

/// What is known of a chunk that is held.
struct Claim {
    /// One for each area that it is in, one while edits wait for it, and one while it is unsaved.
    holds: u32,
    haste: Haste,
    is_in_view: bool,
}

/// What a report has done to a chunk.
pub(crate) enum Arrival {
    Loaded,
    Failed,
    Nothing,
}

impl<G: BaseWorld> Resident<G> {
    pub(crate) fn new(occupancy: Occupancy<G>) -> Self {
        Self {
            store: ChunkStore::new(),
            seen: ChunkMap::default(),
            occupancy,
            changed: None,
            events: None,
            claims: HashMap::new(),
            edited: BTreeMap::new(),
            failed: BTreeSet::new(),
            retries: 0,
            is_cut_off: false,
            count: 0,
            bytes: 0,
        }
    }

    pub(crate) fn prefetch(&self, keys: impl Iterator<Item = ChunkKey>) {
        self.seen.prefetch(keys);
    }

    /// Puts a chunk that is loaded where it can be edited. Returns whether it is loaded.
    pub(crate) fn make_editable(&mut self, key: ChunkKey) -> bool {
        if self.store.contains_key(&key) {
            return true;
        }
        let chunk = self.seen.remove(key);
        chunk.map(|chunk| self.put_in_store(key, chunk)).is_some()
    }

    fn put_in_store(&mut self, key: ChunkKey, chunk: PlainChunk) {
        match chunk {
            PlainChunk::Shared(shared) => self.store.insert_shared(key, shared),
            PlainChunk::Own(own) => self.store.insert(key, own),
        };
    }

    /// Keeps a chunk until it is released. One that is known to be air is there at once.
    pub(crate) fn hold<O>(&mut self, key: ChunkKey, haste: Haste, orders: &mut Orders<O>) {
        let is_loaded = self.make_editable(key);
        let claim = self.claims.entry(key).or_insert_with(|| Claim {
            holds: 0,
            haste,
            is_in_view: is_loaded || self.failed.contains(&key),
        });
        claim.holds += 1;
        if claim.holds == 1 || haste > claim.haste && !is_loaded {
            claim.haste = haste;
            orders.list.push(Order::Hold(key, haste));
        }
        if !is_loaded && key.level() == 0 && self.occupancy.is_air(key) {
            self.insert(key, Voxels::AIR);
        } else if !is_loaded && self.is_cut_off {
            self.failed.insert(key);
        }
    }

    pub(crate) fn release<O>(&mut self, key: ChunkKey, orders: &mut Orders<O>) {
        let claim = self.claims.get_mut(&key).expect("the chunk is held");
        claim.holds -= 1;
        if claim.holds == 0 {
            orders.list.push(Order::Release(key));
            if self.claims.remove(&key).is_some_and(|it| !it.is_in_view) {
                self.remove(key, None, orders);
            }
        }
    }

    pub(crate) fn leaves_view(&self, news: &ChunkNews) -> bool {
        !news.is_in_view && self.claims.get(&news.key).is_some_and(|it| it.is_in_view)
    }

    pub(crate) fn receive<O>(&mut self, news: ChunkNews, orders: &mut Orders<O>) -> Arrival {
        let key = news.key;
        if let Some(claim) = self.claims.get_mut(&key) {
            claim.is_in_view = news.is_in_view;
        } else if !news.is_in_view {
            let bytes = match news.content {
                Content::Unchanged { bytes } => bytes,
                Content::Loaded(_) | Content::Failed(_) | Content::Rebased => None,
            };
            self.remove(key, bytes, orders);
            return Arrival::Nothing;
        }
        let is_loaded = self.store.contains_key(&key) || self.seen.contains(key);
        match news.content {
            Content::Loaded(voxels) if !is_loaded || key.level() > 0 => {
                self.insert(key, voxels);
                Arrival::Loaded
            }
            Content::Failed(retries) if !is_loaded && retries == self.retries => {
                self.failed.insert(key);
                Arrival::Failed
            }
            Content::Rebased => {
                self.release(key, orders);
                Arrival::Nothing
            }
            _ => Arrival::Nothing,
        }
    }

    pub(crate) fn insert(&mut self, key: ChunkKey, voxels: Voxels) {
        let bytes = voxels.plain_bytes();
        if self.claims.contains_key(&key) {
            self.put_in_store(key, voxels.into_plain());
        } else {
            self.seen.insert(key, voxels.into_plain());
        }
        self.failed.remove(&key);
        if key.level() == 0 {
            self.count += 1;
            self.bytes += bytes;
            self.note_changed(key);
            self.record(Event::ChunkLoaded, key);
        }
    }

    /// Measuring a chunk would cost three cache misses, so the streamer gives its `bytes` when it can.
    fn remove<O>(&mut self, key: ChunkKey, bytes: Option<usize>, orders: &mut Orders<O>) {
        self.failed.remove(&key);
        let bytes = match self.seen.remove(key) {
            Some(PlainChunk::Shared(shared)) => {
                let bytes = bytes.unwrap_or_else(|| shared.heap_bytes());
                orders.spent_chunks.push(shared);
                bytes
            }
            Some(PlainChunk::Own(own)) => own.heap_bytes(),
            None => match self.store.get(&key).map(Chunk::heap_bytes) {
                Some(bytes) => self.store.remove(&key).map_or(0, |_| bytes),
                None => return,
            },
        };
        if key.level() == 0 {
            self.count -= 1;
            self.bytes -= bytes;
            self.note_changed(key);
            self.record(Event::ChunkUnloaded, key);
        }
    }

    fn record(&mut self, event: fn(ChunkKey) -> Event, key: ChunkKey) {
        if let Some(log) = &mut self.events {
            log.push(event(key));
        }
    }

    /// Changes a full-detail chunk that is loaded.
    pub(crate) fn edit<R>(
        &mut self,
        key: ChunkKey,
        change: impl FnOnce(&mut Chunk, Option<&mut EventLog>) -> R,
    ) -> R {
        // This comes first, because a copy that the edit makes may be smaller than its original.
        self.bytes -= self.store.get(&key).map_or(0, Chunk::heap_bytes);
        let chunk = self.store.edit(&key).expect("the chunk is loaded");
        let result = change(chunk, self.events.as_deref_mut());
        self.bytes += chunk.heap_bytes();
        result
    }

    /// Notes that an edit has changed a chunk, which must be held until the storage has it.
    pub(crate) fn note_edited(&mut self, key: ChunkKey, touched: Touched) {
        let unsent = self.edited.entry(key).or_insert_with(|| {
            self.occupancy.edited.insert(key);
            touched
        });
        *unsent = unsent.union(touched);
    }

    pub(crate) fn unsent_edits(&self) -> usize {
        self.edited.len()
    }

    pub(crate) fn send_edits<O>(&mut self, orders: &mut Orders<O>) {
        for (key, touched) in mem::take(&mut self.edited) {
            let chunk = self.store.snapshot(&key).expect("it is unsaved");
            orders.list.push(Order::Edited(key, chunk, touched));
        }
    }

    /// Has the next commit look at a chunk again.
    pub(crate) fn note_changed(&mut self, key: ChunkKey) {
        if let Some(changed) = &mut self.changed {
            changed.insert(key);
        }
    }

    pub(crate) fn retry_failed<O>(&mut self, orders: &mut Orders<O>) {
        if !self.is_cut_off {
            self.failed.clear();
            self.retries += 1;
            orders.list.push(Order::RetryFailed);
        }
    }

    /// Fails every chunk that is awaited, now and from now on, and returns those that are now.
    pub(crate) fn cut_off(&mut self) -> Vec<ChunkKey> {
        self.is_cut_off = true;
        let keys = self.claims.keys().copied();
        self.failed
            .extend(keys.filter(|key| !self.store.contains_key(key)));
        self.failed.iter().copied().collect()
    }

    pub(crate) fn has_failed(&self, key: ChunkKey) -> bool {
        self.failed.contains(&key)
    }

    /// The chunk, if it is loaded or known to be air.
    pub(crate) fn known(&self, key: ChunkKey) -> Option<&Chunk> {
        let seen = || self.seen.get(key).map(PlainChunk::get);
        let air = || self.occupancy.is_air(key).then_some(&Chunk::AIR);
        self.store.get(&key).or_else(seen).or_else(air)
    }

    pub(crate) fn snapshot(&mut self, key: ChunkKey) -> Option<Snapshot<Chunk>> {
        match self.seen.get(key) {
            Some(PlainChunk::Shared(shared)) => Some(shared.clone()),
            Some(PlainChunk::Own(own)) => Some(Snapshot::detached(own.clone())),
            None => self.store.snapshot(&key),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (ChunkKey, &Chunk)> {
        let seen = self.seen.iter().map(|(key, chunk)| (key, chunk.get()));
        (self.store.iter().map(|(&key, chunk)| (key, chunk))).chain(seen)
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}
