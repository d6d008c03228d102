//! The quads of one chunk.

mod light;
mod writing;

use std::ops::Range;

use voxweir_voxel::{Block, BlockRegistry, Face, FaceSet, Form, Opacity};

use crate::walls::Walls;
use crate::{MeshData, Passages, Quad, ShapeQuad};

const GROUPS: usize = Layer::ALL.len() * Face::ALL.len();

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
/// faces away from the camera. In an opaque group, the quads of [cut-outs](Self::cut_out_range) come last.
///
/// The buffer ends with the [shape quads](Self::shape_quads), opaque and then translucent. They and the
/// lowered surfaces of fluids are drawn with a [`ShapeTable`](crate::ShapeTable). A world adds the chunk's
/// [light](Self::light) behind those.
///
/// Positions are in the chunk's voxels. For blocks, multiply by its key's `voxel_width` and add its
/// `origin`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct QuadMesh {
    /// The quads, the shape quads, and the words of the light in pairs.
    records: Vec<Quad>,
    /// Group `i` is `starts[i]..starts[i + 1]`.
    starts: [u32; GROUPS + 1],
    /// For each facing, where its cut-outs start.
    cut_out_starts: [u32; Face::ALL.len()],
    translucent_shape_quads: u32,
    light_words: u16,
    pub(crate) seams: FaceSet,
    area: u32,
    bounds: Option<[[u8; 3]; 2]>,
    pub(crate) passages: Option<Passages>,
}

impl QuadMesh {
    /// Sorts quads into their groups. A quad is translucent if its block is.
    ///
    /// The mesh has no passages until [`trace_passages`](crate::GreedyMesher::trace_passages) adds them.
    pub fn from_quads(quads: impl IntoIterator<Item = Quad>, blocks: &BlockRegistry) -> Self {
        let place = |quad: &Quad| match blocks.opacity(quad.block()) {
            Opacity::Translucent => (group(Layer::Translucent, quad.face()), false),
            _ => {
                let has_gaps =
                    |block: &Block| block.is_cut_out() || block.form() == Form::OpaqueFluid;
                (
                    group(Layer::Opaque, quad.face()),
                    blocks.get(quad.block()).is_some_and(has_gaps),
                )
            }
        };
        let mut quads: Vec<Quad> = quads.into_iter().collect();
        quads.sort_by_key(place);
        let start = |first| quads.partition_point(|quad| place(quad) < first) as u32;
        let boxes = quads
            .iter()
            .map(|quad| [quad.corners()[0], quad.corners()[3]]);
        let mut mesh = Self {
            starts: std::array::from_fn(|group| start((group, false))),
            cut_out_starts: std::array::from_fn(|group| start((group, true))),
            translucent_shape_quads: 0,
            light_words: 0,
            seams: FaceSet::EMPTY,
            area: (quads.iter()).fold(0, |sum, quad| sum.saturating_add(quad.area() as u32)),
            bounds: boxes.reduce(union),
            records: quads,
            passages: None,
        };
        mesh.make_room_for_surfaces(blocks);
        mesh
    }

    /// Lets a function change, remove and add quads in any order, and sorts them into groups again.
    /// The shape quads and the light stay as they are.
    ///
    /// The [passages](Self::passages) stay as long as a quad of an opaque cube covers every voxel face that one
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
        let shape_quads = Layer::ALL.map(|layer| old.shape_quads_of(layer).to_vec());
        let light = old.light().to_vec();
        old.records.truncate(old.quads().len());
        change(&mut old.records);
        *self = Self::from_quads(old.records, blocks);
        self.add_shape_quads(shape_quads.each_ref().map(Vec::as_slice));
        self.replace_light(&light);
        self.seams = old.seams;
        if let Some((passages, walls)) = traced {
            self.passages = walls.all_stand_in(self, blocks).then_some(passages);
        }
    }

    /// Every quad, without the shape quads.
    pub fn quads(&self) -> &[Quad] {
        &self.records[..self.starts[GROUPS] as usize]
    }

    /// The faces of models, and the strips at the steps of fluids. Only full-detail chunks have any.
    pub fn shape_quads(&self) -> &[ShapeQuad] {
        bytemuck::cast_slice(&self.records[self.quads().len()..self.light_start()])
    }

    /// The shape quads of one layer.
    pub fn shape_quads_of(&self, layer: Layer) -> &[ShapeQuad] {
        bytemuck::cast_slice(&self.records[self.shape_range(layer)])
    }

    /// Every quad and then every shape quad, as bytes to upload.
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.records[..self.light_start()])
    }

    /// Where the shape quads of a layer lie, in records of 8 bytes from the start of
    /// [`as_bytes`](Self::as_bytes).
    pub fn shape_range(&self, layer: Layer) -> Range<usize> {
        let translucent = self.light_start() - self.translucent_shape_quads as usize;
        match layer {
            Layer::Opaque => self.quads().len()..translucent,
            Layer::Translucent => translucent..self.light_start(),
        }
    }

    /// The end of an opaque [`range`](Self::range) that holds the quads of cut-outs and of opaque
    /// fluids. Only these need a shader that can discard a fragment. In a coarse chunk, cut-outs are
    /// to be drawn without holes, and the mesher leaves them out of this range.
    pub fn cut_out_range(&self, face: Face) -> Range<usize> {
        self.cut_out_starts[face.index()] as usize..self.range(Layer::Opaque, face).end
    }

    /// Whether any [`cut_out_range`](Self::cut_out_range) has a quad.
    pub fn has_cut_outs(&self) -> bool {
        self.cut_out_starts != self.starts[1..=Face::ALL.len()]
    }

    pub(crate) fn has_opaque_cubes(&self) -> bool {
        self.cut_out_starts != self.starts[..Face::ALL.len()]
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
        self.area as usize
    }

    /// The lowest and highest corners of the smallest box around the quads, in whole voxels from the
    /// chunk's origin. It also holds the voxel of each shape quad. An empty mesh has none.
    pub fn bounds(&self) -> Option<[[u8; 3]; 2]> {
        self.bounds
    }

    /// What a [`CaveCuller`](crate::CaveCuller) needs to know of the chunk. A mesh has them if
    /// [`GreedyMesher`](crate::GreedyMesher) made it from a full-detail chunk, and it has a quad of an opaque cube.
    /// [`edit`](Self::edit) keeps them, and [`trace_passages`](crate::GreedyMesher::trace_passages) adds them.
    pub fn passages(&self) -> Option<&Passages> {
        self.passages.as_ref()
    }
}

impl MeshData for QuadMesh {
    const TAKES_LIGHT: bool = true;

    #[inline]
    fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    #[inline]
    fn byte_len(&self) -> usize {
        self.as_bytes_with_light().len()
    }

    /// Those in front of each face, and one more all round.
    fn lit_voxels(&self) -> impl Iterator<Item = [[i32; 3]; 2]> {
        self.voxels_beside_faces()
    }

    /// An empty mesh takes none.
    ///
    /// # Panics
    /// If there are more than 65,535 words, which is more than any chunk's light has.
    fn set_light(&mut self, words: &[u32]) {
        self.replace_light(words);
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
