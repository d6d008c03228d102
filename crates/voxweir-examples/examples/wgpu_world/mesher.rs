//! The example's own mesher: two triangles for each face that shows.
//!
//! `voxweir_mesh::GreedyMesher` is far quicker and makes far less. This one is short.

use bytemuck::{Pod, Zeroable};
use voxweir_world::mesh::{MeshData, Mesher, Neighbourhood};
use voxweir_world::voxel::{Block, BlockId, BlockRegistry, CHUNK_SIZE, Face, FaceSet};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    /// In voxels from the chunk's origin. The fourth byte is padding.
    corner: [u8; 4],
    colour: [u8; 4],
}

#[derive(Default)]
pub(crate) struct Triangles {
    pub(crate) vertices: Vec<Vertex>,
    /// Whether the vertices went into the memory of an earlier mesh.
    pub(crate) is_recycled: bool,
}

impl MeshData for Triangles {
    fn is_empty(&self) -> bool {
        self.vertices.is_empty()
    }

    fn byte_len(&self) -> usize {
        size_of_val(self.vertices.as_slice())
    }
}

/// It takes every block but air to be opaque.
pub(crate) struct FaceMesher;

impl Mesher for FaceMesher {
    type Output = Triangles;
    type Scratch = Solidity;

    fn mesh(
        &self,
        chunks: &Neighbourhood<'_>,
        blocks: &BlockRegistry,
        solidity: &mut Solidity,
        out: &mut Triangles,
    ) {
        out.is_recycled = out.vertices.capacity() > 0;
        out.vertices.clear();
        solidity.read(chunks);
        for (voxel, block) in chunks.centre().non_air() {
            let voxel = voxel.to_array().map(|c| c as i32);
            for face in Face::ALL {
                if solidity.shows(voxel, face, chunks.seams()) {
                    let colour = face_colour(blocks, block, face);
                    let corners = corners(voxel, face);
                    out.vertices
                        .extend(corners.map(|corner| Vertex { corner, colour }));
                }
            }
        }
    }

    /// Spares the workers the solid chunks that have no face to show.
    fn is_certainly_empty(
        &self,
        centre: BlockId,
        mut uniform_neighbour: impl FnMut(Face) -> Option<BlockId>,
        seams: FaceSet,
        _: &BlockRegistry,
    ) -> bool {
        let is_covered = |face| uniform_neighbour(face).is_some_and(|block| !block.is_air());
        centre.is_air() || (seams.is_empty() && Face::ALL.into_iter().all(is_covered))
    }
}

/// Which voxels of a chunk, and of the layer around it, are not air. Each worker keeps one.
#[derive(Default)]
pub(crate) struct Solidity(Vec<bool>);

impl Solidity {
    const SIDE: i32 = CHUNK_SIZE as i32 + 2;

    fn read(&mut self, chunks: &Neighbourhood<'_>) {
        let voxel = |i: i32| [i, i / Self::SIDE, i / Self::SIDE.pow(2)].map(|c| c % Self::SIDE - 1);
        self.0.clear();
        self.0
            .extend((0..Self::SIDE.pow(3)).map(|i| !chunks.block(voxel(i)).is_air()));
    }

    fn shows(&self, mut voxel: [i32; 3], face: Face, seams: FaceSet) -> bool {
        let axis = face.axis();
        voxel[axis] += face.normal()[axis];
        // Another level of detail is drawn across a seam, so only a wall is sure to close the crack.
        let is_across_seam = seams.contains(face) && !(0..CHUNK_SIZE as i32).contains(&voxel[axis]);
        let [x, y, z] = voxel;
        let index = (x + 1) + Self::SIDE * ((y + 1) + Self::SIDE * (z + 1));
        is_across_seam || !self.0[index as usize]
    }
}

/// Two triangles, anticlockwise from outside.
fn corners(voxel: [i32; 3], face: Face) -> [[u8; 4]; 6] {
    let axis = face.axis();
    let [across, up] = if face.is_positive() { [1, 2] } else { [2, 1] };
    [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]].map(|[u, v]| {
        let mut corner = [voxel[0] as u8, voxel[1] as u8, voxel[2] as u8, 0];
        corner[axis] += u8::from(face.is_positive());
        corner[(axis + across) % 3] += u;
        corner[(axis + up) % 3] += v;
        corner
    })
}

/// A block's colour, darkened by the way that the face looks.
pub(crate) fn face_colour(blocks: &BlockRegistry, block: BlockId, face: Face) -> [u8; 4] {
    const PERCENT_LIT: [u16; 6] = [80, 62, 45, 100, 70, 88];
    let [r, g, b, alpha] = blocks.get(block).map_or([255; 4], Block::colour);
    let [r, g, b] = [r, g, b].map(|c| (u16::from(c) * PERCENT_LIT[face.index()] / 100) as u8);
    [r, g, b, alpha]
}
