//! Meshes each leaf once it and its neighbours are loaded, and again when they or its seams change.

mod edited;
mod leaves;
mod swaps;

use std::sync::Arc;

use tracing::trace_span;
use voxweir_mesh::{MeshData, Mesher, SwapGroup};
use voxweir_scheduler::{Kind, RequestId};
use voxweir_voxel::{BlockRegistry, ChunkKey, FaceSet, Generator};

use self::edited::EditBatch;
pub(crate) use self::leaves::Counts;
use self::leaves::{Leaves, State, neighbour};
use self::swaps::Finished;
pub(crate) use self::swaps::Swaps;
use crate::ChunkStage;
use crate::jobs::{Haste, Job, Jobs, MeshInput, MeshJob, request};
use crate::loading::{Loading, Peek};
use crate::plan::Want;

/// The most meshes being built at once with one haste, whatever the budget.
const MAX_RUNNING: usize = 4096;

/// A leaf's own index in its neighbourhood.
const CENTRE: u8 = 13;

pub(crate) struct Meshing<M: Mesher> {
    mesher: Arc<M>,
    pub(crate) blocks: Arc<BlockRegistry>,
    pub(crate) swaps: Swaps<M::Output>,
    leaves: Leaves,
    /// For each [`Haste`], so that early meshes never wait for room behind the others.
    running: [usize; 3],
    max_running: usize,
    average_bytes: usize,
    batch: EditBatch<M::Output>,
}

impl<M: Mesher> Meshing<M> {
    pub(crate) fn new(mesher: Arc<M>, blocks: Arc<BlockRegistry>) -> Self {
        Self {
            mesher,
            blocks,
            swaps: Swaps::default(),
            leaves: Leaves::default(),
            running: [0; 3],
            max_running: 1,
            average_bytes: 16 << 10,
            batch: EditBatch::default(),
        }
    }

    pub(crate) fn set_budget(&mut self, bytes: usize) {
        self.max_running = (bytes / self.average_bytes.max(1)).clamp(1, MAX_RUNNING);
    }

    pub(crate) fn make_room_for(&mut self, leaves: usize) {
        self.leaves.make_room_for(leaves);
    }

    pub(crate) fn show(&mut self, key: ChunkKey, want: Want) {
        let leaf = self.leaves.show(key, want);
        self.swaps.note_changed(key, &leaf);
    }

    pub(crate) fn hide(&mut self, key: ChunkKey) {
        self.swaps.hide(key, &mut self.leaves);
    }

    pub(crate) fn note_loaded(&mut self, key: ChunkKey) {
        self.leaves.wake(key);
    }

    /// Takes one leaf a step nearer to having its mesh. Returns false if none can be.
    pub(crate) fn request_one<G: Generator>(
        &mut self,
        loading: &mut Loading<G>,
        jobs: &mut Jobs<G, M>,
    ) -> bool {
        let mut hastes = [Haste::Early, Haste::Normal].into_iter().filter(|&haste| {
            self.running[haste as usize] < self.max_running && jobs.has_room(haste)
        });
        let next = hastes.find_map(|haste| Some((haste, self.leaves.pop_queued(haste)?)));
        let Some((haste, (key, leaf))) = next else {
            return false;
        };
        let seams = leaf.want.seams;
        if self.batch.next.contains(&key) {
            // It must not get ahead of its batch, which will start it.
        } else if self.is_certainly_empty(key, seams, loading) {
            let mesh = M::Output::default();
            self.swaps
                .finish([Finished { key, seams, mesh }], false, &mut self.leaves);
        } else {
            self.start(key, seams, haste, loading, jobs);
        }
        true
    }

    fn is_certainly_empty<G: Generator>(
        &self,
        key: ChunkKey,
        seams: FaceSet,
        loading: &Loading<G>,
    ) -> bool {
        let uniform = |key| match loading.peek(key) {
            Peek::Uniform(block) => Some(block),
            Peek::Mixed | Peek::Awaited(_) => None,
        };
        let across = |face| uniform(key.neighbour(face));
        uniform(key).is_some_and(|centre| {
            self.mesher
                .is_certainly_empty(centre, across, seams, &self.blocks)
        })
    }

    /// Requests a leaf's mesh, or leaves it waiting for a chunk that is not loaded.
    fn start<G: Generator>(
        &mut self,
        key: ChunkKey,
        seams: FaceSet,
        haste: Haste,
        loading: &mut Loading<G>,
        jobs: &mut Jobs<G, M>,
    ) -> Option<RequestId> {
        // A leaf that is all air needs no other chunk, so it waits for itself first.
        if let Peek::Awaited(_) = loading.peek(key) {
            self.leaves.set_state(key, State::Blocked(CENTRE));
            return None;
        }
        let peeks: [Peek; 27] =
            std::array::from_fn(|index| loading.peek(neighbour(key, index as u8)));
        // The chunk that was asked for last is likely to come last, so the leaf is woken only once.
        let awaited = (0..27).filter_map(|index| match peeks[usize::from(index)] {
            Peek::Awaited(turn) => Some((turn, index)),
            Peek::Uniform(_) | Peek::Mixed => None,
        });
        if let Some((_, index)) = awaited.max() {
            self.leaves.set_state(key, State::Blocked(index));
            return None;
        }
        let chunks = std::array::from_fn(|index| match peeks[index] {
            Peek::Uniform(block) => MeshInput::Uniform(block),
            Peek::Mixed | Peek::Awaited(_) => {
                let snapshot = loading.store.snapshot(&neighbour(key, index as u8));
                MeshInput::Mixed(snapshot.expect("a mixed chunk is loaded"))
            }
        });
        let job = MeshJob {
            key,
            seams,
            haste,
            chunks,
            blocks: Arc::clone(&self.blocks),
            mesh: M::Output::default(),
        };
        let id = jobs.submit(request(Kind::MESH, key, haste), Job::Mesh(Box::new(job)));
        self.running[haste as usize] += 1;
        self.leaves.set_state(key, State::Running { id, seams });
        Some(id)
    }

    /// Ends a request. The job's mesh means nothing if it was cancelled or failed.
    pub(crate) fn finish(&mut self, id: RequestId, job: MeshJob<M::Output>, is_done: bool) {
        let MeshJob {
            key, seams, mesh, ..
        } = job;
        self.running[job.haste as usize] -= 1;
        let is_in_batch = job.haste == Haste::Urgent && self.batch.running.remove(&id);
        if is_done {
            self.average_bytes = (self.average_bytes * 15 + mesh.byte_len()) / 16;
            let finished = Finished { key, seams, mesh };
            if is_in_batch {
                self.batch.finished.push((id, finished));
            } else if self.is_running(key, id) {
                self.swaps.finish([finished], false, &mut self.leaves);
            }
        } else if self.is_running(key, id) {
            let leaf = self.leaves.change(key, |leaf| leaf.state = State::Failed);
            self.swaps.note_changed(key, &leaf);
        }
        self.send_edit_batch_if_whole();
    }

    /// False if the leaf has gone, or has a newer request, since this one started.
    fn is_running(&self, key: ChunkKey, request: RequestId) -> bool {
        let state = self.leaves.get(key).map(|leaf| leaf.state);
        matches!(state, Some(State::Running { id, .. }) if id == request)
    }

    /// Makes the swaps that are ready, after all else that is. Returns whether there were any.
    pub(crate) fn swap_ready(&mut self) -> bool {
        let _span = trace_span!("make swaps").entered();
        self.send_all_but_swaps();
        self.swaps.swap_ready(&mut self.leaves)
    }

    fn send_all_but_swaps(&mut self) {
        self.send_edit_batch_if_whole();
        self.swaps.draw_free(&mut self.leaves);
    }

    /// Ends an update, and returns every group since the last time.
    pub(crate) fn hand_out<G: Generator>(
        &mut self,
        jobs: &mut Jobs<G, M>,
    ) -> Vec<SwapGroup<M::Output>> {
        self.send_all_but_swaps();
        for id in self.swaps.to_cancel.drain(..) {
            jobs.scheduler.cancel(id);
        }
        self.swaps.take_groups()
    }

    pub(crate) fn retry_failed(&mut self) {
        self.leaves.retry_failed();
    }

    pub(crate) fn in_view(&self) -> impl Iterator<Item = ChunkKey> {
        self.leaves.in_view()
    }

    /// Whether this chunk is a leaf, or touches one of its own level.
    pub(crate) fn has_leaf_around(&self, key: ChunkKey) -> bool {
        (0..27).any(|index| self.leaves.get(neighbour(key, index)).is_some())
    }

    pub(crate) fn is_in_view(&self, key: ChunkKey) -> bool {
        self.leaves
            .get(key)
            .is_some_and(|leaf| leaf.want.is_in_view)
    }

    pub(crate) fn counts(&self) -> Counts {
        self.leaves.counts()
    }

    pub(crate) fn failed(&self) -> usize {
        self.leaves.failed()
    }

    /// How far a leaf has got since its own voxels were loaded.
    pub(crate) fn stage(&self, key: ChunkKey) -> Option<ChunkStage> {
        let leaf = self.leaves.get(key)?;
        let has_faces = leaf.built.is_some_and(|built| built.has_faces);
        Some(match leaf.state {
            State::Failed => ChunkStage::Failed,
            _ if leaf.is_drawn && !leaf.want.is_in_view => ChunkStage::Temporary,
            _ if leaf.is_drawn && has_faces => ChunkStage::Drawn,
            _ if leaf.is_drawn => ChunkStage::Faceless,
            State::Queued => ChunkStage::AwaitingMesher,
            State::Blocked(index) => ChunkStage::AwaitingNeighbour(neighbour(key, index)),
            State::Running { .. } => ChunkStage::Meshing,
            State::Done if leaf.built.is_some() => ChunkStage::AwaitingSwap,
            State::Done => ChunkStage::AwaitingMesher,
        })
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.counts().busy == 0
            && self.swaps.is_idle()
            && self.batch.next.is_empty()
            && !self.batch.is_under_way()
    }
}
