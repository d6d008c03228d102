//! The steps that every change is made of. They keep the links from children to parents right.

use super::DynamicBvh;
use crate::node::{Entry, Node, WIDTH};
use crate::simd::{Portable, Simd};

/// One slot of one node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place(u32);

impl Place {
    pub(super) const NOWHERE: Self = Self(u32::MAX);

    #[inline(always)]
    pub(super) fn new(node: u32, slot: usize) -> Self {
        Self(node * WIDTH as u32 + slot as u32)
    }

    #[inline(always)]
    pub(super) fn node(self) -> u32 {
        self.0 / WIDTH as u32
    }

    #[inline(always)]
    pub(super) fn slot(self) -> usize {
        self.0 as usize % WIDTH
    }
}

impl DynamicBvh {
    #[inline(always)]
    pub(super) fn node(&self, index: u32) -> &Node {
        &self.tree.nodes[index as usize]
    }

    #[inline(always)]
    pub(super) fn entry(&self, place: Place) -> Entry {
        self.node(place.node()).entry(place.slot())
    }

    /// Where a node's entry is, unless it is the root.
    #[inline(always)]
    pub(super) fn place_of(&self, index: u32) -> Option<Place> {
        (index != self.tree.root).then(|| self.parents[index as usize])
    }

    pub(super) fn vacancy(&self, index: u32) -> Option<Place> {
        let slot = self.node(index).occupied(Portable).trailing_ones() as usize;
        (slot < WIDTH).then(|| Place::new(index, slot))
    }

    pub(super) fn child_count(&self, index: u32) -> usize {
        self.node(index).occupied(Portable).count_ones() as usize
    }

    pub(super) fn put(&mut self, place: Place, entry: &Entry) {
        self.tree.nodes[place.node() as usize].set_entry(place.slot(), entry);
        self.link(place, entry);
    }

    pub(super) fn vacate(&mut self, place: Place) {
        self.tree.nodes[place.node() as usize].set_entry(place.slot(), &Entry::EMPTY);
    }

    /// Records that an entry is at `place`.
    #[inline(always)]
    pub(super) fn link(&mut self, place: Place, entry: &Entry) {
        if entry.tag().is_item() {
            self.handles.records[entry.tag().handle_index() as usize].place = place;
        } else {
            self.parents[entry.child() as usize] = place;
        }
    }

    /// Makes a node of up to eight entries, and returns the entry for it.
    #[inline(always)]
    pub(super) fn make_node<S: Simd>(&mut self, simd: S, entries: &[Entry]) -> Entry {
        let index = self.free_nodes.pop().unwrap_or_else(|| {
            self.tree.nodes.push(Node::EMPTY);
            self.parents.push(Place::NOWHERE);
            self.parents.len() as u32 - 1
        });
        let (node, summary) = Node::pack(simd, entries, index);
        self.tree.nodes[index as usize] = node;
        for (slot, entry) in entries.iter().enumerate() {
            self.link(Place::new(index, slot), entry);
        }
        summary
    }

    /// Frees a node, and returns what it held.
    #[inline(always)]
    pub(super) fn free_node(&mut self, index: u32) -> Node {
        self.free_nodes.push(index);
        std::mem::replace(&mut self.tree.nodes[index as usize], Node::EMPTY)
    }

    /// Puts a subtree where another was, which is the root if `place` is `None`.
    pub(super) fn graft(&mut self, place: Option<Place>, subtree: &Entry) {
        match place {
            Some(place) => {
                self.put(place, subtree);
                self.refresh_ancestors(place.node());
            }
            None => self.tree.root = subtree.child(),
        }
    }

    /// Brings the entries above a changed node up to date.
    pub(super) fn refresh_ancestors(&mut self, mut index: u32) {
        while let Some(place) = self.place_of(index) {
            let summary = self.node(index).summary(index);
            index = place.node();
            if summary == self.entry(place) {
                break;
            }
            self.tree.nodes[index as usize].set_entry(place.slot(), &summary);
        }
    }
}
