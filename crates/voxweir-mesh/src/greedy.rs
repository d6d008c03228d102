//! The binary greedy mesher.
//!
//! Reading turns either kind of [`source`] into a byte a voxel ([`cells`]) and then into [`masks`]
//! of a bit a voxel. For each pass of [`forms`] and each facing, [`faces`] finds the faces that show, [`merge`] joins
//! them into rectangles, [`anchors`] lists those, and [`emit`] packs them.
//! Only the last step visits quads one by one. Apart from all that, [`hollows`] finds the passages.
//! Before the faces are found, [`models`] and [`fluids`] list their [`details`], voxel by voxel.
//! A chunk with blocks that hold a fluid is first [`flooded`].
//!
//! Whatever takes a `Simd` token is `#[inline(always)]`, since that is how it comes to be compiled
//! for each level. Arguments that name an axis are constants once it is inlined.

mod anchors;
mod bit_volume;
mod cells;
mod cover;
mod details;
mod emit;
mod faces;
mod flooded;
mod fluids;
mod forms;
mod hollows;
mod index_set;
mod masks;
mod merge;
mod models;
mod occlusion;
mod own_quads;
mod packed;
mod padded;
mod shell;
mod source;

use std::fmt;

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};
use voxweir_voxel::{BlockId, BlockRegistry, Face, FaceSet, Form};

use self::cells::Cells;
use self::cover::{Group, Read, Work};
use self::details::{Details, Survey};
use self::flooded::{Flooded, Holders};
use self::forms::Forms;
use self::hollows::Hollows;
use self::masks::Masks;
use self::padded::Padded;
pub use self::padded::{PADDED_SIZE, PADDED_VOLUME};
use self::source::Source;
use crate::{MeshData, Mesher, Neighbourhood, QuadMesh, SimdLevel};

const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;

/// Covers the visible faces of a chunk with few quads.
///
/// A face shows unless its neighbour [hides it](voxweir_voxel::Block::is_face_hidden), as an opaque cube
/// or the same translucent block does. The faces of cubes, cut-outs and fluids merge if
/// they have the same block and, with ambient occlusion, the same opaque cubes around them, so a
/// merged quad is shaded exactly as its faces would be. The quads depend only on the input: not on
/// the processor, on how the chunks are packed, or on what the scratch was used for before.
///
/// At full detail, each face of a model that shows is a [`ShapeQuad`](crate::ShapeQuad), and so is each
/// strip that joins a fluid's lowered surface to a higher one. A coarse level has only quads, of each
/// block's [coarse form](voxweir_voxel::Block::coarse_form).
#[derive(Clone, Copy, Debug)]
pub struct GreedyMesher {
    ambient_occlusion: bool,
    passages: bool,
    simd_level: SimdLevel,
}

/// The working memory of a [`GreedyMesher`]: about 290 KiB, most of it rarely touched.
pub struct GreedyScratch {
    buffers: Box<Buffers>,
    details: Details,
    flooded: Flooded,
    /// The mesh that [`GreedyMesher::trace_passages`] compares another with.
    reference: QuadMesh,
}

#[derive(Zeroable)]
struct Buffers {
    cells: Cells,
    masks: Masks,
    work: Work,
    hollows: Hollows,
}

/// What a mesh depends on besides its voxels.
struct Setting<'a> {
    level: u8,
    seams: FaceSet,
    blocks: &'a BlockRegistry,
    holders: Holders<'a>,
}

impl<'a> Setting<'a> {
    fn dry(level: u8, seams: FaceSet, blocks: &'a BlockRegistry) -> Self {
        Self {
            level,
            seams,
            blocks,
            holders: Holders::default(),
        }
    }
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
    /// The quads are those of [`mesh`](Mesher::mesh) on the same blocks and seams at full detail, but the mesh has
    /// no passages. It is quickest when every block's number is below 256.
    pub fn mesh_padded(
        &self,
        voxels: &[BlockId; PADDED_VOLUME],
        seams: FaceSet,
        blocks: &BlockRegistry,
        scratch: &mut GreedyScratch,
        out: &mut QuadMesh,
    ) {
        if blocks.has_held_fluids() {
            scratch.flooded.read_padded(voxels, blocks);
            self.build_flooded(seams, blocks, scratch, out);
        } else {
            let setting = Setting::dry(0, seams, blocks);
            self.build(Padded::new(voxels), setting, scratch, out);
        }
    }

    fn build_flooded(
        &self,
        seams: FaceSet,
        blocks: &BlockRegistry,
        scratch: &mut GreedyScratch,
        out: &mut QuadMesh,
    ) {
        let flooded = std::mem::take(&mut scratch.flooded);
        let (voxels, holders) = flooded.parts();
        let setting = Setting {
            holders,
            ..Setting::dry(0, seams, blocks)
        };
        self.build(Padded::new(voxels), setting, scratch, out);
        scratch.flooded = flooded;
    }

    fn level(&self) -> Level {
        self.simd_level.token().unwrap_or(Level::baseline())
    }

    fn build(
        &self,
        mut source: impl Source,
        setting: Setting<'_>,
        scratch: &mut GreedyScratch,
        out: &mut QuadMesh,
    ) {
        let Setting {
            level,
            seams,
            blocks,
            holders,
        } = setting;
        let GreedyScratch {
            buffers, details, ..
        } = scratch;
        let Buffers {
            cells, masks, work, ..
        } = &mut **buffers;
        let (forms, ambient_occlusion) = (Forms::new(blocks, level), self.ambient_occlusion);
        dispatch!(self.level(), simd => source.read_centre(simd, cells));
        dispatch!(self.level(), simd => masks.scan(simd, cells, forms));
        out.clear();
        if masks.is_empty() {
            return out.release_spare_memory();
        }
        let source = &source;
        dispatch!(self.level(), simd => masks.read_surroundings(simd, source, cells, forms, ambient_occlusion));

        let (cells, masks) = (&*cells, &*masks);
        let survey = (level == 0).then_some(Survey {
            source,
            cells,
            masks,
            blocks,
            holders,
            forms,
            seams,
            ambient_occlusion,
        });
        details.clear();
        if let Some(survey) = &survey {
            survey.find_models(details);
            survey.find_holders(details);
            survey.find_fluids(details);
        }
        self.cover(
            Read {
                cells,
                masks,
                details,
            },
            seams,
            work,
            out,
        );
        if let Some(survey) = &survey {
            survey.raise_sides(out, details);
        }
        if masks.fluids().is_some() {
            out.make_room_for_surfaces(blocks);
        }
        out.add_shape_quads(details.shape_quads.each_ref().map(Vec::as_slice));
        out.seams = if out.is_empty() {
            FaceSet::EMPTY
        } else {
            seams
        };
        out.release_spare_memory();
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
        let level = chunks.key().level();
        if level == 0 && flooded::may_have_holders(chunks, blocks) {
            scratch.flooded.read_chunks(chunks, blocks);
            self.build_flooded(chunks.seams(), blocks, scratch, out);
        } else {
            self.build(
                *chunks,
                Setting::dry(level, chunks.seams(), blocks),
                scratch,
                out,
            );
        }
        if self.passages && level == 0 && out.has_opaque_cubes() {
            let Buffers { hollows, masks, .. } = &mut *scratch.buffers;
            out.passages = Some(
                dispatch!(self.level(), _simd => hollows.trace(masks, &scratch.details, chunks.seams())),
            );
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
        // The level is not given. What these leave empty at full detail is empty at any.
        let form = blocks.forms(0).get(usize::from(centre.get()));
        let form = form.copied().unwrap_or(Form::OpaqueCube);
        let is_fluid = matches!(form, Form::TranslucentFluid | Form::OpaqueFluid);
        let is_hidden = |face| {
            let is_surface = is_fluid && face == Face::PosY;
            let hides = |block| block == centre || !is_surface && blocks.is_opaque_cube(block);
            uniform_neighbour(face).is_some_and(hides)
        };
        match form {
            _ if blocks.held_fluid(centre).is_some() => false,
            Form::Empty => true,
            Form::TranslucentCube | Form::TranslucentFluid => Face::ALL.into_iter().all(is_hidden),
            Form::OpaqueCube | Form::OpaqueFluid | Form::CutOutShell => {
                seams.is_empty() && Face::ALL.into_iter().all(is_hidden)
            }
            _ => false,
        }
    }
}

impl Default for GreedyScratch {
    fn default() -> Self {
        Self {
            buffers: bytemuck::zeroed_box(),
            details: Details::default(),
            flooded: Flooded::default(),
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
