//! The example's own mesher: two triangles for each face of each shape that shows.
//!
//! `voxweir_mesh::GreedyMesher` is far quicker and makes far less. This one is short.

use bytemuck::{Pod, Zeroable};
use voxweir_world::light::{ChunkLight, Light};
use voxweir_world::mesh::{MeshData, Mesher, Neighbourhood};
use voxweir_world::voxel::{BlockId, BlockRegistry, CHUNK_SIZE, Face, FaceSet, Shape, ShapeFace};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    /// In voxels from the chunk's origin.
    corner: [f32; 3],
    uv: [f32; 2],
    /// The block, its texture slot, how many hundredths of the light it gets, and that light, in the bits of
    /// a `Light`.
    look: [u16; 4],
}

#[derive(Default)]
pub(crate) struct Triangles {
    pub(crate) vertices: Vec<Vertex>,
    /// For each face, the voxel whose light it shows.
    fronts: Vec<[i32; 3]>,
    /// Whether the vertices went into the memory of an earlier mesh.
    pub(crate) is_recycled: bool,
}

impl MeshData for Triangles {
    const TAKES_LIGHT: bool = true;

    fn is_empty(&self) -> bool {
        self.vertices.is_empty()
    }

    fn byte_len(&self) -> usize {
        size_of_val(self.vertices.as_slice())
    }

    /// Gives each face the light in front of it. A shader could also read the words as they are, and blend them.
    fn set_light(&mut self, words: &[u32]) {
        let light = ChunkLight::from_mesh_words(words);
        for (face, &front) in self.vertices.chunks_mut(6).zip(&self.fronts) {
            let bits = bytemuck::cast(light.sample(front));
            face.iter_mut().for_each(|vertex| vertex.look[3] = bits);
        }
    }
}

/// It blends nothing, so every block but air is solid or a cut-out.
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
        out.fronts.clear();
        solidity.read(chunks, blocks);
        let (cube, is_coarse) = (Shape::cube(), chunks.key().level() > 0);
        for (voxel, id) in chunks.centre().non_air() {
            let voxel = voxel.to_array().map(|c| c as i32);
            let Some(block) = blocks.get(id) else {
                continue;
            };
            // From afar a slab is a cube, and a flower is nothing.
            let shape = match is_coarse {
                true if block.shape().is_cube_from_afar() => &cube,
                true => continue,
                false => block.shape(),
            };
            let joins = shape.joining_sides().iter().filter(|&side| {
                let beside = chunks.block([0, 1, 2].map(|axis| voxel[axis] + side.normal()[axis]));
                blocks.get(beside).is_some_and(|it| block.joins(side, it))
            });
            let joins: FaceSet = joins.collect();
            let shows = |side| solidity.shows(voxel, side, chunks.seams());
            for face in shape.faces() {
                if face.culling_side().is_none_or(shows) && face.presence().holds(joins) {
                    out.vertices.extend(triangles(voxel, id, face));
                    out.fronts.push(in_front(voxel, face));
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
        blocks: &BlockRegistry,
    ) -> bool {
        let is_covered = |face| uniform_neighbour(face).is_some_and(|it| blocks.is_opaque_cube(it));
        let is_sealed = seams.is_empty() && blocks.is_opaque_cube(centre);
        centre.is_air() || (is_sealed && Face::ALL.into_iter().all(is_covered))
    }
}

/// Which voxels of a chunk, and of the layer around it, are opaque cubes. Each worker keeps one.
#[derive(Default)]
pub(crate) struct Solidity(Vec<bool>);

impl Solidity {
    const SIDE: i32 = CHUNK_SIZE as i32 + 2;

    fn read(&mut self, chunks: &Neighbourhood<'_>, blocks: &BlockRegistry) {
        let voxel = |i: i32| [i, i / Self::SIDE, i / Self::SIDE.pow(2)].map(|c| c % Self::SIDE - 1);
        self.0.clear();
        self.0
            .extend((0..Self::SIDE.pow(3)).map(|i| blocks.is_opaque_cube(chunks.block(voxel(i)))));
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
fn triangles(voxel: [i32; 3], block: BlockId, face: &ShapeFace) -> [Vertex; 6] {
    let (corners, uvs) = (face.corners(), face.uvs());
    [0, 1, 2, 0, 2, 3].map(|corner| Vertex {
        corner: [0, 1, 2].map(|axis| voxel[axis] as f32 + corners[corner][axis]),
        uv: uvs[corner],
        look: [
            block.get(),
            face.slot().into(),
            percent_lit(face),
            bytemuck::cast(Light::OPEN_SKY),
        ],
    })
}

/// A face that lies inside its voxel, as a slab's top does, has that voxel's light.
pub(crate) fn in_front(voxel: [i32; 3], face: &ShapeFace) -> [i32; 3] {
    let step = face.culling_side().map_or([0; 3], Face::normal);
    [0, 1, 2].map(|axis| voxel[axis] + step[axis])
}

/// A face is darkened by the way that it looks.
pub(crate) fn percent_lit(face: &ShapeFace) -> u16 {
    match face.is_shaded() {
        true => [80, 62, 45, 100, 70, 88][face.facing().index()],
        false => 100,
    }
}
