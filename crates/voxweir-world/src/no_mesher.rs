//! The mesher of a world that draws nothing.

use voxweir_mesh::{MeshData, Mesher, Neighbourhood};
use voxweir_voxel::BlockRegistry;

/// For a world that draws nothing, such as a server's or a tool's. Its updates return no groups.
///
/// Give it viewers [without meshes](crate::Viewer::without_meshes), which load only what they see.
#[derive(Clone, Copy, Debug, Default)]
pub struct NoMesher;

/// What [`NoMesher`] makes. It is always empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoMesh;

impl Mesher for NoMesher {
    type Output = NoMesh;
    type Scratch = ();

    fn mesh(&self, _: &Neighbourhood<'_>, _: &BlockRegistry, (): &mut (), _: &mut NoMesh) {}
}

impl MeshData for NoMesh {
    fn is_empty(&self) -> bool {
        true
    }

    fn byte_len(&self) -> usize {
        0
    }
}
