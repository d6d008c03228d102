//! What the CPU keeps of a mesh once its quads are on the device.

use std::ops::Range;

use glam::{I64Vec3, IVec3, U8Vec3};
use voxweir_mesh::{Layer, QuadMesh};
use voxweir_voxel::{CHUNK_SIZE, ChunkKey, Face, FaceSet};

/// Which of the two megabuffers holds a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Memory {
    /// The one that the cap limits.
    Device,
    /// The one in host memory, for meshes that must show before the first has room for them.
    Overflow,
}

/// One buffer of a megabuffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Page(u16);

impl Page {
    /// The most pages in each megabuffer.
    pub(crate) const MOST: u64 = 1 << 15;

    pub(crate) fn new(memory: Memory, index: usize) -> Self {
        Self((index << 1 | memory as usize) as u16)
    }

    pub(crate) fn memory(self) -> Memory {
        [Memory::Device, Memory::Overflow][usize::from(self.0 & 1)]
    }

    pub(crate) fn index(self) -> usize {
        usize::from(self.0 >> 1)
    }
}

/// Where a mesh's quads lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub(crate) page: Page,
    pub(crate) first_quad: u32,
}

/// A mesh without its quads, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Drawable {
    pub(crate) key: ChunkKey,
    /// Where each facing of the opaque quads ends, and then where the whole mesh does.
    ends: [u32; 7],
    pub(crate) first_quad: u32,
    pub(crate) page: Page,
    bounds: [[u8; 3]; 2],
    pub(super) faces: u32,
    /// If so, its [`Details`](super::Details) say which records each pass draws.
    pub(super) has_details: bool,
    /// How many records of light follow the quads.
    light_records: u16,
    seams: FaceSet,
}

const _: () = assert!(size_of::<Drawable>() == 64);

impl Drawable {
    /// It must then be [placed](Self::place).
    #[inline]
    pub(crate) fn new(key: ChunkKey, mesh: &QuadMesh) -> Self {
        let mut ends = [mesh.shape_range(Layer::Translucent).end as u32; 7];
        for face in Face::ALL {
            ends[face.index()] = mesh.range(Layer::Opaque, face).end as u32;
        }
        Self {
            key,
            ends,
            first_quad: 0,
            page: Page(0),
            bounds: mesh.bounds().unwrap_or_default(),
            faces: mesh.area().try_into().unwrap_or(u32::MAX),
            has_details: false,
            light_records: mesh.light().len().div_ceil(2) as u16,
            seams: mesh.seams(),
        }
    }

    #[inline]
    pub(crate) fn place(&mut self, placement: Placement) {
        (self.page, self.first_quad) = (placement.page, placement.first_quad);
    }

    #[inline]
    pub(super) fn quads(&self) -> u64 {
        self.ends[6].into()
    }

    #[inline]
    pub(super) fn records(&self) -> u64 {
        self.quads() + u64::from(self.light_records)
    }

    /// As `Chunk::light` in shaders/corners.wgsl explains.
    #[inline]
    pub(super) fn light_and_seams(&self) -> u32 {
        let start = self.first_quad + self.ends[6];
        (start << 8 | u32::from(self.seams.bits())) * u32::from(self.light_records > 0)
    }

    #[inline]
    pub(super) fn translucent(&self) -> Range<u32> {
        self.ends[5]..self.ends[6]
    }

    /// For each axis, the opaque quads, less a facing whose every quad faces away. `eye` is in
    /// blocks from the chunk's origin.
    #[inline]
    pub(super) fn opaque_facing(&self, eye: I64Vec3) -> [Range<u32>; 3] {
        use std::hint::select_unpredictable as select;
        let voxel = eye >> self.key.level();
        let [low, high] = self.bounds;
        std::array::from_fn(|axis| {
            let start = if axis == 0 {
                0
            } else {
                self.ends[2 * axis - 1]
            };
            let (middle, end) = (self.ends[2 * axis], self.ends[2 * axis + 1]);
            select(voxel[axis] < high[axis].into(), start, middle)
                ..select(voxel[axis] >= low[axis].into(), end, middle)
        })
    }

    /// The chunk's lowest block.
    #[inline]
    pub(super) fn origin(&self) -> I64Vec3 {
        IVec3::from(self.key.coords()).as_i64vec3() * ((CHUNK_SIZE as i64) << self.key.level())
    }

    /// The lowest and highest corners of the box around the quads, in blocks.
    #[inline]
    pub(super) fn bounds(&self) -> [I64Vec3; 2] {
        let corner = |voxel| self.origin() + (U8Vec3::from(voxel).as_i64vec3() << self.key.level());
        [corner(self.bounds[0]), corner(self.bounds[1])]
    }
}
