//! Puts a chunk's translucent faces in order for any eye.

mod partition;
mod piece;

use self::partition::{Plane, divide};
use self::piece::Piece;
use crate::{Layer, QuadMesh, ShapeTable};

/// Lists the translucent quads and shape quads of a mesh from back to front.
///
/// Merged quads can overlap in a cycle, so that no order of them is right. The sorter cuts those that
/// it must, between voxels, and keeps the pieces in a binary space partition. Making one takes time
/// in proportion to n log n, and an order then takes one pass with no comparisons of faces.
///
/// The order is exact, whether faces are drawn from one side or both. The exceptions are within one
/// model: faces that cross each other's planes in a cycle, and faces that reach out of their voxel.
///
/// ```
/// use voxweir_mesh::voxel::{Block, BlockRegistry, Face, VoxelPos};
/// use voxweir_mesh::{Quad, QuadMesh, ShapeTable, TranslucentSorter};
///
/// let mut blocks = BlockRegistry::new();
/// let glass = blocks.register(Block::translucent("glass", [200, 220, 255, 80]))?;
/// let [west, east] = [3, 9].map(|x| Quad::new(VoxelPos::new(x, 0, 0), Face::PosX, [4, 4], glass));
/// let mesh = QuadMesh::from_quads([west, east], &blocks);
///
/// let sorter = TranslucentSorter::new(&mesh, &ShapeTable::new(&blocks)).unwrap();
/// let mut records = Vec::new();
/// sorter.sort([-20.0, 2.0, 2.0], &mut records);
/// assert_eq!(records, [east.to_words(), west.to_words()]);
/// # Ok::<(), voxweir_voxel::RegistryError>(())
/// ```
#[derive(Clone, Debug)]
pub struct TranslucentSorter {
    /// The root comes first.
    nodes: Vec<Node>,
    records: Vec<[u32; 2]>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    plane: Plane,
    /// The records in the plane: where those start that look its way, those that look back, and the end.
    starts: [u32; 3],
    /// The nodes behind the plane and in front of it, or 0 for none.
    children: [u32; 2],
}

impl TranslucentSorter {
    /// `None` if the faces all lie in one plane, as those of a flat sea do, so that the mesh's own order
    /// is right. Finding that out allocates nothing.
    pub fn new(mesh: &QuadMesh, table: &ShapeTable) -> Option<Self> {
        let quads = &mesh.quads()[mesh.layer_range(Layer::Translucent)];
        let shape_quads = mesh.shape_quads_of(Layer::Translucent);
        let slice = |quad: &crate::Quad| {
            let depth = quad.position().to_array()[quad.face().axis()];
            (quad.face(), depth, table.drop(quad.block()))
        };
        if shape_quads.is_empty() && quads.iter().all(|quad| slice(quad) == slice(&quads[0])) {
            return None;
        }
        let pieces = (quads.iter().map(|&quad| Piece::of_quad(quad, table))).chain(
            shape_quads
                .iter()
                .map(|&quad| Piece::of_shape_quad(quad, table)),
        );
        let mut sorter = Self {
            nodes: Vec::new(),
            records: Vec::with_capacity(quads.len() + shape_quads.len()),
        };
        sorter.add(pieces.collect(), table);
        sorter.nodes.shrink_to_fit();
        Some(sorter)
    }

    fn add(&mut self, pieces: Vec<Piece>, table: &ShapeTable) -> u32 {
        if pieces.is_empty() {
            return 0;
        }
        let (plane, within, sides) = divide(pieces, table);
        let mut starts = [self.records.len() as u32; 3];
        for (end, is_alike) in starts[1..].iter_mut().zip([true, false]) {
            let pieces = within
                .iter()
                .filter(|it| it.plane.looks_like(plane) == is_alike);
            self.records.extend(pieces.map(|piece| piece.words));
            *end = self.records.len() as u32;
        }
        let (index, children) = (self.nodes.len(), [0; 2]);
        self.nodes.push(Node {
            plane,
            starts,
            children,
        });
        self.nodes[index].children = sides.map(|side| self.add(side, table));
        index as u32
    }

    /// The number of records that [`sort`](Self::sort) appends.
    #[expect(clippy::len_without_is_empty, reason = "it never is")]
    pub fn len(&self) -> usize {
        self.records.len()
    }

    /// The bytes that it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>() + self.records.capacity() * size_of::<[u32; 2]>()
    }

    /// Appends the words of every face, farthest first, for an eye at this many voxels from the chunk's
    /// origin. They are [`Quad`](crate::Quad)s and [`ShapeQuad`](crate::ShapeQuad)s, to draw in place
    /// of both translucent ranges of the mesh.
    pub fn sort(&self, eye: [f32; 3], out: &mut Vec<[u32; 2]>) {
        out.reserve(self.len());
        self.visit(0, eye, out);
    }

    fn visit(&self, index: u32, eye: [f32; 3], out: &mut Vec<[u32; 2]>) {
        let node = &self.nodes[index as usize];
        let near = usize::from(node.plane.height_of(eye) > 0.0);
        if node.children[1 - near] != 0 {
            self.visit(node.children[1 - near], eye, out);
        }
        // Where two blocks touch, the face that looks at the eye belongs to the farther one.
        for group in [1 - near, near] {
            out.extend(&self.records[node.starts[group] as usize..node.starts[group + 1] as usize]);
        }
        if node.children[near] != 0 {
            self.visit(node.children[near], eye, out);
        }
    }
}
