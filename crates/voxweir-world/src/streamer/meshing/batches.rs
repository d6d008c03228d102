//! Remeshes what edits have changed, a batch at a time. No batch waits for a chunk to load.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use hashbrown::HashSet;
use voxweir_mesh::Mesher;
use voxweir_scheduler::{Kind, RequestId};
use voxweir_voxel::{BaseWorld, BlockBox, ChunkKey};

use super::leaf::State;
use super::requesting::neighbourhood;
use super::{Finished, Meshing, Requests};
use crate::haste::Haste;
use crate::jobs::{EDIT_LANE, MeshPurpose};
use crate::streamer::loading::Loading;
use crate::touched::{Redo, Touched};
use crate::voxels::Voxels;

/// More leaves than this are too many to show in one frame, and are remeshed one by one.
const MOST_REMESHED_TOGETHER: usize = 256;

/// Edits go on in a flush, when nobody takes their meshes.
const MOST_BATCHES_A_FRAME: usize = 4;

#[derive(Default)]
pub(super) struct Batches<O> {
    /// One for full detail and one for the coarse levels, so that the first never waits for the second.
    by_detail: [Batch<O>; 2],
    /// Chunks that edits may have brought into view, until a plan has said whether they have.
    unplanned: HashSet<ChunkKey>,
}

/// The meshes that show a set of edits. They are built from the voxels of one moment and go out as
/// one group. Later edits wait for the next batch, so editing in every frame still shows progress.
#[derive(Default)]
struct Batch<O> {
    /// Leaves that edits have changed since this batch started.
    next: BTreeMap<ChunkKey, Redo>,
    /// Those of them that were not leaves at the time.
    uncovered: HashSet<ChunkKey>,
    running: usize,
    /// How many have ended since the last update.
    sent: usize,
    finished: Vec<(RequestId, Finished<O>)>,
    /// Leaves that lack a chunk for their first mesh. They must not show the edits before the others do.
    behind: BTreeSet<ChunkKey>,
}

impl<O> Batch<O> {
    fn is_under_way(&self) -> bool {
        self.running > 0 || !self.finished.is_empty() || !self.behind.is_empty()
    }
}

impl<O> Batches<O> {
    fn of(&mut self, key: ChunkKey) -> &mut Batch<O> {
        &mut self.by_detail[usize::from(key.level() > 0)]
    }

    pub(super) fn holds_back(&mut self, key: ChunkKey) -> bool {
        let batch = self.of(key);
        batch.next.contains_key(&key) || batch.behind.contains(&key)
    }

    pub(super) fn begin_frame(&mut self) {
        self.by_detail.iter_mut().for_each(|batch| batch.sent = 0);
    }

    pub(super) fn is_idle(&self) -> bool {
        (self.by_detail.iter()).all(|batch| batch.next.is_empty() && !batch.is_under_way())
    }
}

impl<M: Mesher> Meshing<M> {
    pub(in crate::streamer) fn note_touched(&mut self, key: ChunkKey, touched: Touched) {
        if !self.has_leaves() && self.batches.unplanned.is_empty() {
            return;
        }
        self.note_voxels_changed(key);
        for (key, redo) in touched.around(key) {
            if redo == Redo::Light {
                self.note_light_changed(key);
            } else if self.leaves.get(key).is_some() {
                self.batches.of(key).next.insert(key, Redo::All);
            } else if self.batches.unplanned.contains(&key) {
                let batch = self.batches.of(key);
                batch.next.insert(key, Redo::All);
                batch.uncovered.insert(key);
            }
        }
    }

    pub(super) fn note_light_changed(&mut self, key: ChunkKey) {
        if self.leaves.takes_light(key)
            && self.leaves.get(key).is_some_and(|it| it.may_have_faces())
        {
            self.batches.of(key).next.entry(key).or_insert(Redo::Light);
        }
    }

    /// Any voxel of the chunk may have changed.
    pub(in crate::streamer) fn note_replaced(&mut self, key: ChunkKey) {
        self.note_touched(key, Touched::ALL);
    }

    /// A chunk that was air, or buried, may have faces now. If an edit touches it, and the next plan
    /// shows it, it joins its neighbours' batch.
    pub(in crate::streamer) fn note_unplanned(&mut self, key: ChunkKey) {
        self.batches.unplanned.insert(key);
    }

    pub(in crate::streamer) fn note_planned(&mut self) {
        if !self.batches.unplanned.is_empty() {
            self.batches.unplanned = HashSet::new();
        }
    }

    pub(in crate::streamer) fn remesh(&mut self, blocks: BlockBox) {
        let keys = self.leaves.meeting(blocks);
        let is_small = keys.len() <= MOST_REMESHED_TOGETHER;
        for key in keys {
            if is_small {
                self.batches.of(key).next.insert(key, Redo::All);
            } else {
                self.leaves.make_stale(key);
            }
        }
    }

    pub(in crate::streamer) fn edited_leaves(&self) -> usize {
        self.batches.by_detail[0].next.len()
    }

    /// Starts each batch whose last one is done. Returns whether it started any.
    pub(in crate::streamer) fn start_batches<G: BaseWorld>(
        &mut self,
        loading: &Loading<G>,
        requests: &mut Requests<G, M>,
    ) -> bool {
        let mut has_started = false;
        for (index, purpose, haste, kind) in [
            (
                0,
                MeshPurpose::Edits,
                Haste::Urgent,
                Kind::new(EDIT_LANE, 0),
            ),
            (1, MeshPurpose::CoarseEdits, Haste::Early, Kind::MESH),
        ] {
            let batch = &self.batches.by_detail[index];
            let awaits_plan = !batch.uncovered.is_empty() && !self.batches.unplanned.is_empty();
            if batch.is_under_way() || awaits_plan || batch.sent >= MOST_BATCHES_A_FRAME {
                continue;
            }
            while requests.has_room(Haste::Urgent)
                && let Some(leaf) = self.batches.by_detail[index].next.pop_first()
            {
                has_started = true;
                self.start_in_batch(leaf, purpose, (haste, kind), loading, requests);
            }
        }
        has_started
    }

    fn start_in_batch<G: BaseWorld>(
        &mut self,
        (key, redo): (ChunkKey, Redo),
        purpose: MeshPurpose,
        (haste, kind): (Haste, Kind),
        loading: &Loading<G>,
        requests: &mut Requests<G, M>,
    ) {
        let was_uncovered = self.batches.of(key).uncovered.remove(&key);
        let Some(leaf) = self.leaves.get(key) else {
            return;
        };
        let exact = neighbourhood(key, loading, None);
        let heights = self.heights(key);
        // A column that edits have changed has its leaves lit again once it is ready.
        let is_exact = exact.is_ok() && (heights.is_ok() || self.leaves.sky.awaits_only_edits(key));
        let may_guess = was_uncovered || leaf.built.is_some();
        // What an edit uncovers must show with it. The chunks beyond may take long to load, so rock stands
        // in for those around buried rock, and air for the rest. At worst that leaves faces that are hidden.
        let provisional = |awaited| match loading.peek(key, true) {
            Ok(own) if may_guess => {
                let is_buried = loading.occupancy.base.is_known_buried(key);
                neighbourhood(
                    key,
                    loading,
                    Some(if is_buried { own } else { &Voxels::AIR }),
                )
            }
            _ => Err(awaited),
        };
        let chunks = exact.or_else(provisional).ok();
        let Some(chunks) = chunks.filter(|_| heights.is_ok() || may_guess) else {
            self.leaves.make_stale(key);
            self.batches.of(key).behind.insert(key);
            return;
        };
        if let State::Running { id, .. } = leaf.state {
            requests.abandon(id);
        }
        // An urgent group may overtake the swap that made a wall needless, so it keeps them all.
        let had = leaf.built.map(|built| built.seams).unwrap_or_default();
        let mut job = self.new_job(purpose);
        let heights = heights.unwrap_or_else(|_| Some(self.leaves.sky.likely_heights(key)));
        job.add(key, leaf.want.seams.union(had), chunks, heights);
        job.is_only_for_light = redo == Redo::Light
            && leaf.state == State::Done
            && !leaf.is_stale
            && had.is_superset(leaf.want.seams);
        self.submit(haste.request(kind, key), job, requests);
        self.batches.of(key).running += 1;
        if !is_exact {
            self.leaves.make_stale(key);
        }
    }

    pub(super) fn finish_part_of_batch(
        &mut self,
        purpose: MeshPurpose,
        id: RequestId,
        finished: Vec<Finished<M::Output>>,
    ) {
        let batch = &mut self.batches.by_detail[usize::from(purpose != MeshPurpose::Edits)];
        batch.running -= 1;
        (batch.finished).extend(finished.into_iter().map(|it| (id, it)));
    }

    /// Returns whether any batch has ended.
    pub(super) fn send_whole_batches(&mut self) -> bool {
        let mut has_sent = false;
        for index in 0..2 {
            let batch = &mut self.batches.by_detail[index];
            let is_new = |(_, finished): &(_, Finished<_>)| {
                let leaf = self.leaves.get(finished.key);
                leaf.is_some_and(|leaf| leaf.want.is_free)
            };
            if !batch.is_under_way()
                || batch.running > 0
                || self.swaps.is_paused() && batch.finished.iter().any(is_new)
            {
                continue;
            }
            has_sent = true;
            batch.sent += 1;
            for key in mem::take(&mut batch.behind) {
                self.leaves.requeue(key);
            }
            let mut meshes = mem::take(&mut batch.finished);
            meshes.retain(|(id, finished)| self.is_running(finished.key, *id));
            let meshes = meshes.into_iter().map(|(_, finished)| finished);
            self.swaps.finish(meshes, index == 0, &mut self.leaves);
        }
        has_sent
    }
}
