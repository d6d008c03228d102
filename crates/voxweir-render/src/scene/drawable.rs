//! What culling knows of a mesh once its quads are on the device.

use bytemuck::{Pod, Zeroable};
use glam::{I64Vec3, IVec3, U8Vec3};
use voxweir_mesh::{Layer, QuadMesh};
use voxweir_voxel::{CHUNK_SIZE, ChunkKey, Face};

/// Which of the two megabuffers holds a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    /// The one that the cap limits.
    Device,
    /// The one in host memory, for meshes that must show before the first has room for them.
    Overflow,
}

/// One buffer of a megabuffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Page(u8);

impl Page {
    /// The index is below 128.
    pub(crate) fn new(memory: Memory, index: usize) -> Self {
        Self((index << 1 | memory as usize) as u8)
    }

    pub(crate) fn memory(self) -> Memory {
        [Memory::Device, Memory::Overflow][usize::from(self.0 & 1)]
    }
}

/// Where a mesh's quads lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub(crate) page: Page,
    pub(crate) first_quad: u32,
}

/// As many quads as 16-bit indices can reach. A longer run takes several draws.
pub(crate) const MAX_QUADS_PER_DRAW: u32 = 1 << 14;

const HAS_CUT_OUTS: u8 = 1;
const HAS_TRANSLUCENT: u8 = 2;

/// A mesh without its quads. shaders/chunks.wgsl mirrors it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Drawable {
    coords: [i32; 3],
    level: u8,
    /// A bit for each side that has a wall.
    seams: u8,
    pub(crate) page: Page,
    /// Which layers it has, beside the opaque one.
    traits: u8,
    pub(crate) first_quad: u32,
    /// The lowest and highest corners of the box around the quads, in voxels.
    bounds: [[u8; 4]; 2],
    pub(super) faces: u32,
    /// How many records of light follow the quads.
    light_records: u32,
    /// Where each run of records ends. Each facing has its plain quads and its cut-outs. Then come the
    /// translucent quads, the opaque shape quads and the translucent shape quads.
    ends: [u32; 15],
}

impl Drawable {
    /// It must then be [placed](Self::place).
    #[inline]
    pub(crate) fn new(key: ChunkKey, mesh: &QuadMesh) -> Self {
        let mut ends = [0; 15];
        for face in Face::ALL {
            let cut_outs = mesh.cut_out_range(face);
            ends[2 * face.index()] = cut_outs.start as u32;
            ends[2 * face.index() + 1] = cut_outs.end as u32;
        }
        let shapes = mesh.shape_range(Layer::Opaque);
        (ends[12], ends[13]) = (shapes.start as u32, shapes.end as u32);
        ends[14] = mesh.shape_range(Layer::Translucent).end as u32;
        let has_cut_outs = mesh.has_cut_outs() || !shapes.is_empty();
        let has_translucent = ends[11] < ends[12] || ends[13] < ends[14];
        Self {
            coords: key.coords(),
            level: key.level(),
            seams: mesh.seams().bits(),
            page: Page(0),
            traits: (u8::from(has_cut_outs) * HAS_CUT_OUTS)
                | (u8::from(has_translucent) * HAS_TRANSLUCENT),
            first_quad: 0,
            bounds: (mesh.bounds().unwrap_or_default()).map(|[x, y, z]| [x, y, z, 0]),
            faces: mesh.area().try_into().unwrap_or(u32::MAX),
            light_records: mesh.light().len().div_ceil(2) as u32,
            ends,
        }
    }

    #[inline]
    pub(crate) fn place(&mut self, placement: Placement) {
        (self.page, self.first_quad) = (placement.page, placement.first_quad);
    }

    pub(super) fn key(&self) -> ChunkKey {
        ChunkKey::new(self.level, self.coords)
    }

    #[inline]
    pub(super) fn quads(&self) -> u64 {
        self.ends[14].into()
    }

    #[inline]
    pub(super) fn records(&self) -> u64 {
        self.quads() + u64::from(self.light_records)
    }

    /// The most draws that it can take of the opaque layer, of the cut-outs and of the translucent layer.
    #[inline]
    pub(super) fn most_draws(&self) -> [u32; 3] {
        let has = |layer| u32::from(self.traits & layer != 0);
        let long = self.ends[14] / MAX_QUADS_PER_DRAW;
        // With no cut-outs between them, the two facings along an axis are one run.
        [
            3 + 3 * has(HAS_CUT_OUTS) + long,
            (7 + long) * has(HAS_CUT_OUTS),
            (2 + long) * has(HAS_TRANSLUCENT),
        ]
    }

    /// The chunk's lowest block.
    pub(super) fn origin(&self) -> I64Vec3 {
        IVec3::from(self.coords).as_i64vec3() * ((CHUNK_SIZE as i64) << self.level)
    }

    /// The lowest and highest corners of the box around the quads, in blocks.
    pub(super) fn bounds(&self) -> [I64Vec3; 2] {
        let origin = self.origin();
        (self.bounds).map(|[x, y, z, _]| origin + (U8Vec3::new(x, y, z).as_i64vec3() << self.level))
    }
}
