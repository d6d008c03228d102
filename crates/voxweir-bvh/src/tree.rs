//! The tree that queries read.

use std::fmt;

use crate::memory::Block;
use crate::node::{Entry, Node};
use crate::simd::{Portable, SetBits};
use crate::{Aabb, Item, SimdPath};

/// The most items that a tree holds.
pub const MAX_ITEMS: usize = 1 << 28;

/// The most nodes between a tree's root and an item, whatever the boxes and the operations.
pub const MAX_DEPTH: usize = 62;

/// A bounding volume hierarchy over a fixed set of items.
///
/// Two trees are equal when their nodes are the same bytes.
#[derive(Clone)]
pub struct Bvh {
    /// Never empty. Every node but the root has at least two children, or is free and has none.
    pub(crate) nodes: Block<Node>,
    pub(crate) root: u32,
    pub(crate) len: usize,
    pub(crate) path: SimdPath,
}

impl Bvh {
    /// How many items the tree holds.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the tree holds no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The box around every item, if there are any.
    pub fn bounds(&self) -> Option<Aabb> {
        (!self.is_empty()).then(|| self.root_entry().bounds())
    }

    /// The most nodes between the root and an item, the root included.
    pub fn depth(&self) -> usize {
        self.root_entry().tag().height() as usize
    }

    /// The bytes that the nodes take.
    pub fn node_bytes(&self) -> usize {
        size_of_val(&*self.nodes)
    }

    /// Every item, in an order that depends only on the tree.
    pub fn items(&self) -> impl Iterator<Item = Item> {
        self.walk()
            .filter(|entry| entry.tag().is_item())
            .map(Entry::to_item)
    }

    /// Chooses the instructions for later queries and changes. No result depends on it.
    pub fn set_simd_path(&mut self, path: SimdPath) {
        self.path = path;
    }

    pub(crate) fn root_entry(&self) -> Entry {
        self.nodes[self.root as usize].summary(self.root)
    }

    /// The entries below the root, each before its children.
    pub(crate) fn walk(&self) -> impl Iterator<Item = Entry> {
        let nodes = &*self.nodes;
        let open = |index: u32| {
            let node = &nodes[index as usize];
            (node, SetBits(node.occupied(Portable)))
        };
        let mut path = vec![open(self.root)];
        std::iter::from_fn(move || {
            loop {
                let (node, slots) = path.last_mut()?;
                let Some(slot) = slots.next() else {
                    path.pop();
                    continue;
                };
                let entry = node.entry(slot);
                if !entry.tag().is_item() {
                    path.push(open(entry.child()));
                }
                return Some(entry);
            }
        })
    }
}

impl Default for Bvh {
    /// A tree with no items.
    fn default() -> Self {
        let mut nodes = Block::zeroed(0);
        nodes.push(Node::EMPTY);
        Self {
            nodes,
            root: 0,
            len: 0,
            path: SimdPath::best(),
        }
    }
}

impl PartialEq for Bvh {
    fn eq(&self, other: &Self) -> bool {
        let bytes = bytemuck::cast_slice::<Node, u8>;
        self.root == other.root && bytes(&self.nodes) == bytes(&other.nodes)
    }
}

impl Eq for Bvh {}

impl fmt::Debug for Bvh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Bvh")
            .field("len", &self.len)
            .field("depth", &self.depth())
            .field("bounds", &self.bounds())
            .finish_non_exhaustive()
    }
}
