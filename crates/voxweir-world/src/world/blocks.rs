//! The world's kinds of block, and meshing again what has changed without an edit.

use voxweir_mesh::Mesher;
use voxweir_voxel::{BaseWorld, Block, BlockBox, BlockId, BlockRegistry, RegistryError};

use super::World;
use crate::protocol::Order;

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// The kinds of block: those that were registered, those that only the storage knows, and those that
    /// the base world has named. It has every block of the chunks and meshes that updates have given.
    pub fn blocks(&self) -> &BlockRegistry {
        &self.blocks
    }

    /// Adds a kind of block, or finds it if it is there already. One that only the storage or the base
    /// world knew keeps its number and takes this look, and the chunks that hold it are meshed again.
    ///
    /// # Errors
    /// If the registry is full, or a different block has been registered under the name.
    pub fn register_block(&mut self, block: Block) -> Result<BlockId, RegistryError> {
        let is_settled =
            |&id: &BlockId| self.blocks.is_registered(id) && self.blocks.get(id) == Some(&block);
        if let Some(id) = self.blocks.find(block.name()).filter(is_settled) {
            return Ok(id);
        }
        let restyles = self.blocks.restyles();
        let id = self.shared_blocks.register(block, &mut self.blocks);
        if self.blocks.restyles() != restyles {
            self.link.order(Order::Restyled);
            self.note_change_of_view();
        }
        id
    }

    /// Meshes again every chunk in view that holds a block of the box, at whatever level. It is for a
    /// mesher that also reads something of the game's, such as a season or a claim on land.
    ///
    /// Up to 256 chunks go as an edit's do: the full-detail ones in one urgent group, and the coarse ones
    /// in another. More than that go one by one, nearest first, within the budget.
    pub fn remesh(&mut self, blocks: BlockBox) {
        let blocks = blocks.intersection(BlockBox::LIMIT);
        self.link.orders.list.extend(blocks.map(Order::Remesh));
        self.note_change_of_view();
    }

    /// Takes the streamer's copy of the registry, unless this thread has registered a block since.
    pub(super) fn renew_blocks(&mut self) {
        let age = |blocks: &BlockRegistry| (blocks.as_slice().len(), blocks.restyles());
        let reported = self.link.reports.blocks.take();
        if let Some(newer) = reported.filter(|it| age(it) > age(&self.blocks)) {
            self.blocks = newer;
        }
    }
}
