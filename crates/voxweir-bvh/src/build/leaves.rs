//! Writes a planned tree with its triangles in it.
//!
//! Each shape gets a leaf for the triangles among its children. A shape that has nothing else is that
//! leaf alone, and the others get a node too.

use super::assemble::{Shape, assemble};
use super::group::{Group, jobs_of, plan_crown};
use super::mesh::Mesh;
use crate::executor::map_jobs;
use crate::node::{CHILD, Entry, Node};
use crate::simd::{LANES, Simd, Vector, dispatch};
use crate::triangles::{LEAF, Leaf};
use crate::{Executor, SimdPath, TriangleBvh};

/// Part of an array, and the index in it of the part's first element.
struct Part<'a, T>(&'a mut [T], usize);

impl<'a, T> Part<'a, T> {
    fn split_off(&mut self, len: usize) -> Self {
        self.1 += len;
        Self(
            self.0.split_off_mut(..len).unwrap_or_default(),
            self.1 - len,
        )
    }
}

/// Some shapes, with the entries that they read and the memory that they fill.
struct Claim<'a> {
    shapes: &'a [Shape],
    entries: &'a [Entry],
    nodes: Part<'a, Node>,
    leaves: Part<'a, Leaf>,
}

/// How many of a group's shapes have a child that is not a triangle.
fn node_count(group: &Group) -> usize {
    let has_subtree = |shape: &&Shape| shape.entries_before < shape.children.into();
    group.shapes.iter().filter(has_subtree).count()
}

/// Makes `tree` that of `groups`, whose entries are in its order.
pub(super) fn write_triangle_tree(
    tree: &mut TriangleBvh,
    mesh: Mesh<'_>,
    mut entries: &[Entry],
    groups: &[Group],
    executor: &dyn Executor,
) {
    let path = tree.path;
    let crown = match entries.len() {
        0 => Vec::new(),
        1 => vec![Shape {
            entries_before: 1,
            children: 1,
        }],
        _ => plan_crown(path, groups).shapes,
    };
    let shape_count: usize = groups.iter().map(|group| group.shapes.len()).sum();
    tree.leaves.reuse_for(shape_count + crown.len());
    (tree.nodes).reuse_for(groups.iter().map(node_count).sum::<usize>() + crown.len());
    (tree.len, tree.root, tree.bounds) = (entries.len(), 0, None);
    if entries.is_empty() {
        return;
    }

    let (mut nodes, mut leaves) = (Part(&mut tree.nodes, 0), Part(&mut tree.leaves, 0));
    let claims = groups.iter().map(|group| Claim {
        shapes: &group.shapes,
        entries: entries.split_off(..group.len).unwrap_or_default(),
        nodes: nodes.split_off(node_count(group)),
        leaves: leaves.split_off(group.shapes.len()),
    });
    let mut claims: Vec<_> = claims.collect();
    let roots = map_jobs(executor, jobs_of(&mut claims, executor), |claims| {
        Vec::from_iter(claims.iter_mut().map(|claim| claim.write(path, mesh)))
    });
    // A shape of the crown whose groups are all lone triangles leaves its node unused.
    nodes.0.fill(Node::EMPTY);
    let mut crown = Claim {
        shapes: &crown,
        entries: &roots.concat(),
        nodes,
        leaves,
    };
    let root = crown.write(path, mesh);
    (tree.root, tree.bounds) = (root.child(), Some(root.bounds()));
}

impl Claim<'_> {
    /// Returns the entry for the root.
    fn write(&mut self, path: SimdPath, mesh: Mesh<'_>) -> Entry {
        let mut written = 0;
        dispatch!(path, simd => mesh.prefetch(simd, self.entries));
        dispatch!(path, simd => assemble(self.shapes, self.entries, #[inline(always)] |position, children| {
            // Otherwise the stores to one leaf fill the processor's queue while they wait for memory.
            simd.prefetch(self.leaves.0.as_ptr().wrapping_add(position + 6));
            let (mut node, summary) = Node::pack(simd, children, (self.nodes.1 + written) as u32);
            fill(simd, &mut self.leaves.0[position], mesh, &node);
            let leaf = LEAF | (self.leaves.1 + position) as u32;
            if node.subtrees(simd) == 0 {
                return summary.labelled(leaf, summary.tag());
            }
            let leaf = simd.splat(f32::from_bits(leaf));
            node.0[CHILD] = node.row(simd, CHILD).replace(node.items(simd), leaf).to_array();
            self.nodes.0[written] = node;
            written += 1;
            summary
        }))
    }
}

/// Puts the triangles that are items of `node` in the same lanes of `leaf`.
#[inline(always)]
fn fill<S: Simd>(simd: S, leaf: &mut Leaf, mesh: Mesh<'_>, node: &Node) {
    let (children, unused) = (node.row(simd, CHILD), !node.items(simd));
    let ids_or = |id| -> [u32; LANES] {
        bytemuck::must_cast(
            children
                .replace(unused, simd.splat(f32::from_bits(id)))
                .to_array(),
        )
    };
    leaf.ids = ids_or(Leaf::UNUSED);
    // The count is as good as random, so unused lanes take the first face rather than branch.
    let mut columns = [[simd.splat(0.0); LANES]; 3];
    for (lane, id) in ids_or(0).into_iter().enumerate() {
        [columns[0][lane], columns[1][lane], columns[2][lane]] = mesh.corners(simd, id);
    }
    for (rows, columns) in leaf.corners.iter_mut().zip(columns) {
        let [x, y, z, ..] = simd.transpose(columns);
        *rows = [x.to_array(), y.to_array(), z.to_array()];
    }
}
