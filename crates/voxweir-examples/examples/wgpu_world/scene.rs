//! What is drawn: a vertex buffer for each chunk, kept up to date from the world's swap groups.

use std::collections::BTreeMap;

use voxweir_runtime::MeshSink;
use voxweir_world::mesh::{MeshChange, SwapGroup};
use voxweir_world::voxel::ChunkKey;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use crate::mesher::Triangles;

const UPLOAD_BYTES_A_FRAME: usize = 8 << 20;

pub(crate) struct Scene {
    device: wgpu::Device,
    pub(crate) chunks: BTreeMap<ChunkKey, wgpu::Buffer>,
    /// The meshes that wgpu has copied in this frame.
    spent: Vec<Triangles>,
}

impl Scene {
    pub(crate) fn new(device: wgpu::Device) -> Self {
        Self {
            device,
            chunks: BTreeMap::new(),
            spent: Vec::new(),
        }
    }
}

impl MeshSink for Scene {
    type Mesh = Triangles;

    fn upload_room(&self) -> usize {
        UPLOAD_BYTES_A_FRAME
    }

    /// wgpu finishes its uploads ahead of the next submit, so the whole group shows in the next
    /// frame. A renderer that spreads uploads over frames must hold a group back until all of it
    /// has arrived, or holes and overlaps will flicker.
    fn enqueue(&mut self, group: SwapGroup<Triangles>) {
        for change in group {
            match change {
                MeshChange::Set { key, mesh } => {
                    let buffer = self.device.create_buffer_init(&BufferInitDescriptor {
                        label: None,
                        contents: bytemuck::cast_slice(&mesh.vertices),
                        usage: wgpu::BufferUsages::VERTEX,
                    });
                    self.chunks.insert(key, buffer);
                    self.spent.push(mesh);
                }
                MeshChange::Remove { key } => _ = self.chunks.remove(&key),
            }
        }
        crate::checks::assert_no_overlap(self);
    }

    fn drain_spent_meshes(&mut self) -> impl Iterator<Item = Triangles> {
        self.spent.drain(..)
    }
}
