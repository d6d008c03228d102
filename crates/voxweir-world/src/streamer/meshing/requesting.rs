//! Gathers the neighbourhoods of the leaves that are queued, and asks for their meshes a few to a job.

use voxweir_mesh::{MeshData, Mesher};
use voxweir_scheduler::{Kind, Request};
use voxweir_voxel::{BaseWorld, ChunkKey, FaceSet};

use super::leaf::{Awaited, State};
use super::{Finished, Meshing, Requests};
use crate::haste::Haste;
use crate::jobs::{Job, MeshJob, MeshPurpose};
use crate::streamer::loading::Loading;
use crate::streamer::sky::Heights;
use crate::sync::Arc;
use crate::voxels::Voxels;

/// The most meshes being built at once with one haste, whatever the budget.
const MAX_RUNNING: usize = 4096;

const MOST_LEAVES_A_JOB: usize = 8;

/// A leaf's own index in its neighbourhood.
const CENTRE: u8 = 13;

/// Keeps the meshes that are made between two updates to about the bytes that the caller can take.
pub(super) struct Allowance {
    bytes: usize,
    /// For normal haste and early, so that early meshes never wait for room behind the others: the bytes
    /// that have been made since the last update, and the meshes that are being made.
    spent: [usize; 2],
    running: [usize; 2],
    average_bytes: usize,
}

impl Default for Allowance {
    fn default() -> Self {
        Self {
            bytes: 0,
            spent: [0; 2],
            running: [0; 2],
            average_bytes: 16 << 10,
        }
    }
}

impl Allowance {
    pub(super) fn renew(&mut self, bytes: usize) {
        (self.bytes, self.spent) = (bytes, [0; 2]);
    }

    /// How many more may be started. However small the budget is, one is made for each update.
    fn room(&self, haste: Haste) -> usize {
        let (spent, running) = (self.spent[haste as usize], self.running[haste as usize]);
        let most = self.bytes.saturating_sub(spent) / self.average_bytes.max(1);
        (most.clamp((spent == 0).into(), MAX_RUNNING)).saturating_sub(running)
    }

    pub(super) fn finish(&mut self, haste: Haste, asked: usize, meshes: &[(impl MeshData, u64)]) {
        self.running[haste as usize] -= asked;
        for bytes in meshes.iter().map(|(mesh, _)| mesh.byte_len()) {
            self.spent[haste as usize] += bytes;
            self.average_bytes = (self.average_bytes * 15 + bytes) / 16;
        }
    }
}

impl<M: Mesher> Meshing<M> {
    /// Takes a few leaves a step nearer to having their meshes. Returns false if none can be.
    pub(in crate::streamer) fn request_one<G: BaseWorld>(
        &mut self,
        loading: &Loading<G>,
        requests: &mut Requests<G, M>,
    ) -> bool {
        let can_start = |&haste: &Haste| {
            self.leaves.queued(haste) > 0
                && self.allowance.room(haste) > 0
                && requests.has_room(haste)
        };
        let Some(haste) = [Haste::Early, Haste::Normal].into_iter().find(can_start) else {
            return false;
        };
        // A short queue is shared among the workers.
        let share = self.leaves.queued(haste).div_ceil(requests.workers);
        let count = share.min(self.allowance.room(haste)).min(MOST_LEAVES_A_JOB);
        let mut job = self.new_job(MeshPurpose::Streaming(haste));
        for left in (1..=count).rev() {
            let Some((key, leaf)) = self.leaves.pop_queued(haste) else {
                break;
            };
            let seams = leaf.want.seams;
            if self.batches.holds_back(key) {
                // It must not get ahead of its batch, which will start it or queue it again.
            } else if self.is_certainly_empty(key, seams, loading) {
                let mesh = M::Output::default();
                self.leaves.change(key, |leaf| leaf.is_stale = false);
                self.swaps.finish(
                    [Finished {
                        key,
                        seams,
                        light: 0,
                        mesh,
                    }],
                    false,
                    &mut self.leaves,
                );
            } else {
                match neighbourhood(key, loading, None).map(|it| (it, self.heights(key))) {
                    Ok((chunks, Ok(heights))) => {
                        job.chunks.reserve_exact(left * chunks.len());
                        job.add(key, seams, chunks, heights);
                    }
                    Ok((_, Err(column))) => {
                        self.leaves.sky.wait(key, column, haste);
                        self.leaves.set_state(key, State::AwaitingSky);
                    }
                    Err(awaited) => self.leaves.set_state(key, State::Blocked(awaited)),
                }
            }
        }
        if let Some(&(first, _)) = job.leaves.first() {
            self.allowance.running[haste as usize] += job.leaves.len();
            self.submit(haste.request(Kind::MESH, first), job, requests);
        }
        true
    }

    fn is_certainly_empty<G: BaseWorld>(
        &self,
        key: ChunkKey,
        seams: FaceSet,
        loading: &Loading<G>,
    ) -> bool {
        let uniform = |key, is_leaf| loading.peek(key, is_leaf).ok()?.as_uniform();
        let across = |face| uniform(key.neighbour(face), false);
        uniform(key, true).is_some_and(|centre| {
            self.mesher
                .is_certainly_empty(centre, across, seams, &self.blocks)
        })
    }

    /// The heights for a leaf's light, if it gets any, or else a column to wait for.
    pub(super) fn heights(&self, key: ChunkKey) -> Result<Option<Heights<'_>>, [i32; 2]> {
        let takes_light = self.leaves.takes_light(key);
        (takes_light.then(|| self.leaves.sky.heights(key))).transpose()
    }

    pub(super) fn new_job(&self, purpose: MeshPurpose) -> MeshJob<M::Output> {
        MeshJob {
            purpose,
            blocks: Arc::clone(&self.blocks),
            leaves: Vec::new(),
            chunks: Vec::new(),
            lighter: (self.leaves.is_lit()).then(|| Arc::clone(&self.leaves.sky.lighter)),
            heights: Vec::new(),
            is_only_for_light: false,
            meshes: Vec::new(),
        }
    }

    /// The leaves' meshes will have all that has happened so far, so none of them is stale any more.
    pub(super) fn submit<G: BaseWorld>(
        &mut self,
        request: Request,
        job: MeshJob<M::Output>,
        requests: &mut Requests<G, M>,
    ) {
        let leaves = job.leaves.clone();
        let id = requests.submit_for(leaves.len(), request, Job::Mesh(job));
        for (key, seams) in leaves {
            self.leaves.change(key, |leaf| {
                (leaf.state, leaf.is_stale) = (State::Running { id, seams }, false);
            });
        }
    }
}

impl<O> MeshJob<O> {
    pub(super) fn add(
        &mut self,
        key: ChunkKey,
        seams: FaceSet,
        chunks: [&Voxels; 27],
        heights: Option<Heights<'_>>,
    ) {
        self.leaves.push((key, seams));
        if let Some(heights) = heights {
            self.heights.extend(heights.map(Arc::clone));
        }
        self.chunks
            .extend(chunks.into_iter().map(Voxels::for_reading));
    }
}

/// A leaf and the chunks around it, with `substitute` for those that are awaited. With none, or if the
/// leaf itself is awaited, the error is what to wait for.
pub(super) fn neighbourhood<'a, G: BaseWorld>(
    key: ChunkKey,
    loading: &'a Loading<G>,
    substitute: Option<&'a Voxels>,
) -> Result<[&'a Voxels; 27], Awaited> {
    // A leaf that is all air needs no other chunk, so it waits for itself first.
    let mut chunks = [loading.peek(key, true).map_err(|_| Awaited {
        watched: CENTRE,
        all: 0,
    })?; 27];
    let (mut last, mut all) = (None, 0);
    let around = (0..).zip(loading.peek_around(key));
    for (index, chunk) in around.filter(|&(index, _)| index != CENTRE) {
        match (chunk, substitute) {
            (Ok(voxels), _) | (Err(_), Some(voxels)) => chunks[usize::from(index)] = voxels,
            // The chunk that was asked for last is likely to come last, which spares the leaf a wake-up.
            (Err(turn), None) => (last, all) = (last.max(Some((turn, index))), all | 1 << index),
        }
    }
    last.map_or(Ok(chunks), |(_, watched)| Err(Awaited { watched, all }))
}
