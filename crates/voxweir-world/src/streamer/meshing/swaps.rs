//! Turns finished meshes into swap groups, as the plan lays down: a leaf is held back until all
//! that it must appear with is ready.

use std::mem;

use hashbrown::HashMap;
use voxweir_mesh::{MeshChange, MeshData, SwapGroup};
use voxweir_scheduler::RequestId;
use voxweir_voxel::{ChunkKey, FaceSet};

use super::leaf::{Built, Leaf, State};
use super::leaves::Leaves;
use crate::plan::{Progress, Swap};

/// They could go one by one, but each group costs the main thread a little.
const FREE_LEAVES_A_GROUP: usize = 16;

/// No further swap is made before the next update once this many leaves have been, so that no frame
/// has two large ones.
const SWAPPED_A_FRAME: usize = 128;

/// A mesh, the seams that it was built with, and a hash of its light.
pub(super) struct Finished<M> {
    pub(super) key: ChunkKey,
    pub(super) seams: FaceSet,
    pub(super) light: u64,
    pub(super) mesh: M,
}

#[derive(Default)]
pub(in crate::streamer) struct Swaps<M> {
    /// The meshes of leaves that are not drawn yet, other than empty ones.
    held: HashMap<ChunkKey, M>,
    held_bytes: usize,
    /// Each with the number of its leaves that have been seen to be ready.
    pending: Vec<(Swap, usize)>,
    /// Whether the planner is at work, on the understanding that no new leaf is drawn.
    is_paused: bool,
    /// Leaves that may have become free to draw during the pause.
    stalled: Vec<ChunkKey>,
    progress: Vec<Progress>,
    /// Removals, which go out together before the next group.
    removed: Vec<MeshChange<M>>,
    groups: Vec<SwapGroup<M>>,
    groups_sent: u64,
    /// The leaves that swaps have added or removed since the last update.
    swapped: usize,
    /// The request of each leaf that has gone while it was being meshed.
    pub(super) to_abandon: Vec<RequestId>,
}

impl<M: MeshData> Swaps<M> {
    /// Stops drawing new leaves, and returns what has been drawn and replaced since the last time.
    pub(crate) fn pause(&mut self) -> Vec<Progress> {
        self.is_paused = true;
        self.pending.clear();
        mem::take(&mut self.progress)
    }

    pub(crate) fn resume(&mut self) {
        self.is_paused = false;
    }

    pub(crate) fn expect(&mut self, swaps: Vec<Swap>) {
        self.pending.extend(swaps.into_iter().map(|swap| (swap, 0)));
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.is_paused
    }

    /// Has a leaf drawn later in the round, if it is free to be then.
    pub(super) fn note_changed(&mut self, key: ChunkKey, leaf: &Leaf) {
        if is_due(leaf) {
            self.stalled.push(key);
        }
    }

    pub(super) fn hide(&mut self, key: ChunkKey, leaves: &mut Leaves) {
        let change = self.remove(key, leaves);
        self.removed.extend(change);
    }

    /// Takes new meshes, and ends their leaves' requests. Those that can be drawn now go out as one group.
    pub(super) fn finish(
        &mut self,
        meshes: impl IntoIterator<Item = Finished<M>>,
        is_urgent: bool,
        leaves: &mut Leaves,
    ) {
        let mut changes = Vec::new();
        for Finished {
            key,
            seams,
            light,
            mesh,
        } in meshes
        {
            let (has_faces, mut had_faces) = (!mesh.is_empty(), false);
            let leaf = leaves.change(key, |leaf| {
                let old = leaf.built.replace(Built {
                    seams,
                    has_faces,
                    light,
                });
                had_faces = old.is_some_and(|old| old.has_faces);
                leaf.state = State::Done;
            });
            if !leaf.is_drawn && had_faces {
                self.take_held(key);
            }
            if leaf.is_drawn || is_due(&leaf) && !self.is_paused {
                if !leaf.is_drawn {
                    self.mark_drawn(key, leaves);
                }
                if has_faces {
                    changes.push(MeshChange::Set { key, mesh });
                } else if leaf.is_drawn && had_faces {
                    changes.push(MeshChange::Remove { key });
                }
            } else {
                self.note_changed(key, &leaf);
                if has_faces {
                    self.held_bytes += mesh.byte_len();
                    self.held.insert(key, mesh);
                }
            }
        }
        self.send(changes, is_urgent);
    }

    /// Draws the leaves that have become free to, unless a pause holds them up. Returns whether there were any.
    pub(super) fn draw_free(&mut self, leaves: &mut Leaves) -> bool {
        if self.is_paused || self.stalled.is_empty() {
            return false;
        }
        for keys in mem::take(&mut self.stalled).chunks(FREE_LEAVES_A_GROUP) {
            let mut changes = Vec::new();
            for &key in keys {
                if leaves.get(key).is_some_and(|leaf| is_due(&leaf)) {
                    changes.extend(self.draw(key, leaves));
                }
            }
            self.send(changes, false);
        }
        true
    }

    pub(super) fn begin_frame(&mut self) {
        self.swapped = 0;
    }

    /// Makes the swaps that are ready, and returns whether there were any. None is pending during a pause.
    pub(super) fn swap_ready(&mut self, leaves: &mut Leaves) -> bool {
        let mut pending = mem::take(&mut self.pending);
        let count = pending.len();
        let mut held_up_series = None;
        pending.retain_mut(|(swap, seen)| {
            if held_up_series == Some(swap.series) || self.swapped >= SWAPPED_A_FRAME {
                return true;
            }
            // Within a plan, a leaf that is ready stays so.
            let is_ready = |key: &&ChunkKey| leaves.get(**key).is_none_or(|leaf| leaf.is_ready());
            let awaited = swap.new.iter().chain(&swap.beside);
            *seen += awaited.skip(*seen).take_while(is_ready).count();
            let is_whole = *seen == swap.new.len() + swap.beside.len();
            if is_whole {
                self.swapped += swap.old.len() + swap.new.len();
                self.swap(swap, leaves);
            } else {
                held_up_series = Some(swap.series);
            }
            !is_whole
        });
        self.pending = pending;
        self.pending.len() < count
    }

    fn swap(&mut self, swap: &Swap, leaves: &mut Leaves) {
        let mut changes = Vec::with_capacity(swap.old.len() + swap.new.len());
        for &key in &swap.old {
            changes.extend(self.remove(key, leaves));
            self.progress.push(Progress::Replaced(key));
        }
        for &key in &swap.new {
            changes.extend(self.draw(key, leaves));
        }
        self.send(changes, false);
    }

    fn draw(&mut self, key: ChunkKey, leaves: &mut Leaves) -> Option<MeshChange<M>> {
        self.mark_drawn(key, leaves);
        let mesh = self.take_held(key)?;
        Some(MeshChange::Set { key, mesh })
    }

    fn mark_drawn(&mut self, key: ChunkKey, leaves: &mut Leaves) {
        leaves.change(key, |leaf| {
            (leaf.is_drawn, leaf.group) = (true, self.groups_sent);
            leaf.want = leaf.want.once_drawn();
        });
        self.progress.push(Progress::Drawn(key));
    }

    fn remove(&mut self, key: ChunkKey, leaves: &mut Leaves) -> Option<MeshChange<M>> {
        let leaf = leaves.remove(key)?;
        if let State::Running { id, .. } = leaf.state {
            self.to_abandon.push(id);
        }
        leaf.built.filter(|built| built.has_faces)?;
        self.take_held(key);
        leaf.is_drawn.then_some(MeshChange::Remove { key })
    }

    fn take_held(&mut self, key: ChunkKey) -> Option<M> {
        let mesh = self.held.remove(&key)?;
        self.held_bytes -= mesh.byte_len();
        Some(mesh)
    }

    fn send(&mut self, changes: Vec<MeshChange<M>>, is_urgent: bool) {
        if !changes.is_empty() {
            self.send_removals();
            self.groups
                .push(SwapGroup::new(changes).with_urgency(is_urgent));
            self.groups_sent += 1;
        }
    }

    fn send_removals(&mut self) {
        if !self.removed.is_empty() {
            self.groups.push(self.removed.drain(..).collect());
            self.groups_sent += 1;
        }
    }

    pub(super) fn hand_out(&mut self, groups: &mut Vec<SwapGroup<M>>) {
        self.send_removals();
        groups.append(&mut self.groups);
    }

    pub(crate) fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    pub(super) fn is_idle(&self) -> bool {
        self.pending.is_empty()
            && self.stalled.is_empty()
            && self.removed.is_empty()
            && self.groups.is_empty()
    }

    pub(crate) fn held_bytes(&self) -> usize {
        self.held_bytes
    }
}

/// Whether a leaf waits for nothing but the end of a pause.
fn is_due(leaf: &Leaf) -> bool {
    leaf.want.is_free && !leaf.is_drawn && leaf.is_ready()
}
