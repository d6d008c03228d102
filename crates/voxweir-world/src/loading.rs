//! Brings chunks into memory, from storage or the generator, and drops them again.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_chunks::{ChunkStore, Loan};
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, RequestId};
use voxweir_voxel::{BlockId, Chunk, ChunkKey, Generator};

use crate::jobs::{Job, Jobs, request};
use crate::occupancy::Occupancy;
use crate::regions::Regions;

const AIR: &Chunk = &Chunk::uniform(BlockId::AIR);

/// A reason to keep a chunk in memory. It stays until it has none.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hold {
    /// The plan wants it.
    View,
    /// It has edits to apply, or to save. It loads ahead of the others.
    Edits,
    /// It is in an area that the user asked for.
    Area,
}

pub(crate) struct Loading<G: Generator> {
    pub(crate) store: ChunkStore<ChunkKey, Chunk>,
    pub(crate) occupancy: Occupancy<G>,
    /// The full-detail chunks that have changed since the last commit, if the world has readers.
    pub(crate) changed: Option<BTreeSet<ChunkKey>>,
    regions: Regions<G>,
    held: HashMap<ChunkKey, Held>,
    /// Chunks that need a request. A key that no longer does is skipped when its turn comes.
    queue: VecDeque<ChunkKey>,
    resident: usize,
    resident_bytes: usize,
    failed: BTreeSet<ChunkKey>,
}

struct Held {
    /// How many it has of each [`Hold`].
    holds: [u32; 3],
    /// Whether storage has yet to be asked for it.
    may_be_stored: bool,
    is_urgent: bool,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Queued,
    AwaitingRegion,
    Requested(RequestId),
    Loaded,
    Failed,
}

/// What became of a chunk that was lent out to be filled.
#[derive(PartialEq)]
pub(crate) enum Arrival {
    Loaded,
    Failed,
    /// It is no longer wanted, or was not in storage and is to be generated.
    Nothing,
}

impl<G: Generator> Loading<G> {
    pub(crate) fn new(occupancy: Occupancy<G>) -> Self {
        Self {
            store: ChunkStore::new(),
            regions: Regions::new(Arc::clone(&occupancy.generator)),
            occupancy,
            changed: None,
            held: HashMap::new(),
            queue: VecDeque::new(),
            resident: 0,
            resident_bytes: 0,
            failed: BTreeSet::new(),
        }
    }

    pub(crate) fn hold<M: Mesher>(&mut self, key: ChunkKey, hold: Hold, jobs: &mut Jobs<G, M>) {
        let held = self.held.entry(key).or_insert_with(|| {
            self.regions.join(key);
            self.queue.push_back(key);
            let may_be_stored = self.occupancy.edited.contains(key);
            Held {
                holds: [0; 3],
                may_be_stored,
                is_urgent: false,
                state: State::Queued,
            }
        });
        held.holds[hold as usize] += 1;
        if hold == Hold::Edits {
            self.expedite(key, jobs);
        }
    }

    /// Puts a chunk that is on its way ahead of the others.
    pub(crate) fn expedite<M: Mesher>(&mut self, key: ChunkKey, jobs: &mut Jobs<G, M>) {
        if let Some(held) = self.held.get_mut(&key)
            && !std::mem::replace(&mut held.is_urgent, true)
        {
            match held.state {
                State::Requested(id) => _ = jobs.scheduler.expedite(id),
                State::Queued | State::AwaitingRegion => self.enqueue(key),
                State::Loaded | State::Failed => {}
            }
        }
    }

    pub(crate) fn release<M: Mesher>(&mut self, key: ChunkKey, hold: Hold, jobs: &mut Jobs<G, M>) {
        let Entry::Occupied(mut held) = self.held.entry(key) else {
            return;
        };
        held.get_mut().holds[hold as usize] -= 1;
        if held.get().holds == [0; 3] {
            match held.remove().state {
                State::Requested(id) => _ = jobs.scheduler.cancel(id),
                State::Loaded => {
                    self.resident -= 1;
                    self.resident_bytes -= self.bytes_of(key);
                }
                State::Queued | State::AwaitingRegion | State::Failed => {}
            }
            self.failed.remove(&key);
            self.store.remove(&key);
            self.regions.leave(key, jobs);
            self.note_changed(key);
        }
    }

    fn enqueue(&mut self, key: ChunkKey) {
        let Some(held) = self.held.get_mut(&key) else {
            return;
        };
        held.state = State::Queued;
        if held.is_urgent {
            self.queue.push_front(key);
        } else {
            self.queue.push_back(key);
        }
    }

    /// Takes one chunk a step nearer to being loaded. Returns false if none can be.
    pub(crate) fn request_one<M: Mesher>(&mut self, jobs: &mut Jobs<G, M>) -> bool {
        let Some(&key) = self.queue.front() else {
            return false;
        };
        if let Some(held) = self
            .held
            .get_mut(&key)
            .filter(|held| held.state == State::Queued)
        {
            let urgent = held.is_urgent;
            if !jobs.has_room(urgent) {
                return false;
            }
            let mut lend = || self.store.lend(key).expect("a queued chunk is not lent");
            held.state = if held.may_be_stored {
                let job = Job::Read {
                    loan: lend(),
                    error: None,
                };
                State::Requested(jobs.submit(request(Kind::READ, key, urgent), job))
            } else if let Some(region) = self.regions.get_or_wait(key, urgent, jobs) {
                let job = Job::Generate {
                    loan: lend(),
                    region,
                };
                State::Requested(jobs.submit(request(Kind::GENERATE, key, urgent), job))
            } else {
                State::AwaitingRegion
            };
        }
        self.queue.pop_front();
        true
    }

    /// Ends a region's request. If that brought no region, returns the chunks that fail with it.
    pub(crate) fn finish_region(
        &mut self,
        key: ChunkKey,
        id: RequestId,
        region: Option<Arc<G::Region>>,
    ) -> Vec<ChunkKey> {
        let is_ready = region.is_some();
        let mut failed = Vec::new();
        for chunk in self.regions.finish(key, id, region) {
            match self
                .held
                .get_mut(&chunk)
                .filter(|held| held.state == State::AwaitingRegion)
            {
                Some(_) if is_ready => self.enqueue(chunk),
                Some(held) => {
                    held.state = State::Failed;
                    failed.push(chunk);
                    self.failed.insert(chunk);
                }
                None => {}
            }
        }
        failed
    }

    /// Takes back the loan of a read or a generation.
    pub(crate) fn finish_chunk(
        &mut self,
        loan: Loan<ChunkKey, Chunk>,
        has_failed: bool,
    ) -> Arrival {
        let key = *loan.key();
        let (Ok(revision), Some(held)) = (self.store.give_back(loan), self.held.get_mut(&key))
        else {
            return Arrival::Nothing;
        };
        if revision.is_some() {
            held.state = State::Loaded;
            self.resident += 1;
            self.resident_bytes += self.bytes_of(key);
            self.note_changed(key);
            Arrival::Loaded
        } else if has_failed {
            held.state = State::Failed;
            self.failed.insert(key);
            Arrival::Failed
        } else {
            held.may_be_stored = false;
            self.enqueue(key);
            Arrival::Nothing
        }
    }

    /// Has the next commit look at a chunk again.
    pub(crate) fn note_changed(&mut self, key: ChunkKey) {
        if let Some(changed) = &mut self.changed
            && key.level() == 0
        {
            changed.insert(key);
        }
    }

    /// Returns the chunks that it tries again.
    pub(crate) fn retry_failed(&mut self) -> BTreeSet<ChunkKey> {
        let failed = std::mem::take(&mut self.failed);
        failed.iter().for_each(|&key| self.enqueue(key));
        failed
    }

    pub(crate) fn failed(&self) -> usize {
        self.failed.len()
    }

    pub(crate) fn has_failed(&self, key: ChunkKey) -> bool {
        self.failed.contains(&key)
    }

    /// The chunk, if it is loaded or known to be air.
    pub(crate) fn known(&self, key: ChunkKey) -> Option<&Chunk> {
        self.store
            .get(&key)
            .or_else(|| self.occupancy.is_air(key).then_some(AIR))
    }

    /// As [`known`](Self::known), for a chunk that is shown or touches one that is.
    pub(crate) fn known_in_view(&self, key: ChunkKey) -> Option<&Chunk> {
        self.store
            .get(&key)
            .or_else(|| (!self.is_awaited(key) && !self.has_failed(key)).then_some(AIR))
    }

    /// Whether a mesh that touches this chunk must wait for it. One that has failed is drawn as air.
    ///
    /// It does not ask the generator, which may be slow: the plan holds every such chunk that it did
    /// not find to be air.
    pub(crate) fn is_awaited(&self, key: ChunkKey) -> bool {
        match self.held.get(&key) {
            Some(held) if matches!(held.state, State::Loaded | State::Failed) => false,
            Some(held) if held.holds[Hold::View as usize] > 0 => true,
            _ => !self.occupancy.is_air_if_generated_so(key),
        }
    }

    /// Changes a chunk that is loaded.
    pub(crate) fn edit<R>(&mut self, key: ChunkKey, change: impl FnOnce(&mut Chunk) -> R) -> R {
        // This comes first, because a copy that the edit makes may be smaller than its original.
        self.resident_bytes -= self.bytes_of(key);
        let chunk = self.store.edit(&key).expect("the chunk is loaded");
        let result = change(chunk);
        self.resident_bytes += chunk.heap_bytes();
        result
    }

    fn bytes_of(&self, key: ChunkKey) -> usize {
        self.store.get(&key).map_or(0, Chunk::heap_bytes)
    }

    pub(crate) fn resident_bytes(&self) -> usize {
        self.resident_bytes
    }

    pub(crate) fn resident(&self) -> usize {
        self.resident
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.resident + self.failed.len() == self.held.len()
    }
}
