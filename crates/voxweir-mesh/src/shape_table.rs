//! The faces of every shape, for a shader to look up.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use hashbrown::HashMap;
use voxweir_voxel::{BlockId, BlockRegistry, Face, Shape, ShapeFace};

use crate::{Quad, ShapeQuad, strips};

/// What it takes to place the corners of [`ShapeQuad`]s and of a fluid's [`Quad`]s: two arrays to upload.
///
/// It depends on the registry alone. Make it again when that has grown or
/// [restyled](BlockRegistry::restyles) a block.
///
/// ```
/// use voxweir_mesh::voxel::{Block, BlockRegistry, Chunk, ChunkKey, Face, Shape, VoxelPos};
/// use voxweir_mesh::{GreedyMesher, Mesher, Neighbourhood, QuadMesh, ShapeTable};
///
/// let mut blocks = BlockRegistry::new();
/// let slab = blocks.register(Block::opaque("slab", [128; 3]).with_shape(Shape::slab(Face::NegY)))?;
/// let (mut chunk, mut mesh) = (Chunk::default(), QuadMesh::default());
/// chunk.set(VoxelPos::new(1, 2, 3), slab);
/// let chunks = Neighbourhood::isolated(ChunkKey::new(0, [0; 3]), &chunk);
/// GreedyMesher::new().mesh(&chunks, &blocks, &mut Default::default(), &mut mesh);
///
/// let top = mesh.shape_quads().iter().find(|quad| quad.facing() == Face::PosY).unwrap();
/// assert!(ShapeTable::new(&blocks).shape_corners(*top).iter().all(|corner| corner[1] == 2.5));
/// # Ok::<(), voxweir_voxel::RegistryError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ShapeTable {
    blocks: Vec<BlockShape>,
    faces: Vec<ModelFace>,
}

/// One block's entry in a [`ShapeTable`]: 8 bytes, laid out as a shader reads them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct BlockShape {
    /// Where its faces start. A [`ShapeQuad`]'s is this plus its number.
    pub first_face: u32,
    /// How far a fluid's surface lies below the top of its voxel, in blocks at every level; else 0.
    /// Lower by this all the corners of a [`Quad`] that faces up, and the upper two of an upright one.
    pub drop: f32,
}

/// One face in a [`ShapeTable`]: 96 bytes, laid out as a shader reads them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ModelFace {
    /// Each corner's x, y and z from the voxel's lowest corner, and its u in the texture. Triangles
    /// 0, 1, 2 and 1, 3, 2 are anticlockwise as seen from outside.
    pub corners: [[f32; 4]; 4],
    /// Each corner's v in the texture.
    pub v: [f32; 4],
    /// The unit normal.
    pub normal: [f32; 3],
    /// The texture slot in bits 0–7. Bit 8 is set if the face is not [shaded](ShapeFace::is_shaded).
    pub look: u32,
}

impl From<ShapeFace> for ModelFace {
    fn from(face: ShapeFace) -> Self {
        const ORDER: [usize; 4] = [1, 2, 0, 3];
        let (corners, uvs) = (face.corners(), face.uvs());
        Self {
            corners: ORDER.map(|corner| {
                let [x, y, z] = corners[corner];
                [x, y, z, uvs[corner][0]]
            }),
            v: ORDER.map(|corner| uvs[corner][1]),
            normal: face.normal(),
            look: u32::from(face.slot()) | u32::from(!face.is_shaded()) << 8,
        }
    }
}

impl ShapeTable {
    /// The table for a registry's blocks. Those with equal shapes share their faces.
    pub fn new(blocks: &BlockRegistry) -> Self {
        let (mut faces, mut known) = (Vec::new(), HashMap::<&Shape, _>::new());
        let mut add = |shape: &Shape| {
            let (first_face, height) = (faces.len() as u32, shape.fluid_height());
            match height {
                Some(height) => faces.extend(strips::faces(height).map(ModelFace::from)),
                None => faces.extend(shape.faces().iter().map(|&face| ModelFace::from(face))),
            }
            let drop = height.map_or(0.0, |height| 1.0 - f32::from(height) / 16.0);
            BlockShape { first_face, drop }
        };
        let shapes = blocks.as_slice().iter().map(|block| block.shape());
        let entries = shapes.map(|shape| *known.entry(shape).or_insert_with(|| add(shape)));
        Self {
            blocks: entries.collect(),
            faces,
        }
    }

    /// Each block's entry, indexed by its number.
    pub fn blocks(&self) -> &[BlockShape] {
        &self.blocks
    }

    /// The faces of all shapes.
    pub fn faces(&self) -> &[ModelFace] {
        &self.faces
    }

    /// How far any face reaches outside its voxel, from 0 to 1. Grow a mesh's
    /// [bounds](crate::QuadMesh::bounds) by this to cull it. It reads every face.
    pub fn overhang(&self) -> f32 {
        let corners = self.faces.iter().flat_map(|face| &face.corners);
        let coordinates = corners.flat_map(|corner| &corner[..3]);
        coordinates.fold(0.0, |most, c| most.max(-c).max(c - 1.0))
    }

    /// A shape quad's face. It is `None` only if the mesh was made from another registry.
    pub fn face(&self, quad: ShapeQuad) -> Option<&ModelFace> {
        self.faces
            .get(self.entry(quad.block())?.first_face as usize + quad.number())
    }

    /// The corners of a shape quad, in the order of [`ModelFace::corners`] and in voxels from the
    /// chunk's origin. A face that the table lacks has no area.
    pub fn shape_corners(&self, quad: ShapeQuad) -> [[f32; 3]; 4] {
        let voxel = quad.position().to_array();
        let corners = self.face(quad).copied().unwrap_or_default().corners;
        corners.map(|corner| from_fn(|axis| voxel[axis] as f32 + corner[axis]))
    }

    /// The [corners](Quad::corners) of a quad in a chunk of this level, with a fluid's surface lowered.
    pub fn corners(&self, quad: Quad, level: u8) -> [[f32; 3]; 4] {
        let drop = self.drop(quad.block()) / 2_f32.powi(level.into());
        let mut corners = quad.corners().map(|corner| corner.map(f32::from));
        let first_lowered = match quad.face() {
            Face::PosY => 0,
            Face::NegY => 4,
            _ => 2,
        };
        for corner in &mut corners[first_lowered..] {
            corner[1] -= drop;
        }
        corners
    }

    pub(crate) fn drop(&self, block: BlockId) -> f32 {
        self.entry(block).map_or(0.0, |entry| entry.drop)
    }

    fn entry(&self, block: BlockId) -> Option<&BlockShape> {
        self.blocks.get(usize::from(block.get()))
    }
}
