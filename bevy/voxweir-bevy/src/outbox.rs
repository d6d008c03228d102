//! What passes between a world and the renderer in each frame.

use voxweir_runtime::mesh::{QuadMesh, SwapGroup};
use voxweir_runtime::{MeshMemory, MeshSink};

/// A world hands over about this much in a frame, so that no frame's upload is long.
const BYTES_A_FRAME: usize = 4 << 20;

#[derive(Default)]
pub(crate) struct Outbox {
    /// The world adds to these, and extraction takes them.
    pub(crate) groups: Vec<SwapGroup<QuadMesh>>,
    /// Extraction writes the rest.
    pub(crate) spent: Vec<QuadMesh>,
    pub(crate) memory: MeshMemory,
    pub(crate) has_been_extracted: bool,
}

impl MeshSink for Outbox {
    type Mesh = QuadMesh;

    fn upload_room(&self) -> usize {
        BYTES_A_FRAME.saturating_sub(self.groups.iter().map(SwapGroup::byte_len).sum())
    }

    fn enqueue(&mut self, group: SwapGroup<QuadMesh>) {
        self.groups.push(group);
    }

    fn drain_spent_meshes(&mut self) -> impl Iterator<Item = QuadMesh> {
        self.spent.drain(..)
    }

    fn memory(&self) -> MeshMemory {
        self.memory
    }
}
