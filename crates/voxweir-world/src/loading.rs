//! Brings chunks into memory, from storage or the generator, and drops them again.

mod coarse;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_chunks::{ChunkStore, Loan};
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, RequestId};
use voxweir_voxel::{BlockId, Chunk, ChunkKey, Generator};

pub(crate) use self::coarse::Need;
use crate::ChunkStage;
use crate::coarse::Reach;
use crate::jobs::{Haste, Job, Jobs, request};
use crate::occupancy::Occupancy;
use crate::regions::Regions;
use crate::room::room_to_add;

/// A reason to keep a chunk in memory. It stays until it has none.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hold {
    /// The plan wants it.
    View,
    /// It has edits to apply, or to save.
    Edits,
    /// It is in an area that the user asked for.
    Area,
    /// A coarse chunk is to be made from it.
    Coarse,
}

pub(crate) struct Loading<G: Generator> {
    pub(crate) store: ChunkStore<ChunkKey, Chunk>,
    pub(crate) occupancy: Occupancy<G>,
    pub(crate) reach: Reach,
    /// The full-detail chunks that have changed since the last commit, if the world has readers.
    pub(crate) changed: Option<BTreeSet<ChunkKey>>,
    regions: Regions<G>,
    held: HashMap<ChunkKey, Held>,
    /// Chunks that need a request, for each [`Haste`]. A key that no longer does is skipped when its turn comes.
    queues: [VecDeque<ChunkKey>; 3],
    /// The coarse chunks that have come to await their edits, and have not been asked for yet.
    awaiting_edits: Vec<(ChunkKey, Haste)>,
    held_coarse: usize,
    /// It only guides guesses, so it may wrap.
    next_turn: u32,
    resident: usize,
    resident_bytes: usize,
    failed: BTreeSet<ChunkKey>,
}

struct Held {
    /// How many it has of each [`Hold`].
    holds: [u32; 4],
    /// Whether storage has yet to be asked for it.
    may_be_stored: bool,
    /// Of a coarse chunk, the stamp of the edits that it has or is being made with: zero for none.
    stamp: Option<u64>,
    haste: Haste,
    turn: u32,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Queued,
    AwaitingRegion,
    /// It is coarse, and the pyramid is to make it.
    AwaitingEdits,
    Requested(RequestId),
    /// With its block, if it has only one.
    Loaded(Option<BlockId>),
    Failed,
}

/// What a mesh needs to know of a chunk that it touches, short of its voxels.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Peek {
    /// One that has failed is drawn as air.
    Uniform(BlockId),
    Mixed,
    /// With its turn among all the chunks that have been asked for.
    Awaited(u32),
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
    pub(crate) fn new(occupancy: Occupancy<G>, reach: Reach) -> Self {
        Self {
            store: ChunkStore::new(),
            regions: Regions::new(Arc::clone(&occupancy.generator)),
            occupancy,
            reach,
            changed: None,
            held: HashMap::new(),
            queues: Default::default(),
            awaiting_edits: Vec::new(),
            held_coarse: 0,
            next_turn: 0,
            resident: 0,
            resident_bytes: 0,
            failed: BTreeSet::new(),
        }
    }

    pub(crate) fn make_room_for(&mut self, chunks: usize) {
        if let Some(more) = room_to_add(&self.held, chunks) {
            self.held.reserve(more);
            self.store.reserve(more);
        }
    }

    pub(crate) fn hold<M: Mesher>(
        &mut self,
        key: ChunkKey,
        hold: Hold,
        haste: Haste,
        jobs: &mut Jobs<G, M>,
    ) {
        let held = self.held.entry(key).or_insert_with(|| {
            self.regions.join(key);
            self.queues[haste as usize].push_back(key);
            self.next_turn = self.next_turn.wrapping_add(1);
            self.held_coarse += usize::from(key.level() > 0);
            Held {
                stamp: None,
                turn: self.next_turn,
                holds: [0; 4],
                may_be_stored: self.occupancy.edited.contains(key),
                haste,
                state: State::Queued,
            }
        });
        held.holds[hold as usize] += 1;
        if haste > held.haste {
            self.hasten(key, haste, jobs);
        }
    }

    /// Puts a chunk that is on its way ahead of those with less haste.
    pub(crate) fn hasten<M: Mesher>(&mut self, key: ChunkKey, haste: Haste, jobs: &mut Jobs<G, M>) {
        if let Some(held) = self.held.get_mut(&key).filter(|held| haste > held.haste) {
            held.haste = haste;
            match held.state {
                State::Requested(id) => _ = jobs.scheduler.expedite(id),
                State::Queued | State::AwaitingRegion => self.enqueue(key),
                State::AwaitingEdits | State::Loaded(_) | State::Failed => {}
            }
        }
    }

    pub(crate) fn release<M: Mesher>(&mut self, key: ChunkKey, hold: Hold, jobs: &mut Jobs<G, M>) {
        let Entry::Occupied(mut held) = self.held.entry(key) else {
            return;
        };
        held.get_mut().holds[hold as usize] -= 1;
        if held.get().holds == [0; 4] {
            match held.remove().state {
                State::Requested(id) => _ = jobs.scheduler.cancel(id),
                State::Loaded(_) => {
                    self.resident -= 1;
                    self.resident_bytes -= self.bytes_of(key);
                }
                State::Queued | State::AwaitingRegion | State::AwaitingEdits | State::Failed => {}
            }
            self.held_coarse -= usize::from(key.level() > 0);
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
        self.queues[held.haste as usize].push_back(key);
    }

    /// Takes one chunk a step nearer to being loaded. Returns false if none can be.
    pub(crate) fn request_one<M: Mesher>(&mut self, jobs: &mut Jobs<G, M>) -> bool {
        let mut hastes = Haste::ALL.into_iter().filter(|&haste| jobs.has_room(haste));
        let Some(key) = hastes.find_map(|haste| self.queues[haste as usize].pop_front()) else {
            return false;
        };
        if let Some(held) = self
            .held
            .get_mut(&key)
            .filter(|held| held.state == State::Queued)
        {
            let haste = held.haste;
            let mut lend = || self.store.lend(key).expect("a queued chunk is not lent");
            if key.level() > 0 && held.stamp.is_none() && self.reach.contains(key) {
                held.state = State::AwaitingEdits;
                self.awaiting_edits.push((key, haste));
                return true;
            }
            held.stamp = Some(0);
            held.state = if held.may_be_stored {
                let job = Job::Read {
                    loan: lend(),
                    error: None,
                };
                State::Requested(jobs.submit(request(Kind::READ, key, haste), job))
            } else if let Some(region) = self.regions.get_or_wait(key, haste, jobs) {
                let job = Job::Generate {
                    loan: lend(),
                    region,
                };
                State::Requested(jobs.submit(request(Kind::GENERATE, key, haste), job))
            } else {
                State::AwaitingRegion
            };
        }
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
        if let Some(chunk) = revision.and_then(|_| self.store.get(&key)) {
            held.state = State::Loaded(chunk.as_uniform());
            self.resident += 1;
            self.resident_bytes += chunk.heap_bytes();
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
        for &key in &failed {
            self.held.entry(key).and_modify(|held| held.stamp = None);
            self.enqueue(key);
        }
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
            .or_else(|| self.occupancy.is_air(key).then_some(&Chunk::AIR))
    }

    /// Looks at a chunk that is a leaf or touches one.
    ///
    /// It does not ask the generator, which may be slow: the plan holds every such chunk that it did
    /// not find to be air.
    pub(crate) fn peek(&self, key: ChunkKey) -> Peek {
        let held = self.held.get(&key);
        let awaited = Peek::Awaited(held.map_or(0, |held| held.turn));
        match held.map(|held| (held.state, held.holds[Hold::View as usize])) {
            Some((State::Loaded(block), _)) => block.map_or(Peek::Mixed, Peek::Uniform),
            Some((State::Failed, _)) => Peek::Uniform(BlockId::AIR),
            Some((_, 1..)) => awaited,
            _ if self.occupancy.is_air_if_generated_so(key) => Peek::Uniform(BlockId::AIR),
            _ => awaited,
        }
    }

    /// How far a chunk has got, unless it is loaded or nothing holds it.
    pub(crate) fn stage(&self, key: ChunkKey) -> Option<ChunkStage> {
        let held = self.held.get(&key)?;
        Some(match held.state {
            State::Queued => ChunkStage::Queued,
            State::AwaitingRegion => ChunkStage::AwaitingRegion,
            State::AwaitingEdits => ChunkStage::AwaitingEdits,
            State::Requested(_) if held.may_be_stored => ChunkStage::Reading,
            State::Requested(_) => ChunkStage::Generating,
            State::Failed => ChunkStage::Failed,
            State::Loaded(_) => return None,
        })
    }

    /// Changes a chunk that is loaded.
    pub(crate) fn edit<R>(&mut self, key: ChunkKey, change: impl FnOnce(&mut Chunk) -> R) -> R {
        // This comes first, because a copy that the edit makes may be smaller than its original.
        self.resident_bytes -= self.bytes_of(key);
        let chunk = self.store.edit(&key).expect("the chunk is loaded");
        let result = change(chunk);
        self.resident_bytes += chunk.heap_bytes();
        if let Some(held) = self.held.get_mut(&key) {
            held.state = State::Loaded(chunk.as_uniform());
        }
        result
    }

    fn bytes_of(&self, key: ChunkKey) -> usize {
        self.store.get(&key).map_or(0, Chunk::heap_bytes)
    }

    pub(crate) fn resident_bytes(&self) -> usize {
        self.resident_bytes
    }

    pub(crate) fn region_bytes(&self) -> usize {
        self.regions.bytes()
    }

    pub(crate) fn resident(&self) -> usize {
        self.resident
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.resident + self.failed.len() == self.held.len()
    }
}
