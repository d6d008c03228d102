//! What the CPU keeps of a mesh once its quads are on the device.

use std::ops::Range;

use glam::{I64Vec3, IVec3, U8Vec3};
use voxweir_mesh::{Layer, QuadMesh};
use voxweir_voxel::{ChunkKey, Face};

/// Where a mesh's quads lie in the megabuffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub(crate) page: u32,
    pub(crate) first_quad: u32,
}

/// A mesh without its quads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    /// Where each facing of each layer starts, and then where the last one ends.
    starts: [u32; 13],
    faces: u64,
    bounds: [[u8; 3]; 2],
}

impl Shape {
    pub(crate) fn of(mesh: &QuadMesh) -> Self {
        let mut starts = [mesh.quads().len() as u32; 13];
        for layer in Layer::ALL {
            for face in Face::ALL {
                starts[group(layer, face)] = mesh.range(layer, face).start as u32;
            }
        }
        Self {
            starts,
            faces: mesh.area() as u64,
            bounds: mesh.bounds().unwrap_or_default(),
        }
    }

    pub(crate) fn quads(&self) -> u64 {
        self.starts[12].into()
    }

    pub(crate) fn faces(&self) -> u64 {
        self.faces
    }

    pub(super) fn facing(&self, layer: Layer, face: Face) -> Range<u32> {
        self.starts[group(layer, face)]..self.starts[group(layer, face) + 1]
    }

    pub(super) fn layer(&self, layer: Layer) -> Range<u32> {
        self.facing(layer, Face::NegX).start..self.facing(layer, Face::PosZ).end
    }
}

fn group(layer: Layer, face: Face) -> usize {
    layer as usize * Face::ALL.len() + face.index()
}

/// A mesh that has arrived.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Drawable {
    pub(crate) key: ChunkKey,
    pub(crate) shape: Shape,
    pub(crate) placement: Placement,
}

impl Drawable {
    /// A number that cannot be had without reading each of its cache lines.
    #[inline]
    pub(super) fn touch(&self) -> i64 {
        let starts = &self.shape.starts;
        (starts[0] ^ starts[12] ^ self.placement.page ^ u32::from(self.key.level())).into()
    }

    /// The chunk's lowest block.
    #[inline]
    pub(super) fn origin(&self) -> I64Vec3 {
        IVec3::from(self.key.coords()).as_i64vec3() * i64::from(self.key.width())
    }

    /// The lowest and highest corners of the box around the quads, in blocks.
    #[inline]
    pub(super) fn bounds(&self) -> [I64Vec3; 2] {
        let corner = |voxel| self.origin() + (U8Vec3::from(voxel).as_i64vec3() << self.key.level());
        [corner(self.shape.bounds[0]), corner(self.shape.bounds[1])]
    }
}
