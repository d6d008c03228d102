//! A tree that holds its own triangles.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use crate::memory::Block;
use crate::node::Node;
use crate::simd::{LANES, Simd, Vector};
use crate::{Aabb, SimdPath};

/// Set in a node's child that is the index of a leaf.
pub(crate) const LEAF: u32 = 1 << 31;

/// Up to eight triangles, transposed so that a ray tests them all at once.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Leaf {
    /// By corner, axis and lane.
    pub(crate) corners: [[[f32; LANES]; 3]; 3],
    pub(crate) ids: [u32; LANES],
}

impl Leaf {
    /// The id in a lane that holds no triangle. No other has its top bit set.
    pub(crate) const UNUSED: u32 = 1 << 31;

    /// The lanes that hold a triangle.
    #[inline(always)]
    pub(crate) fn occupied<S: Simd>(&self, simd: S) -> u32 {
        simd.load(bytemuck::must_cast_ref(&self.ids)).signs() ^ 0xff
    }
}

/// A tree over a triangle mesh, for single rays. It keeps a copy of the triangles in its leaves and
/// tests eight at once, which is quicker than a [`Bvh`](crate::Bvh) with a closure.
///
/// The test is watertight: no ray passes between triangles that share an edge or a corner, so long as
/// no coordinate, of theirs or of its origin, passes 10³⁷. The same mesh gives the same bytes and the
/// same hits at any thread count and on every [`SimdPath`].
///
/// ```
/// use voxweir_bvh::{Ray, Serial, TriangleBvh};
///
/// let vertices = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [4.0, 0.0, 4.0], [0.0, 0.0, 4.0]];
/// let floor = TriangleBvh::build(&vertices, &[[0, 1, 2], [0, 2, 3]], &Serial)?;
///
/// let hit = floor.closest_hit(Ray::new([1.0, 5.0, 3.0], [0.0, -1.0, 0.0])).unwrap();
/// assert_eq!((hit.id, hit.distance, hit.barycentric), (1, 5.0, [0.25, 0.25, 0.5]));
/// # Ok::<(), voxweir_bvh::BvhError>(())
/// ```
#[derive(Clone)]
pub struct TriangleBvh {
    /// Their tags mean nothing. The triangles that have slots of their own in a node share one leaf.
    pub(crate) nodes: Block<Node>,
    pub(crate) leaves: Block<Leaf>,
    /// A node or a leaf, unless the tree is empty.
    pub(crate) root: u32,
    pub(crate) bounds: Option<Aabb>,
    pub(crate) len: usize,
    pub(crate) path: SimdPath,
}

impl TriangleBvh {
    /// How many triangles the tree holds.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether the tree holds no triangles.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The box around every triangle, if there are any.
    pub fn bounds(&self) -> Option<Aabb> {
        self.bounds
    }

    /// The bytes that the nodes and the triangles take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes) + size_of_val(&*self.leaves)
    }

    /// Chooses the instructions for later queries and rebuilds. No result depends on it.
    pub fn set_simd_path(&mut self, path: SimdPath) {
        self.path = path;
    }

    fn contents(&self) -> (u32, &[u8], &[u8]) {
        let (nodes, leaves) = (&*self.nodes, &*self.leaves);
        (
            self.root,
            bytemuck::cast_slice(nodes),
            bytemuck::cast_slice(leaves),
        )
    }
}

impl Default for TriangleBvh {
    /// A tree with no triangles.
    fn default() -> Self {
        Self {
            nodes: Block::zeroed(0),
            leaves: Block::zeroed(0),
            root: 0,
            bounds: None,
            len: 0,
            path: SimdPath::best(),
        }
    }
}

impl PartialEq for TriangleBvh {
    /// Two trees are equal when they are the same bytes.
    fn eq(&self, other: &Self) -> bool {
        self.contents() == other.contents()
    }
}

impl Eq for TriangleBvh {}

impl fmt::Debug for TriangleBvh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("TriangleBvh")
            .field("len", &self.len)
            .field("bounds", &self.bounds)
            .finish_non_exhaustive()
    }
}
