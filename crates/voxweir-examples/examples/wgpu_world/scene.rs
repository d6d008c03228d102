//! What is drawn: a vertex buffer for each chunk, kept up to date from the world's swap groups.

use std::collections::BTreeMap;

use voxweir_world::mesh::{MeshChange, SwapGroup};
use voxweir_world::voxel::ChunkKey;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::mesher::Triangles;

#[derive(Default)]
pub(crate) struct Scene {
    pub(crate) chunks: BTreeMap<ChunkKey, wgpu::Buffer>,
}

impl Scene {
    /// Applies a group whole, and passes on each mesh once wgpu has copied it.
    ///
    /// wgpu finishes its uploads ahead of the next submit, so the whole group shows in the next
    /// frame. A renderer that spreads uploads over frames must hold a group back until all of it
    /// has arrived, or holes and overlaps will flicker.
    pub(crate) fn swap(
        &mut self,
        device: &wgpu::Device,
        group: SwapGroup<Triangles>,
        mut spent: impl FnMut(Triangles),
    ) {
        for change in group {
            match change {
                MeshChange::Set { key, mesh } => {
                    let buffer = device.create_buffer_init(&BufferInitDescriptor {
                        label: None,
                        contents: bytemuck::cast_slice(&mesh.vertices),
                        usage: wgpu::BufferUsages::VERTEX,
                    });
                    self.chunks.insert(key, buffer);
                    spent(mesh);
                }
                MeshChange::Remove { key } => _ = self.chunks.remove(&key),
            }
        }
    }
}
