//! What the CPU keeps of a mesh that is more than plain cubes and one sheet of water.

use std::ops::Range;

use voxweir_mesh::{Layer, QuadMesh, ShapeTable, TranslucentSorter};
use voxweir_voxel::{ChunkKey, Face};

/// The ranges are in records from the mesh's first.
#[derive(Debug)]
pub(crate) struct Details {
    /// By facing.
    pub(super) plain: [Range<u32>; 6],
    /// The cut-outs of each facing, and then the opaque shape quads.
    pub(super) cut_out: [Range<u32>; 7],
    /// The quads, and then the shape quads.
    pub(super) translucent: [Range<u32>; 2],
    pub(super) sorter: Option<TranslucentSorter>,
}

impl Details {
    /// For most meshes it is `None`, and then no quad has been read.
    #[inline]
    pub(crate) fn of(key: ChunkKey, mesh: &QuadMesh, shapes: &ShapeTable) -> Option<Box<Self>> {
        let has_shapes = !mesh.shape_quads().is_empty();
        // Between two faces of cubes that look the same way, a ray crosses one that looks another way.
        let faces_many_ways = || {
            let is_used = |&face: &Face| !mesh.range(Layer::Translucent, face).is_empty();
            Face::ALL.into_iter().filter(is_used).count() > 1
        };
        let may_overlap = key.level() == 0 && (has_shapes || faces_many_ways());
        (has_shapes || may_overlap || mesh.has_cut_outs())
            .then(|| Self::new(mesh, may_overlap.then_some(shapes)))
    }

    #[cold]
    fn new(mesh: &QuadMesh, shapes_to_sort_by: Option<&ShapeTable>) -> Box<Self> {
        let narrow = |range: Range<usize>| range.start as u32..range.end as u32;
        let plain = |face| mesh.range(Layer::Opaque, face).start..mesh.cut_out_range(face).start;
        let cut_out = |index: usize| match Face::ALL.get(index) {
            Some(&face) => mesh.cut_out_range(face),
            None => mesh.shape_range(Layer::Opaque),
        };
        let translucent = [
            mesh.layer_range(Layer::Translucent),
            mesh.shape_range(Layer::Translucent),
        ];
        Box::new(Self {
            plain: Face::ALL.map(plain).map(narrow),
            cut_out: std::array::from_fn(cut_out).map(narrow),
            translucent: translucent.map(narrow),
            sorter: shapes_to_sort_by.and_then(|shapes| TranslucentSorter::new(mesh, shapes)),
        })
    }
}
