//! The binary greedy mesher.
//!
//! Reading turns either kind of [`source`] into a byte a voxel ([`cells`]) and then into [`masks`]
//! of a bit a voxel. For each layer and facing, [`faces`] finds the faces that show, [`merge`] joins
//! them into rectangles, [`anchors`] lists those, and [`emit`] packs them.
//! Only the last step visits quads one by one. Apart from all that, [`hollows`] finds the passages.
//!
//! Whatever takes a `Simd` token is `#[inline(always)]`, since that is how it comes to be compiled
//! for each level. Arguments that name an axis are constants once it is inlined.

mod anchors;
mod bit_volume;
mod cells;
mod emit;
mod faces;
mod hollows;
mod index_set;
mod masks;
mod merge;
mod occlusion;
mod own_quads;
mod packed;
mod padded;
mod shell;
mod source;

use std::fmt;

use bytemuck::Zeroable;
use fearless_simd::{Level, Simd, dispatch};
use voxweir_voxel::{BlockId, BlockRegistry, Face, FaceSet, Opacity};

use self::anchors::Anchors;
use self::cells::Cells;
use self::faces::Faces;
use self::hollows::Hollows;
use self::masks::Masks;
use self::merge::Rectangles;
use self::padded::Padded;
pub use self::padded::{PADDED_SIZE, PADDED_VOLUME};
use self::source::Source;
use crate::{Layer, Mesher, Neighbourhood, QuadMesh, SimdLevel};

const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;

/// Covers the visible faces of a chunk with few quads.
///
/// A face shows unless its neighbour is opaque or is the same translucent block. Faces merge if
/// they have the same block and, with ambient occlusion, the same opaque voxels around them, so a
/// merged quad is shaded exactly as its faces would be. The quads depend only on the input: not on
/// the processor, on how the chunks are packed, or on what the scratch was used for before.
#[derive(Clone, Copy, Debug)]
pub struct GreedyMesher {
    ambient_occlusion: bool,
    passages: bool,
    simd_level: SimdLevel,
}

/// The working memory of a [`GreedyMesher`]: one allocation of about 270 KiB, most of it rarely touched.
pub struct GreedyScratch {
    buffers: Box<Buffers>,
    /// The mesh that [`GreedyMesher::trace_passages`] compares another with.
    reference: QuadMesh,
}

#[derive(Zeroable)]
struct Buffers {
    cells: Cells,
    masks: Masks,
    faces: Faces,
    rectangles: Rectangles,
    anchors: Anchors,
    hollows: Hollows,
}

impl GreedyMesher {
    /// A mesher with ambient occlusion and passages, which uses the widest vectors that the processor has.
    pub fn new() -> Self {
        Self {
            ambient_occlusion: true,
            passages: true,
            simd_level: SimdLevel::supported().last().unwrap_or(SimdLevel::Portable),
        }
    }

    /// Turns ambient occlusion on or off. Without it, more faces merge.
    #[must_use]
    pub fn with_ambient_occlusion(self, ambient_occlusion: bool) -> Self {
        Self {
            ambient_occlusion,
            ..self
        }
    }

    /// Whether to trace the [passages](QuadMesh::passages) of full-detail chunks. Turn it off to
    /// save a little time if nothing culls caves.
    #[must_use]
    pub fn with_passages(self, passages: bool) -> Self {
        Self { passages, ..self }
    }

    /// Uses the widest supported level that is no wider than `limit`.
    #[must_use]
    pub fn with_simd_limit(self, limit: SimdLevel) -> Self {
        let allowed = SimdLevel::supported().filter(|&level| level <= limit);
        Self {
            simd_level: allowed.last().unwrap_or(SimdLevel::Portable),
            ..self
        }
    }

    /// The vector instructions in use.
    pub fn simd_level(&self) -> SimdLevel {
        self.simd_level
    }

    /// Meshes 32³ voxels that come with a border of one voxel, for those who keep voxels in plain
    /// arrays. Voxel (x, y, z) is at `(x + 1) + 34 * (z + 1) + 34 * 34 * (y + 1)`.
    ///
    /// The quads are those of [`mesh`](Mesher::mesh) on the same blocks and seams, but the mesh has
    /// no passages. It is quickest when every block's number is below 256.
    pub fn mesh_padded(
        &self,
        voxels: &[BlockId; PADDED_VOLUME],
        seams: FaceSet,
        blocks: &BlockRegistry,
        scratch: &mut GreedyScratch,
        out: &mut QuadMesh,
    ) {
        self.read(Padded::new(voxels), blocks, &mut scratch.buffers);
        self.cover(seams, &mut scratch.buffers, out);
    }

    fn level(&self) -> Level {
        self.simd_level.token().unwrap_or(Level::baseline())
    }

    fn read(&self, mut source: impl Source, blocks: &BlockRegistry, buffers: &mut Buffers) {
        let Buffers { cells, masks, .. } = buffers;
        dispatch!(self.level(), simd => source.read_centre(simd, cells));
        dispatch!(self.level(), simd => masks.scan(simd, cells, blocks));
        if Layer::ALL.into_iter().any(|layer| masks.has(layer)) {
            dispatch!(self.level(), simd => masks.read_surroundings(simd, &source, cells, blocks, self.ambient_occlusion));
        }
    }

    fn cover(&self, seams: FaceSet, buffers: &mut Buffers, out: &mut QuadMesh) {
        out.clear();
        for layer in Layer::ALL {
            for face in Face::ALL {
                if buffers.masks.has(layer) {
                    let group = Group {
                        layer,
                        face,
                        on_seam: seams.contains(face),
                        ambient_occlusion: self.ambient_occlusion,
                    };
                    match face.axis() {
                        X => {
                            dispatch!(self.level(), simd => buffers.cover::<_, X>(simd, group, out))
                        }
                        Y => {
                            dispatch!(self.level(), simd => buffers.cover::<_, Y>(simd, group, out))
                        }
                        _ => {
                            dispatch!(self.level(), simd => buffers.cover::<_, Z>(simd, group, out))
                        }
                    }
                }
                out.end_group(layer, face);
            }
        }
    }
}

/// The quads of one layer and facing, and how they are to be made.
#[derive(Clone, Copy)]
struct Group {
    layer: Layer,
    face: Face,
    on_seam: bool,
    ambient_occlusion: bool,
}

impl Buffers {
    /// Appends the quads of a group whose normal lies along `NORMAL`.
    #[inline(always)]
    fn cover<S: Simd, const NORMAL: usize>(&mut self, simd: S, group: Group, out: &mut QuadMesh) {
        let Self {
            cells,
            masks,
            faces,
            rectangles,
            anchors,
            ..
        } = self;
        let Some(extent) = faces.find::<S, NORMAL>(simd, masks, group) else {
            return;
        };
        let area =
            rectangles.merge::<S, NORMAL>(simd, faces, masks, group, extent.heights(), anchors);
        let anchors = anchors.take_all(simd);
        let quads = out.append_blank(anchors.len(), area, extent.bounds(group.face));
        emit::pack_quads::<S, NORMAL>(simd, anchors, rectangles, cells, &masks.shell, group, quads);
    }
}

impl Default for GreedyMesher {
    fn default() -> Self {
        Self::new()
    }
}

impl Mesher for GreedyMesher {
    type Output = QuadMesh;
    type Scratch = GreedyScratch;

    fn mesh(
        &self,
        chunks: &Neighbourhood<'_>,
        blocks: &BlockRegistry,
        scratch: &mut GreedyScratch,
        out: &mut QuadMesh,
    ) {
        self.read(*chunks, blocks, &mut scratch.buffers);
        self.cover(chunks.seams(), &mut scratch.buffers, out);
        if self.passages && chunks.key().level() == 0 && !out.layer_range(Layer::Opaque).is_empty()
        {
            let Buffers { hollows, masks, .. } = &mut *scratch.buffers;
            out.passages =
                Some(dispatch!(self.level(), _simd => hollows.trace(masks, chunks.seams())));
        }
    }

    /// Also true of a chunk whose six neighbours are uniform and hide it.
    fn is_certainly_empty(
        &self,
        centre: BlockId,
        mut uniform_neighbour: impl FnMut(Face) -> Option<BlockId>,
        seams: FaceSet,
        blocks: &BlockRegistry,
    ) -> bool {
        let hides = |block| block == centre || blocks.opacity(block) == Opacity::Opaque;
        match blocks.opacity(centre) {
            Opacity::Invisible => true,
            Opacity::Opaque if !seams.is_empty() => false,
            _ => Face::ALL
                .into_iter()
                .all(|face| uniform_neighbour(face).is_some_and(hides)),
        }
    }
}

impl Default for GreedyScratch {
    fn default() -> Self {
        Self {
            buffers: bytemuck::zeroed_box(),
            reference: QuadMesh::default(),
        }
    }
}

impl fmt::Debug for GreedyScratch {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("GreedyScratch")
            .finish_non_exhaustive()
    }
}
