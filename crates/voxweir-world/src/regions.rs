//! The generator's regions. Each is computed once, and kept while any of its chunks is.

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, RequestId};
use voxweir_voxel::{ChunkKey, Generator};

use crate::jobs::{Haste, Job, Jobs, request};

pub(crate) struct Regions<G: Generator> {
    generator: Arc<G>,
    regions: HashMap<ChunkKey, Region<G::Region>>,
    bytes: usize,
}

struct Region<R> {
    users: usize,
    state: State<R>,
}

enum State<R> {
    Unrequested,
    Requested {
        id: RequestId,
        waiting: BTreeSet<ChunkKey>,
    },
    Ready(Arc<R>),
}

impl<G: Generator> Regions<G> {
    pub(crate) fn new(generator: Arc<G>) -> Self {
        Self {
            generator,
            regions: HashMap::new(),
            bytes: 0,
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Counts a chunk among its region's users.
    pub(crate) fn join(&mut self, chunk: ChunkKey) {
        let region = self.regions.entry(self.generator.region_of(chunk));
        region
            .or_insert(Region {
                users: 0,
                state: State::Unrequested,
            })
            .users += 1;
    }

    pub(crate) fn leave<M: Mesher>(&mut self, chunk: ChunkKey, jobs: &mut Jobs<G, M>) {
        let Entry::Occupied(mut entry) = self.regions.entry(self.generator.region_of(chunk)) else {
            return;
        };
        let region = entry.get_mut();
        region.users -= 1;
        if let State::Requested { id, waiting } = &mut region.state {
            waiting.remove(&chunk);
            if region.users == 0 {
                jobs.scheduler.cancel(*id);
            }
        }
        if region.users == 0
            && let State::Ready(region) = entry.remove().state
        {
            self.bytes -= self.generator.region_bytes(&region);
        }
    }

    /// The region of a chunk that has joined it. If it is not ready, the chunk waits for it, which
    /// may take one request.
    pub(crate) fn get_or_wait<M: Mesher>(
        &mut self,
        chunk: ChunkKey,
        haste: Haste,
        jobs: &mut Jobs<G, M>,
    ) -> Option<Arc<G::Region>> {
        let key = self.generator.region_of(chunk);
        let state = &mut self
            .regions
            .get_mut(&key)
            .expect("the chunk has joined its region")
            .state;
        match state {
            State::Ready(region) => return Some(Arc::clone(region)),
            State::Requested { id, waiting } => {
                waiting.insert(chunk);
                if haste > Haste::Normal {
                    jobs.scheduler.expedite(*id);
                }
            }
            State::Unrequested => {
                // Chunks are asked for nearest first, so this one ranks its whole region.
                let request = request(kind(haste), chunk, haste);
                let id = jobs.submit(request, Job::Region { key, region: None });
                *state = State::Requested {
                    id,
                    waiting: BTreeSet::from([chunk]),
                };
            }
        }
        None
    }

    /// Ends a request, with `None` if it failed, and returns the chunks that were waiting for it.
    pub(crate) fn finish(
        &mut self,
        key: ChunkKey,
        finished: RequestId,
        region: Option<Arc<G::Region>>,
    ) -> BTreeSet<ChunkKey> {
        if let Some(Region { state, .. }) = self.regions.get_mut(&key)
            && let State::Requested { id, waiting } = state
            && *id == finished
        {
            let waiting = mem::take(waiting);
            let bytes = region.as_ref().map(|it| self.generator.region_bytes(it));
            self.bytes += bytes.unwrap_or(0);
            *state = region.map_or(State::Unrequested, State::Ready);
            return waiting;
        }
        BTreeSet::new()
    }
}

/// Regions go ahead of chunks only when they are few. Those of a whole view are most of its cost, and
/// the nearest mesh would wait for the furthest of them.
fn kind(haste: Haste) -> Kind {
    match haste {
        Haste::Normal => Kind::GENERATE_REGION.with_priority(Kind::GENERATE.priority()),
        Haste::Early | Haste::Urgent => Kind::GENERATE_REGION,
    }
}
