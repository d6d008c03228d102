//! Meshes each leaf once it and its neighbours are loaded, and again when they or its seams change.

mod batches;
mod leaf;
mod leaves;
mod lighting;
mod requesting;
mod swaps;

use tracing::trace_span;
use voxweir_mesh::{MeshData, Mesher, SwapGroup};
use voxweir_scheduler::RequestId;
use voxweir_voxel::{BaseWorld, BlockRegistry, ChunkKey};

use self::batches::Batches;
use self::leaf::State;
pub(super) use self::leaves::Counts;
use self::leaves::{Leaves, neighbour};
use self::requesting::Allowance;
use self::swaps::Finished;
pub(super) use self::swaps::Swaps;
use super::Requests;
use super::loading::Loading;
use crate::ChunkStage;
use crate::jobs::{MeshJob, MeshPurpose};
use crate::plan::Want;
use crate::sync::Arc;

pub(super) struct Meshing<M: Mesher> {
    mesher: Arc<M>,
    pub(super) blocks: Arc<BlockRegistry>,
    pub(super) swaps: Swaps<M::Output>,
    leaves: Leaves,
    allowance: Allowance,
    batches: Batches<M::Output>,
}

impl<M: Mesher> Meshing<M> {
    pub(super) fn new(mesher: Arc<M>, blocks: Arc<BlockRegistry>) -> Self {
        Self {
            leaves: Leaves::new(&blocks),
            mesher,
            blocks,
            swaps: Swaps::default(),
            allowance: Allowance::default(),
            batches: Batches::default(),
        }
    }

    pub(super) fn begin_frame(&mut self, mesh_bytes: usize) {
        self.allowance.renew(mesh_bytes);
        self.swaps.begin_frame();
        self.batches.begin_frame();
    }

    pub(super) fn show(&mut self, key: ChunkKey, want: Want) {
        let leaf = self.leaves.show(key, want);
        self.swaps.note_changed(key, &leaf);
    }

    pub(super) fn hide(&mut self, key: ChunkKey) {
        self.swaps.hide(key, &mut self.leaves);
    }

    pub(super) fn note_loaded<G: BaseWorld>(&mut self, key: ChunkKey, loading: &Loading<G>) {
        (self.leaves).wake(key, |key| loading.peek(key, false).is_err());
        if self.leaves.takes_light(key) {
            self.leaves.sky.note_arrived(key);
        }
    }

    /// Ends a request. Returns the leaf that it panicked on, if it did.
    pub(super) fn finish<G: BaseWorld>(
        &mut self,
        id: RequestId,
        job: MeshJob<M::Output>,
        has_panicked: bool,
        requests: &mut Requests<G, M>,
    ) -> Option<ChunkKey> {
        if let MeshPurpose::Streaming(haste) = job.purpose {
            self.allowance.finish(haste, job.leaves.len(), &job.meshes);
        }
        let undone = &job.leaves[job.meshes.len()..];
        let failed = undone.first().filter(|_| has_panicked).map(|it| it.0);
        for &(key, _) in undone {
            if !self.is_running(key, id) {
                continue;
            }
            let leaf = self.leaves.change(key, |leaf| {
                leaf.is_stale = true;
                leaf.state = if failed == Some(key) {
                    State::Failed
                } else {
                    State::Done
                };
            });
            self.swaps.note_changed(key, &leaf);
        }

        let mut finished = Vec::with_capacity(job.meshes.len());
        for ((key, seams), (mut mesh, light)) in job.leaves.into_iter().zip(job.meshes) {
            let mut is_wanted = self.is_running(key, id);
            let built = || self.leaves.get(key).and_then(|leaf| leaf.built);
            if is_wanted && job.is_only_for_light && built().is_some_and(|it| it.light == light) {
                self.leaves.set_state(key, State::Done);
                is_wanted = false;
            }
            if mesh.is_empty() || !is_wanted {
                // It is never handed out, so the caller cannot recycle its buffer.
                (requests.scheduler).return_buffer(std::mem::take(&mut mesh));
            }
            finished.extend(is_wanted.then_some(Finished {
                key,
                seams,
                light,
                mesh,
            }));
        }
        match job.purpose {
            MeshPurpose::Streaming(_) => self.swaps.finish(finished, false, &mut self.leaves),
            purpose => self.finish_part_of_batch(purpose, id, finished),
        }
        failed
    }

    /// False if the leaf has gone, or has a newer request, since this one started.
    fn is_running(&self, key: ChunkKey, request: RequestId) -> bool {
        let state = self.leaves.get(key).map(|leaf| leaf.state);
        matches!(state, Some(State::Running { id, .. }) if id == request)
    }

    /// Makes the swaps that are ready, after all else that is. Returns whether it did anything.
    pub(super) fn swap_ready<G: BaseWorld>(
        &mut self,
        is_at_rest: bool,
        requests: &mut Requests<G, M>,
    ) -> bool {
        let _span = trace_span!("make swaps").entered();
        let has_sent = self.send_all_but_swaps(requests);
        self.swaps.swap_ready(&mut self.leaves)
            | self.leaves.remove_walls_if_due(is_at_rest)
            | has_sent
    }

    fn send_all_but_swaps<G: BaseWorld>(&mut self, requests: &mut Requests<G, M>) -> bool {
        self.swaps
            .to_abandon
            .drain(..)
            .for_each(|id| requests.abandon(id));
        self.send_whole_batches() | self.swaps.draw_free(&mut self.leaves)
    }

    /// Ends a round, and adds every group since the last time to `groups`.
    pub(super) fn hand_out<G: BaseWorld>(
        &mut self,
        groups: &mut Vec<SwapGroup<M::Output>>,
        requests: &mut Requests<G, M>,
    ) {
        self.swaps
            .to_abandon
            .drain(..)
            .for_each(|id| requests.abandon(id));
        self.swaps.hand_out(groups);
    }

    pub(super) fn retry_failed(&mut self) {
        self.leaves.retry_failed();
    }

    pub(super) fn in_view(&self) -> impl Iterator<Item = ChunkKey> {
        self.leaves.in_view()
    }

    pub(super) fn has_leaves(&self) -> bool {
        self.leaves.len() > 0
    }

    pub(super) fn is_in_view(&self, key: ChunkKey) -> bool {
        self.leaves
            .get(key)
            .is_some_and(|leaf| leaf.want.is_in_view)
    }

    pub(super) fn counts(&self) -> Counts {
        self.leaves.counts()
    }

    pub(super) fn failed(&self) -> usize {
        self.leaves.failed()
    }

    /// How far a leaf has got since its own voxels were loaded, if this many groups have been handed out.
    pub(super) fn stage(&self, key: ChunkKey, groups: u64) -> Option<ChunkStage> {
        let leaf = self.leaves.get(key)?;
        let has_faces = leaf.built.is_some_and(|built| built.has_faces);
        Some(match leaf.state {
            State::Failed => ChunkStage::Failed,
            _ if leaf.is_drawn && has_faces && leaf.group >= groups => ChunkStage::AwaitingSwap,
            _ if leaf.is_drawn && !leaf.want.is_in_view => ChunkStage::Temporary,
            _ if leaf.is_drawn && has_faces => ChunkStage::Drawn,
            _ if leaf.is_drawn => ChunkStage::Faceless,
            State::Queued => ChunkStage::AwaitingMesher,
            State::Blocked(it) => ChunkStage::AwaitingNeighbour(neighbour(key, it.watched)),
            State::AwaitingSky => ChunkStage::AwaitingSky,
            State::Running { .. } => ChunkStage::Meshing,
            State::Done if leaf.built.is_some() => ChunkStage::AwaitingSwap,
            State::Done => ChunkStage::AwaitingMesher,
        })
    }

    pub(super) fn is_idle(&self) -> bool {
        self.leaves.is_idle()
            && self.leaves.sky.is_idle()
            && self.swaps.is_idle()
            && self.batches.is_idle()
    }
}
