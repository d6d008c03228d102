//! The mesher that ships.

use voxweir_voxel::{BlockId, BlockRegistry, Face, FaceSet, Opacity, VoxelPos};

use crate::{Mesher, Neighbourhood, Quad, QuadMesh};

/// Covers the visible faces of a chunk with quads.
///
/// A face shows unless its neighbour is opaque or is the same translucent block.
#[derive(Clone, Copy, Debug)]
pub struct GreedyMesher {
    ambient_occlusion: bool,
}

/// The working memory of a [`GreedyMesher`].
#[derive(Debug, Default)]
pub struct GreedyScratch {
    quads: Vec<Quad>,
}

impl GreedyMesher {
    /// A mesher with ambient occlusion.
    pub fn new() -> Self {
        Self {
            ambient_occlusion: true,
        }
    }

    /// Turns ambient occlusion on or off. Without it, more faces merge.
    #[must_use]
    pub fn with_ambient_occlusion(mut self, ambient_occlusion: bool) -> Self {
        self.ambient_occlusion = ambient_occlusion;
        self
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
        let is_opaque = |at| blocks.opacity(chunks.block(at)) == Opacity::Opaque;
        for (voxel, block) in chunks.centre().non_air() {
            for face in Face::ALL {
                let front = front_of(voxel, face);
                let on_seam =
                    chunks.seams().contains(face) && !(0..32).contains(&front[face.axis()]);
                let shows = match blocks.opacity(block) {
                    Opacity::Invisible => false,
                    Opacity::Opaque => on_seam || !is_opaque(front),
                    Opacity::Translucent => !is_opaque(front) && chunks.block(front) != block,
                };
                if !shows {
                    continue;
                }
                let [u, v] = Quad::axes(face);
                let occlusion = [[-1, -1], [1, -1], [-1, 1], [1, 1]].map(|[du, dv]| {
                    let [a, b, c] = [[du, 0], [0, dv], [du, dv]].map(|[du, dv]| {
                        let mut at = front;
                        at[u] += du;
                        at[v] += dv;
                        u8::from(self.ambient_occlusion && is_opaque(at))
                    });
                    a + b + (c | a & b)
                });
                scratch
                    .quads
                    .push(Quad::new(voxel, face, [1, 1], block).with_occlusion(occlusion));
            }
        }
        *out = QuadMesh::from_quads(scratch.quads.drain(..), blocks);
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

fn front_of(voxel: VoxelPos, face: Face) -> [i32; 3] {
    std::array::from_fn(|axis| voxel.to_array()[axis] as i32 + face.normal()[axis])
}
