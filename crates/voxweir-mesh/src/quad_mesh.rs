//! The quads of one chunk.

use std::ops::Range;

use voxweir_voxel::{BlockRegistry, Face, Opacity};

use crate::walls::Walls;
use crate::{MeshData, Passages, Quad};

const GROUPS: usize = Layer::ALL.len() * Face::ALL.len();

/// A mesh of fewer quads keeps as large a buffer as one of this many would.
const SMALL_MESH_QUADS: usize = 256;

/// The pass in which a quad is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Layer {
    /// Faces that hide what lies behind them.
    Opaque,
    /// Faces that are blended over it.
    Translucent,
}

impl Layer {
    /// Both layers, in the order in which a mesh holds them.
    pub const ALL: [Self; 2] = [Self::Opaque, Self::Translucent];
}

/// The quads of one chunk, in one buffer of twelve groups: the opaque quads of each facing in
/// [`Face::ALL`] order, then the translucent ones likewise. A renderer can skip a whole group that
/// faces away from the camera.
///
/// Positions are in the chunk's voxels. For blocks, multiply by its key's `voxel_width` and add its
/// `origin`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct QuadMesh {
    quads: Vec<Quad>,
    /// Group `i` is `starts[i]..starts[i + 1]`.
    starts: [u32; GROUPS + 1],
    area: usize,
    bounds: Option<[[u8; 3]; 2]>,
    pub(crate) passages: Option<Passages>,
}

impl QuadMesh {
    /// Sorts quads into their groups. A quad is translucent if its block is.
    ///
    /// The mesh has no passages until [`trace_passages`](crate::GreedyMesher::trace_passages) adds them.
    pub fn from_quads(quads: impl IntoIterator<Item = Quad>, blocks: &BlockRegistry) -> Self {
        let group_of = |quad: &Quad| match blocks.opacity(quad.block()) {
            Opacity::Translucent => group(Layer::Translucent, quad.face()),
            _ => group(Layer::Opaque, quad.face()),
        };
        let mut quads: Vec<Quad> = quads.into_iter().collect();
        quads.sort_by_key(group_of);
        let boxes = quads
            .iter()
            .map(|quad| [quad.corners()[0], quad.corners()[3]]);
        Self {
            starts: std::array::from_fn(|group| {
                quads.partition_point(|quad| group_of(quad) < group) as u32
            }),
            area: quads.iter().map(|quad| quad.area()).sum(),
            bounds: boxes.reduce(union),
            quads,
            passages: None,
        }
    }

    /// Lets a function change, remove and add quads in any order, and sorts them into groups again.
    ///
    /// The [passages](Self::passages) stay as long as an opaque quad covers every voxel face that one
    /// covered before. Otherwise the eye could see into the rock, so the mesh loses them, and this
    /// chunk hides no other. To draw a kind of block yourself and keep them, register it as invisible.
    ///
    /// ```
    /// use voxweir_mesh::voxel::{Block, BlockId, BlockRegistry, Chunk, ChunkKey, Face};
    /// use voxweir_mesh::{GreedyMesher, GreedyScratch, Mesher, Neighbourhood, QuadMesh};
    ///
    /// /// Puts snow on all that faces up.
    /// struct Winter(BlockId);
    ///
    /// impl Mesher for Winter {
    ///     type Output = QuadMesh;
    ///     type Scratch = GreedyScratch;
    ///
    ///     fn mesh(
    ///         &self,
    ///         chunks: &Neighbourhood<'_>,
    ///         blocks: &BlockRegistry,
    ///         scratch: &mut GreedyScratch,
    ///         out: &mut QuadMesh,
    ///     ) {
    ///         GreedyMesher::new().mesh(chunks, blocks, scratch, out);
    ///         out.edit(blocks, |quads| {
    ///             for quad in quads.iter_mut().filter(|quad| quad.face() == Face::PosY) {
    ///                 *quad = quad.with_block(self.0);
    ///             }
    ///         });
    ///     }
    /// }
    ///
    /// let mut blocks = BlockRegistry::new();
    /// let rock = Chunk::uniform(blocks.register(Block::opaque("stone", [128; 3]))?);
    /// let winter = Winter(blocks.register(Block::opaque("snow", [255; 3]))?);
    /// let chunks = Neighbourhood::isolated(ChunkKey::new(0, [0; 3]), &rock);
    /// let mut mesh = QuadMesh::default();
    /// winter.mesh(&chunks, &blocks, &mut GreedyScratch::default(), &mut mesh);
    /// assert!(mesh.passages().is_some());
    ///
    /// mesh.edit(&blocks, |quads| quads.retain(|quad| quad.face() != Face::PosY));
    /// assert!(mesh.passages().is_none());
    /// # Ok::<(), voxweir_voxel::RegistryError>(())
    /// ```
    pub fn edit(&mut self, blocks: &BlockRegistry, change: impl FnOnce(&mut Vec<Quad>)) {
        let mut old = std::mem::take(self);
        let traced = (old.passages.take()).map(|passages| (passages, Walls::of(&old, blocks)));
        change(&mut old.quads);
        *self = Self::from_quads(old.quads, blocks);
        if let Some((passages, walls)) = traced {
            self.passages = walls.all_stand_in(self, blocks).then_some(passages);
        }
    }

    /// Starts again, keeping the buffer. Each group must then be filled and ended in turn.
    pub(crate) fn clear(&mut self) {
        self.quads.clear();
        (self.area, self.bounds, self.passages) = (0, None, None);
    }

    /// Adds quads for the caller to write, which will have this area and these bounds.
    pub(crate) fn append_blank(
        &mut self,
        count: usize,
        area: usize,
        bounds: [[u8; 3]; 2],
    ) -> &mut [Quad] {
        self.area += area;
        self.bounds = Some(union(self.bounds.unwrap_or(bounds), bounds));
        let start = self.quads.len();
        self.quads
            .resize(start + count, bytemuck::Zeroable::zeroed());
        &mut self.quads[start..]
    }

    pub(crate) fn end_group(&mut self, layer: Layer, face: Face) {
        self.starts[group(layer, face) + 1] = self.quads.len() as u32;
        // Otherwise every recycled buffer grows to the largest mesh, and thousands wait for a swap.
        let is_last = group(layer, face) + 1 == GROUPS;
        if is_last && self.quads.capacity() > 4 * self.quads.len().max(SMALL_MESH_QUADS) {
            self.quads = self.quads.clone();
        }
    }

    /// Every quad.
    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// Every quad, as bytes to upload.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.quads)
    }

    /// Where in [`quads`](Self::quads) one group lies.
    pub fn range(&self, layer: Layer, face: Face) -> Range<usize> {
        let group = group(layer, face);
        self.starts[group] as usize..self.starts[group + 1] as usize
    }

    /// Where in [`quads`](Self::quads) the six groups of a layer lie.
    pub fn layer_range(&self, layer: Layer) -> Range<usize> {
        self.range(layer, Face::NegX).start..self.range(layer, Face::PosZ).end
    }

    /// The number of voxel faces that the quads cover.
    pub fn area(&self) -> usize {
        self.area
    }

    /// The lowest and highest corners of the smallest box around the quads, in voxels from the
    /// chunk's origin. An empty mesh has none.
    pub fn bounds(&self) -> Option<[[u8; 3]; 2]> {
        self.bounds
    }

    /// What a [`CaveCuller`](crate::CaveCuller) needs to know of the chunk. A mesh has them if
    /// [`GreedyMesher`](crate::GreedyMesher) made it from a full-detail chunk, and it has an opaque quad.
    /// [`edit`](Self::edit) keeps them, and [`trace_passages`](crate::GreedyMesher::trace_passages) adds them.
    pub fn passages(&self) -> Option<&Passages> {
        self.passages.as_ref()
    }
}

impl MeshData for QuadMesh {
    fn is_empty(&self) -> bool {
        self.quads.is_empty()
    }

    fn byte_len(&self) -> usize {
        self.as_bytes().len()
    }
}

fn group(layer: Layer, face: Face) -> usize {
    layer as usize * Face::ALL.len() + face.index()
}

fn union(a: [[u8; 3]; 2], b: [[u8; 3]; 2]) -> [[u8; 3]; 2] {
    [
        [0, 1, 2].map(|axis| a[0][axis].min(b[0][axis])),
        [0, 1, 2].map(|axis| a[1][axis].max(b[1][axis])),
    ]
}
