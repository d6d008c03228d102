//! What the render world keeps of a mesh once it is on the GPU.

use std::ops::Range;

use bevy::math::U8Vec3;
use offset_allocator::Allocation;
use voxweir_runtime::mesh::{self, QuadMesh, ShapeTable, TranslucentSorter};
use voxweir_runtime::voxel::{ChunkKey, Face};

/// The store counts in records of this size, which is a quad's.
pub(super) const RECORD_BYTES: u64 = 8;

/// It comes before each mesh's quads. bindings.wgsl gives its fields.
pub(super) type Header = [u32; 6];
const HEADER_RECORDS: u32 = (size_of::<Header>() as u64 / RECORD_BYTES) as u32;

pub(super) fn header_of(key: ChunkKey, mesh: &QuadMesh) -> Header {
    let [x, y, z] = key.origin().to_array().map(i32::cast_unsigned);
    let light = match mesh.light() {
        [] => 0,
        _ => (size_of::<Header>() + mesh.as_bytes().len()) as u32 / 4,
    };
    [
        x,
        y,
        z,
        key.level().into(),
        mesh.seams().bits().into(),
        light,
    ]
}

pub(super) fn records_of(mesh: &QuadMesh) -> u32 {
    HEADER_RECORDS + (mesh.as_bytes_with_light().len() as u64 / RECORD_BYTES) as u32
}

/// Its ranges are of records, counted from its header.
pub(super) struct Resident {
    pub(super) key: ChunkKey,
    pub(super) place: Allocation,
    pub(super) records: u32,
    /// The box around the quads, in the chunk's voxels.
    pub(super) bounds: [U8Vec3; 2],
    /// For each facing, where its plain quads start and where its cut-outs do. Then where the translucent quads,
    /// the opaque shape quads and the translucent shape quads start, and where those end.
    starts: [u32; 16],
    /// It is there if the translucent faces of a full-detail chunk can overlap.
    pub(super) sorter: Option<Box<TranslucentSorter>>,
}

impl Resident {
    pub(super) fn new(
        key: ChunkKey,
        mesh: &QuadMesh,
        place: Allocation,
        shapes: &ShapeTable,
    ) -> Self {
        let facings = Face::ALL.map(|face| {
            [
                mesh.range(mesh::Layer::Opaque, face).start,
                mesh.cut_out_range(face).start,
            ]
        });
        let last = mesh.shape_range(mesh::Layer::Translucent);
        let rest = [
            mesh.layer_range(mesh::Layer::Translucent).start,
            mesh.quads().len(),
            last.start,
            last.end,
        ];
        let mut starts = [HEADER_RECORDS; 16];
        for (start, &index) in starts
            .iter_mut()
            .zip(facings.as_flattened().iter().chain(&rest))
        {
            *start += index as u32;
        }
        let sorter = (key.level() == 0).then(|| TranslucentSorter::new(mesh, shapes));
        Self {
            key,
            place,
            records: records_of(mesh),
            bounds: mesh.bounds().unwrap_or_default().map(U8Vec3::from),
            starts,
            sorter: sorter.flatten().map(Box::new),
        }
    }

    fn run(&self, index: usize) -> Range<u32> {
        self.starts[index]..self.starts[index + 1]
    }

    pub(super) fn plain(&self, face: Face) -> Range<u32> {
        self.run(2 * face.index())
    }

    pub(super) fn cut_outs(&self, face: Face) -> Range<u32> {
        self.run(2 * face.index() + 1)
    }

    pub(super) fn opaque_shapes(&self) -> Range<u32> {
        self.run(13)
    }

    pub(super) fn translucent(&self) -> [Range<u32>; 2] {
        [self.run(12), self.run(14)]
    }
}
