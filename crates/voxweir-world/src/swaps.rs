//! Turns finished meshes into swap groups, so that one level of detail replaces another in a
//! single frame. What is drawn never overlaps, and stays until its replacement is whole.

use std::collections::VecDeque;
use std::mem;

use hashbrown::{HashMap, HashSet};
use voxweir_mesh::{MeshChange, MeshData, SwapGroup};
use voxweir_voxel::ChunkKey;

use crate::octree_set::OctreeSet;

#[derive(Default)]
pub(crate) struct Swaps<M> {
    /// What the plan shows. While a plan is half applied, these may overlap.
    shown: OctreeSet,
    /// The chunks whose meshes have gone out, empty ones included. They never overlap.
    drawn: OctreeSet,
    /// The drawn chunks whose meshes are not empty, which are all that the user has heard of.
    non_empty: HashSet<ChunkKey>,
    /// Shown chunks that are neither drawn nor held.
    unready: OctreeSet,
    /// Meshes of shown chunks whose space is still drawn at another level.
    held: HashMap<ChunkKey, M>,
    /// Places where a swap may have become possible.
    unsettled: VecDeque<ChunkKey>,
    groups: Vec<SwapGroup<M>>,
}

impl<M: MeshData> Swaps<M> {
    pub(crate) fn show(&mut self, key: ChunkKey) {
        if self.shown.insert(key) && !self.drawn.contains(key) {
            self.unready.insert(key);
        }
    }

    pub(crate) fn hide(&mut self, key: ChunkKey) {
        self.shown.remove(key);
        self.unready.remove(key);
        self.held.remove(&key);
        self.unsettled.push_back(key);
    }

    /// Takes new meshes of shown chunks. Those that can be drawn now go out as one group.
    pub(crate) fn finish(&mut self, meshes: impl IntoIterator<Item = (ChunkKey, M)>, urgent: bool) {
        let mut changes = Vec::new();
        for (key, mesh) in meshes {
            self.unready.remove(key);
            let is_covered =
                || self.drawn.contains_at_or_below(key) || self.drawn.ancestor(key).is_some();
            if !self.drawn.contains(key) && is_covered() {
                self.held.insert(key, mesh);
                self.unsettled.push_back(key);
            } else {
                self.held.remove(&key);
                changes.extend(self.draw(key, mesh));
            }
        }
        self.send(changes, urgent);
    }

    /// Looks at one place where a swap may be due, and returns false if there was none. The
    /// shown chunks must be those of a whole plan.
    pub(crate) fn settle_one(&mut self) -> bool {
        let Some(key) = self.unsettled.pop_front() else {
            return false;
        };
        let is_in_play = |key: &ChunkKey| self.drawn.contains(*key) || self.shown.contains(*key);
        let Some(root) = [key]
            .into_iter()
            .chain(key.ancestors())
            .filter(is_in_play)
            .last()
        else {
            // Finer chunks may have been waiting for this one.
            if self.drawn.contains_at_or_below(key) {
                self.unsettled.extend(self.drawn.at_or_below(key));
            }
            return true;
        };
        let is_current = self.drawn.contains(root) && self.shown.contains(root);
        if !is_current && !self.unready.contains_at_or_below(root) {
            let mut changes = Vec::new();
            for old in self.drawn.at_or_below(root) {
                self.drawn.remove(old);
                changes.extend(self.remove_mesh(old));
            }
            for new in self.shown.at_or_below(root) {
                let mesh = self
                    .held
                    .remove(&new)
                    .expect("a ready chunk is drawn or held");
                changes.extend(self.draw(new, mesh));
            }
            self.send(changes, false);
        }
        true
    }

    fn draw(&mut self, key: ChunkKey, mesh: M) -> Option<MeshChange<M>> {
        self.drawn.insert(key);
        if mesh.is_empty() {
            return self.remove_mesh(key);
        }
        self.non_empty.insert(key);
        Some(MeshChange::Set { key, mesh })
    }

    fn remove_mesh(&mut self, key: ChunkKey) -> Option<MeshChange<M>> {
        self.non_empty
            .remove(&key)
            .then_some(MeshChange::Remove { key })
    }

    fn send(&mut self, changes: Vec<MeshChange<M>>, urgent: bool) {
        if !changes.is_empty() {
            self.groups
                .push(SwapGroup::new(changes).with_urgency(urgent));
        }
    }

    pub(crate) fn take_groups(&mut self) -> Vec<SwapGroup<M>> {
        mem::take(&mut self.groups)
    }

    pub(crate) fn is_settled(&self) -> bool {
        self.unsettled.is_empty()
    }

    pub(crate) fn has_groups(&self) -> bool {
        !self.groups.is_empty()
    }

    /// The number of shown chunks that are not drawn yet.
    pub(crate) fn missing(&self) -> usize {
        self.unready.len() + self.held.len()
    }
}
