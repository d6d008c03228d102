//! Why a tree refuses something.

use crate::{Aabb, Handle, MAX_DEPTH, MAX_ITEMS};

/// Input that a tree refuses.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BvhError {
    /// A coordinate is NaN.
    #[error("the box of item {id} has a NaN coordinate: {:?} to {:?}", bounds.min, bounds.max)]
    #[non_exhaustive]
    NotANumber {
        /// The item's id.
        id: u32,
        /// The refused box.
        bounds: Aabb,
    },
    /// A coordinate is infinite.
    #[error("the box of item {id} is infinite: {:?} to {:?}", bounds.min, bounds.max)]
    #[non_exhaustive]
    Infinite {
        /// The item's id.
        id: u32,
        /// The refused box.
        bounds: Aabb,
    },
    /// A minimum lies above its maximum.
    #[error("the box of item {id} is inverted: {:?} to {:?}", bounds.min, bounds.max)]
    #[non_exhaustive]
    Inverted {
        /// The item's id.
        id: u32,
        /// The refused box.
        bounds: Aabb,
    },
    /// Two items have one id.
    #[error("more than one item has the id {id}")]
    #[non_exhaustive]
    DuplicateId {
        /// The shared id.
        id: u32,
    },
    /// The tree would hold more than [`MAX_ITEMS`].
    #[error("{count} items are more than the {MAX_ITEMS} that a tree holds")]
    #[non_exhaustive]
    TooManyItems {
        /// How many it would hold.
        count: usize,
    },
    /// A face of a mesh names a vertex past the last.
    #[error(
        "face {id} names vertex {vertex}, but the mesh has {count} vertices, counted from zero"
    )]
    #[non_exhaustive]
    MissingVertex {
        /// The face's index.
        id: u32,
        /// The highest index in the face.
        vertex: u32,
        /// How many vertices there are.
        count: usize,
    },
    /// An instance's transform is not finite, flattens space, or takes its tree out of range.
    #[error(
        "the transform of instance {id} is not finite, cannot be inverted, or takes its tree beyond the range of f32"
    )]
    #[non_exhaustive]
    BadTransform {
        /// The instance's id.
        id: u32,
    },
    /// The handle's item has been removed.
    #[error("{handle:?} names an item that is no longer in the tree")]
    #[non_exhaustive]
    StaleHandle {
        /// The refused handle.
        handle: Handle,
    },
}

/// A broken invariant, found by [`Bvh::validate`](crate::Bvh::validate) or while loading a tree.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CorruptionError {
    /// An item is one that the tree should have refused.
    #[error(transparent)]
    Item(#[from] BvhError),
    /// A node is missing, has two parents or too few or too many children.
    #[error("node {node} is not linked as a tree's node must be")]
    #[non_exhaustive]
    Structure {
        /// The node's position in the tree's storage.
        node: usize,
    },
    /// What a parent records of a node is not what the node holds.
    #[error("the box or the counts recorded for node {node} do not match its children")]
    #[non_exhaustive]
    Summary {
        /// The node's position in the tree's storage.
        node: usize,
    },
    /// Some nodes or items cannot be reached from the root.
    #[error("some nodes or items cannot be reached from the root")]
    Unreachable,
    /// The tree is deeper than [`MAX_DEPTH`].
    #[error("the tree is more than {MAX_DEPTH} nodes deep")]
    TooDeep,
    /// The table of handles and the tree disagree.
    #[error("the handles do not match the items")]
    Handles,
}
