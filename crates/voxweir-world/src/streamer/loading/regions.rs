//! The base world's regions, and the chunks that wait for each. A job takes a region's chunks together.

use std::collections::VecDeque;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_scheduler::RequestId;
use voxweir_voxel::{BaseWorld, ChunkKey};

use crate::haste::Haste;
use crate::jobs::BuildJob;
use crate::sync::Arc;

/// A region with more chunks than this is shared among several jobs.
pub(super) const MOST_CHUNKS_A_JOB: usize = 16;

/// A region is kept in case more of its chunks are asked for, as they are at the rim of a moving view.
/// Past any of these limits the oldest goes, but for the newest few, however large.
const MOST_KEPT: usize = 2048;
const MOST_KEPT_BYTES: usize = 4 << 20;
const KEPT_BYTES_A_REGION: usize = 1024;
const ALWAYS_KEPT: usize = 16;

pub(super) struct Regions<G: BaseWorld> {
    base: Arc<G>,
    regions: HashMap<ChunkKey, Region<G::Region>>,
    /// Regions with chunks that wait, for each [`Haste`]. One that no longer has any is skipped.
    due: [VecDeque<ChunkKey>; 3],
    /// Those that have been loaded, oldest first.
    kept: VecDeque<ChunkKey>,
    bytes: usize,
}

struct Region<R> {
    /// How many of its chunks are held.
    users: usize,
    /// For each [`Haste`]. A chunk that no longer waits with it is skipped.
    /// Most regions have none, and a wide view has tens of thousands of regions.
    waiting: Option<Box<[VecDeque<ChunkKey>; 3]>>,
    state: State<R>,
}

enum State<R> {
    Absent,
    /// A job is loading it, together with its first chunks.
    Loading(RequestId),
    Loaded(Arc<R>),
}

impl<G: BaseWorld> Regions<G> {
    pub(super) fn new(base: Arc<G>) -> Self {
        Self {
            base,
            regions: HashMap::new(),
            due: Default::default(),
            kept: VecDeque::new(),
            bytes: 0,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Counts a chunk among its region's users.
    pub(super) fn join(&mut self, chunk: ChunkKey) {
        let region = self.regions.entry(self.base.region_key(chunk));
        let new = || Region {
            users: 0,
            waiting: None,
            state: State::Absent,
        };
        region.or_insert_with(new).users += 1;
    }

    pub(super) fn leave(&mut self, chunk: ChunkKey) {
        if let Entry::Occupied(mut region) = self.regions.entry(self.base.region_key(chunk)) {
            region.get_mut().users -= 1;
            if region.get().users == 0
                && let State::Loaded(region) = region.remove().state
            {
                self.bytes -= self.base.region_memory(&region);
            }
        }
    }

    /// Queues a chunk that has joined its region. Returns the request that is loading that, if one is.
    pub(super) fn wait(&mut self, chunk: ChunkKey, haste: Haste) -> Option<RequestId> {
        let key = self.base.region_key(chunk);
        let region = self.regions.get_mut(&key).expect("the chunk has joined");
        let waiting = &mut region.waiting.get_or_insert_default()[haste as usize];
        self.due[haste as usize].extend(waiting.is_empty().then_some(key));
        waiting.push_back(chunk);
        region.request()
    }

    pub(super) fn is_loading(&self, chunk: ChunkKey) -> bool {
        let region = self.regions.get(&self.base.region_key(chunk));
        region.and_then(Region::request).is_some()
    }

    /// The next job of this haste. Its request must be [noted](Self::note_requested).
    pub(super) fn next_job(
        &mut self,
        haste: Haste,
        is_waiting: impl Fn(ChunkKey) -> bool,
    ) -> Option<BuildJob<G::Region>> {
        loop {
            let key = self.due[haste as usize].pop_front()?;
            let region = self.regions.get_mut(&key);
            let Some(Region {
                waiting: lists,
                state,
                ..
            }) = region.filter(|it| it.request().is_none())
            else {
                continue;
            };
            let Some(all) = lists else {
                continue;
            };
            let (waiting, mut chunks) = (&mut all[haste as usize], Vec::new());
            while chunks.len() < MOST_CHUNKS_A_JOB
                && let Some(chunk) = waiting.pop_front()
            {
                if is_waiting(chunk) && !chunks.contains(&chunk) {
                    chunks.push(chunk);
                }
            }
            if !waiting.is_empty() {
                self.due[haste as usize].push_front(key);
            } else if all.iter().all(VecDeque::is_empty) {
                *lists = None;
            }
            if !chunks.is_empty() {
                return Some(BuildJob {
                    region_key: key,
                    region: match state {
                        State::Loaded(region) => Some(Arc::clone(region)),
                        State::Absent | State::Loading(_) => None,
                    },
                    built: Vec::new(),
                    chunks,
                });
            }
        }
    }

    pub(super) fn note_requested(&mut self, key: ChunkKey, id: RequestId) {
        let region = self.regions.get_mut(&key);
        if let Some(region) = region.filter(|it| matches!(it.state, State::Absent)) {
            region.state = State::Loading(id);
        }
    }

    /// Ends a job. `loaded` is `None` if the job did not get the region, or was refused a chunk of it.
    pub(super) fn finish(&mut self, key: ChunkKey, id: RequestId, loaded: Option<Arc<G::Region>>) {
        let region = self.regions.get_mut(&key);
        let Some(region) = region.filter(|region| region.request() == Some(id)) else {
            if loaded.is_none() {
                self.forget(key);
            }
            return;
        };
        for (due, waiting) in self
            .due
            .iter_mut()
            .zip(region.waiting.iter().flat_map(|it| &**it))
        {
            if !waiting.is_empty() {
                due.push_front(key);
            }
        }
        if let Some(loaded) = &loaded {
            self.bytes += self.base.region_memory(loaded);
            self.kept.push_back(key);
        }
        region.state = loaded.map_or(State::Absent, State::Loaded);
        self.trim();
    }

    fn trim(&mut self) {
        let is_wanted = |region: &Region<_>| region.waiting.is_some();
        let most_bytes = MOST_KEPT_BYTES.min(self.regions.len() * KEPT_BYTES_A_REGION);
        while self.kept.len() > MOST_KEPT
            || self.bytes > most_bytes && self.kept.len() > ALWAYS_KEPT
        {
            let Some(oldest) = self.kept.pop_front() else {
                return;
            };
            if self.regions.get(&oldest).is_some_and(is_wanted) {
                return self.kept.push_back(oldest);
            }
            self.forget(oldest);
        }
    }

    fn forget(&mut self, key: ChunkKey) {
        if let Some(region) = self.regions.get_mut(&key)
            && let State::Loaded(loaded) = &region.state
        {
            self.bytes -= self.base.region_memory(loaded);
            region.state = State::Absent;
        }
    }
}

impl<R> Region<R> {
    fn request(&self) -> Option<RequestId> {
        match self.state {
            State::Loading(id) => Some(id),
            State::Absent | State::Loaded(_) => None,
        }
    }
}
