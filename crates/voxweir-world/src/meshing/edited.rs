//! Remeshes what edits have changed, a batch at a time.

use std::collections::BTreeSet;
use std::mem;

use hashbrown::HashSet;
use voxweir_mesh::Mesher;
use voxweir_scheduler::RequestId;
use voxweir_voxel::{CHUNK_SIZE, ChunkKey, Generator, VoxelPos};

use super::Meshing;
use super::leaves::{State, neighbour};
use super::swaps::Finished;
use crate::jobs::{Haste, Jobs};
use crate::loading::{Loading, Peek};

/// Edits that wait stop being applied once this many leaves are due to be remeshed.
const MOST_IN_A_BATCH: usize = 256;

/// The meshes that show a set of edits. They are built from snapshots of one moment and go out as
/// one group. Later edits wait for the next batch, so editing in every frame still shows progress.
#[derive(Default)]
pub(super) struct EditBatch<O> {
    /// Leaves that edits have changed since this batch started.
    pub(super) next: BTreeSet<ChunkKey>,
    pub(super) running: HashSet<RequestId>,
    pub(super) finished: Vec<(RequestId, Finished<O>)>,
}

impl<O> EditBatch<O> {
    pub(super) fn is_under_way(&self) -> bool {
        !self.running.is_empty() || !self.finished.is_empty()
    }
}

impl<M: Mesher> Meshing<M> {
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
            .filter(|&index| touched[usize::from(index)])
            .map(|index| neighbour(key, index));
        self.batch
            .next
            .extend(touched.filter(|&key| self.leaves.get(key).is_some()));
    }

    /// A chunk that was air, or buried, may have faces now. If the next plan shows it, it joins its
    /// neighbours' batch.
    pub(crate) fn note_uncovered(&mut self, key: ChunkKey) {
        if self.leaves.get(key).is_none() {
            self.batch.next.insert(key);
        }
    }

    /// Whether waiting edits should go on waiting, so that no batch is too large for a frame.
    pub(crate) fn is_next_batch_full(&self) -> bool {
        self.batch.next.len() >= MOST_IN_A_BATCH
    }

    /// Starts to remesh what has been edited, once the last batch is done and every leaf of this
    /// one can be meshed. A leaf that was left behind would leave a gap beside the others.
    pub(crate) fn start_edit_batch<G: Generator>(
        &mut self,
        loading: &mut Loading<G>,
        jobs: &mut Jobs<G, M>,
    ) {
        if self.batch.is_under_way() {
            return;
        }
        let edited = &mut self.batch.next;
        edited.retain(|&key| self.leaves.get(key).is_some());
        let around = edited
            .iter()
            .flat_map(|&key| (0..27).map(move |index| neighbour(key, index)));
        let awaited: Vec<_> = around
            .filter(|&key| matches!(loading.peek(key), Peek::Awaited(_)))
            .collect();
        if !awaited.is_empty() {
            return awaited
                .into_iter()
                .for_each(|key| loading.hasten(key, Haste::Urgent, jobs));
        }
        while jobs.has_room(Haste::Urgent)
            && let Some(key) = self.batch.next.pop_first()
        {
            let leaf = self.leaves.get(key).expect("only leaves were kept");
            if let State::Running { id, .. } = leaf.state {
                jobs.scheduler.cancel(id);
            }
            // An urgent group may overtake the swap that made a wall needless, so it keeps them all.
            let had = leaf.built.map(|built| built.seams).unwrap_or_default();
            let seams = leaf.want.seams.union(had);
            let started = self.start(key, seams, Haste::Urgent, loading, jobs);
            self.batch.running.extend(started);
        }
    }

    pub(super) fn send_edit_batch_if_whole(&mut self) {
        if !self.batch.running.is_empty() || self.batch.finished.is_empty() {
            return;
        }
        let is_new = |(_, finished): &(_, Finished<_>)| {
            let leaf = self.leaves.get(finished.key);
            leaf.is_some_and(|leaf| leaf.want.is_free)
        };
        if self.swaps.is_paused() && self.batch.finished.iter().any(is_new) {
            return;
        }
        let mut meshes = mem::take(&mut self.batch.finished);
        meshes.retain(|(id, finished)| self.is_running(finished.key, *id));
        let meshes = meshes.into_iter().map(|(_, finished)| finished);
        self.swaps.finish(meshes, true, &mut self.leaves);
    }
}
