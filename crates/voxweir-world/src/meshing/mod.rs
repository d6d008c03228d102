//! Meshes each chunk in view once it and its neighbours are loaded, and again when they change.

mod leaves;

use std::collections::BTreeSet;
use std::mem;
use std::sync::Arc;

use hashbrown::HashSet;
use voxweir_mesh::{MeshData, Mesher};
use voxweir_scheduler::{Kind, RequestId};
use voxweir_voxel::{BlockRegistry, CHUNK_SIZE, Chunk, ChunkKey, FaceSet, Generator, VoxelPos};

use self::leaves::{Leaf, Leaves, State, neighbour};
use crate::jobs::{Job, Jobs, MeshJob, request};
use crate::loading::Loading;
use crate::swaps::Swaps;

/// The most meshes being built at once, whatever the budget.
const MAX_RUNNING: usize = 4096;

/// Edits that wait stop being applied once this many leaves are due to be remeshed.
const MOST_IN_A_BATCH: usize = 256;

pub(crate) struct Meshing<M: Mesher> {
    mesher: Arc<M>,
    pub(crate) blocks: Arc<BlockRegistry>,
    pub(crate) swaps: Swaps<M::Output>,
    leaves: Leaves,
    running: usize,
    max_running: usize,
    average_bytes: usize,
    /// Leaves that edits have changed since the last batch started.
    edited: BTreeSet<ChunkKey>,
    batch: EditBatch<M::Output>,
}

/// The meshes that show a set of edits. They are built from snapshots of one moment and go out as
/// one group. Later edits wait for the next batch, so editing in every frame still shows progress.
#[derive(Default)]
struct EditBatch<O> {
    running: HashSet<RequestId>,
    finished: Vec<(ChunkKey, RequestId, O)>,
}

impl<M: Mesher> Meshing<M> {
    pub(crate) fn new(mesher: Arc<M>, blocks: Arc<BlockRegistry>) -> Self {
        Self {
            mesher,
            blocks,
            swaps: Swaps::default(),
            leaves: Leaves::default(),
            running: 0,
            max_running: 1,
            average_bytes: 16 << 10,
            edited: BTreeSet::new(),
            batch: EditBatch::default(),
        }
    }

    pub(crate) fn set_budget(&mut self, bytes: usize) {
        self.max_running = (bytes / self.average_bytes.max(1)).clamp(1, MAX_RUNNING);
    }

    pub(crate) fn show(&mut self, key: ChunkKey, seams: FaceSet) {
        self.swaps.show(key);
        self.leaves.show(key, seams);
    }

    pub(crate) fn hide<G: Generator>(&mut self, key: ChunkKey, jobs: &mut Jobs<G, M>) {
        self.swaps.hide(key);
        self.edited.remove(&key);
        if let Some(State::Running { id, .. }) = self.leaves.hide(key) {
            jobs.scheduler.cancel(id);
        }
    }

    pub(crate) fn note_loaded(&mut self, key: ChunkKey) {
        self.leaves.wake(key);
    }

    /// A voxel on a face, an edge or a corner also changes the meshes of the chunks that touch it.
    pub(crate) fn note_edited(&mut self, key: ChunkKey, voxels: impl Iterator<Item = VoxelPos>) {
        let mut touched = [false; 27];
        for voxel in voxels {
            let [x, y, z] = voxel
                .to_array()
                .map(|c| 1 + usize::from(c == CHUNK_SIZE - 1) - usize::from(c == 0));
            if touched[x + 3 * z + 9 * y] {
                // The chunk across all its borders was marked together with those across some.
                continue;
            }
            for corner in 0..8 {
                let along =
                    |axis: usize, side: usize| if corner >> axis & 1 == 1 { side } else { 1 };
                touched[along(0, x) + 3 * along(2, z) + 9 * along(1, y)] = true;
            }
        }
        self.note_touched(key, touched);
    }

    /// Any voxel of the chunk may have changed.
    pub(crate) fn note_replaced(&mut self, key: ChunkKey) {
        self.note_touched(key, [true; 27]);
    }

    fn note_touched(&mut self, key: ChunkKey, touched: [bool; 27]) {
        let touched = (0..27)
            .filter(|&index| touched[index])
            .map(|index| neighbour(key, index));
        self.edited
            .extend(touched.filter(|&key| self.leaves.get(key).is_some()));
    }

    /// A chunk that was air has blocks now. If the next plan shows it, it joins its neighbours' batch.
    pub(crate) fn note_filled(&mut self, key: ChunkKey) {
        self.edited.insert(key);
    }

    /// Whether waiting edits should go on waiting, so that no batch is too large for a frame.
    pub(crate) fn is_next_batch_full(&self) -> bool {
        self.edited.len() >= MOST_IN_A_BATCH
    }

    /// Takes one leaf a step nearer to having its mesh. Returns false if none can be.
    pub(crate) fn request_one<G: Generator>(
        &mut self,
        loading: &mut Loading<G>,
        jobs: &mut Jobs<G, M>,
    ) -> bool {
        if self.running >= self.max_running || !jobs.has_room(false) {
            return false;
        }
        let Some(key) = self.leaves.pop_queued() else {
            return false;
        };
        if self.edited.contains(&key) {
            // It must not get ahead of its batch, which will start it.
        } else if self.is_certainly_empty(key, loading) {
            self.leaves.set_state(key, State::Done);
            self.swaps.finish([(key, M::Output::default())], false);
        } else {
            self.start(key, false, loading, jobs);
        }
        true
    }

    /// Starts to remesh what has been edited, once the last batch is done and every leaf of this
    /// one can be meshed. A leaf that was left behind would leave a gap beside the others.
    pub(crate) fn start_edit_batch<G: Generator>(
        &mut self,
        loading: &mut Loading<G>,
        jobs: &mut Jobs<G, M>,
    ) {
        if !self.batch.running.is_empty() {
            return;
        }
        self.edited.retain(|&key| self.leaves.get(key).is_some());
        let around = self
            .edited
            .iter()
            .flat_map(|&key| (0..27).map(move |index| neighbour(key, index)));
        let awaited: Vec<_> = around.filter(|&key| loading.is_awaited(key)).collect();
        if !awaited.is_empty() {
            return awaited
                .into_iter()
                .for_each(|key| loading.expedite(key, jobs));
        }
        while jobs.has_room(true)
            && let Some(key) = self.edited.pop_first()
        {
            if let Some(State::Running { id, .. }) = self.leaves.get(key).map(|leaf| leaf.state) {
                jobs.scheduler.cancel(id);
            }
            let started = self.start(key, true, loading, jobs);
            self.batch.running.extend(started);
        }
    }

    fn leaf(&self, key: ChunkKey) -> Leaf {
        self.leaves.get(key).expect("only leaves are meshed")
    }

    fn is_certainly_empty<G: Generator>(&self, key: ChunkKey, loading: &Loading<G>) -> bool {
        let uniform = |key| loading.known_in_view(key).and_then(Chunk::as_uniform);
        let across = |face| uniform(key.neighbour(face));
        uniform(key).is_some_and(|centre| {
            self.mesher
                .is_certainly_empty(centre, across, self.leaf(key).seams, &self.blocks)
        })
    }

    /// Requests a leaf's mesh, or leaves it waiting for a chunk that is not loaded.
    fn start<G: Generator>(
        &mut self,
        key: ChunkKey,
        urgent: bool,
        loading: &mut Loading<G>,
        jobs: &mut Jobs<G, M>,
    ) -> Option<RequestId> {
        let Leaf {
            seams,
            search_from: first,
            ..
        } = self.leaf(key);
        if let Some(index) = (first..27)
            .chain(0..first)
            .find(|&index| loading.is_awaited(neighbour(key, index)))
        {
            self.leaves.set_state(key, State::Blocked(index));
            return None;
        }
        let chunks = std::array::from_fn(|index| loading.store.snapshot(&neighbour(key, index)));
        let job = MeshJob {
            key,
            seams,
            chunks,
            blocks: Arc::clone(&self.blocks),
            mesh: M::Output::default(),
        };
        let id = jobs.submit(request(Kind::MESH, key, urgent), Job::Mesh(Box::new(job)));
        self.running += 1;
        self.leaves.set_state(
            key,
            State::Running {
                id,
                is_stale: false,
            },
        );
        Some(id)
    }

    /// Ends a request, with `None` if it was cancelled or failed.
    pub(crate) fn finish(&mut self, key: ChunkKey, id: RequestId, mesh: Option<M::Output>) {
        self.running -= 1;
        let is_in_batch = self.batch.running.remove(&id);
        if let Some(mesh) = mesh {
            self.average_bytes = (self.average_bytes * 15 + mesh.byte_len()) / 16;
            if is_in_batch {
                self.batch.finished.push((key, id, mesh));
            } else if self.end_request(key, id, State::Done) {
                self.swaps.finish([(key, mesh)], false);
            }
        } else {
            self.end_request(key, id, State::Failed);
        }
        self.send_edit_batch_if_whole();
    }

    /// Returns false if the leaf has been hidden, or has a newer request, since this one started.
    fn end_request(&mut self, key: ChunkKey, finished: RequestId, state: State) -> bool {
        match self.leaves.get(key).map(|leaf| leaf.state) {
            Some(State::Running { id, is_stale }) if id == finished => {
                self.leaves
                    .set_state(key, if is_stale { State::Queued } else { state });
                true
            }
            _ => false,
        }
    }

    fn send_edit_batch_if_whole(&mut self) {
        if !self.batch.running.is_empty() || self.batch.finished.is_empty() {
            return;
        }
        let mut meshes = mem::take(&mut self.batch.finished);
        meshes.retain(|&(key, id, _)| self.end_request(key, id, State::Done));
        self.swaps
            .finish(meshes.into_iter().map(|(key, _, mesh)| (key, mesh)), true);
    }

    pub(crate) fn retry_failed(&mut self) {
        self.leaves.retry_failed();
    }

    pub(crate) fn keys(&self) -> impl ExactSizeIterator<Item = ChunkKey> {
        self.leaves.keys()
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.leaves.have_all_ended() && self.edited.is_empty() && self.batch.running.is_empty()
    }
}
