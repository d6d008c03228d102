//! Reading blocks, one at a time or a box at once, with every edit that has been accepted.

use std::borrow::Cow;

use voxweir_mesh::Mesher;
use voxweir_voxel::{
    BaseWorld, BlockBox, BlockId, BlockPos, Chunk, ChunkKey, Volume, VolumeError, read_blocks,
};

use super::World;
use crate::edits::{Change, Preview};

impl<G: BaseWorld, M: Mesher> World<G, M> {
    /// The block at a position, with every edit that has been accepted, even one that is still being applied.
    ///
    /// It is unknown, and `None`, while its chunk is not loaded at full detail. Viewers with meshes do not
    /// load [buried](voxweir_voxel::Generator::is_buried) rock that is far from them and from any edit. It is
    /// also unknown while an undo or a redo of the blocks around it is read back from its
    /// [temporary file](crate::WorldOptions::max_undo_bytes).
    pub fn block(&self, position: BlockPos) -> Option<BlockId> {
        let key = ChunkKey::containing(position, 0);
        if self.pending.holds(key) {
            return self.preview(key)?.block(position);
        }
        Some(self.resident.known(key)?.get(position.in_chunk()))
    }

    /// Copies a box: every block, air included, with its game data. [`Edit::paste`](crate::Edit::paste) writes it.
    ///
    /// ```
    /// use voxweir_world::voxel::{Block, BlockBox, BlockPos, BlockRegistry, EmptyGenerator, Turn};
    /// use voxweir_world::{Edit, NoMesher, World, WorldOptions};
    ///
    /// let mut world = World::new(EmptyGenerator, NoMesher, BlockRegistry::new(), WorldOptions::default())?;
    /// let brick = world.register_block(Block::opaque("brick", [150, 60, 50]))?;
    /// world.set_block(BlockPos::new(9, 0, 0), brick)?;
    ///
    /// let row = world.copy(BlockBox::new(BlockPos::new(0, 0, 0), BlockPos::new(9, 0, 0)))?;
    /// let turned = row.turned(Turn::clockwise(1), world.blocks())?;
    /// world.edit(Edit::paste(turned, BlockPos::new(0, 5, 0)))?;
    /// assert_eq!(world.block(BlockPos::new(0, 5, 9)), Some(brick));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the box has more than [`Volume::MAX_BLOCKS`], or reaches a chunk that is [unknown](Self::block).
    /// [`load_area`](Self::load_area) loads a box.
    pub fn copy(&self, blocks: BlockBox) -> Result<Volume, VolumeError> {
        Volume::read(blocks, |key| self.chunk_with_edits(key))
    }

    /// As [`copy`](Self::copy), for the blocks alone and into an array of the caller's. In that, x runs
    /// fastest, then z, then y.
    ///
    /// # Errors
    /// As [`copy`](Self::copy), or if the array's length does not fit the box. The array is then as it was.
    pub fn read_blocks(&self, blocks: BlockBox, target: &mut [BlockId]) -> Result<(), VolumeError> {
        read_blocks(blocks, target, |key| self.chunk_with_edits(key))
    }

    fn chunk_with_edits(&self, key: ChunkKey) -> Option<Cow<'_, Chunk>> {
        match self.pending.holds(key) {
            true => self.preview(key)?.into_chunk().map(Cow::Owned),
            false => self.resident.known(key).map(Cow::Borrowed),
        }
    }

    pub(super) fn preview(
        &self,
        key: ChunkKey,
    ) -> Option<Preview<'_, impl Iterator<Item = &Change>>> {
        Some(Preview {
            key,
            chunk: self.resident.known(key)?,
            waiting: self.pending.changes_to(key),
            blocks: &self.blocks,
        })
    }
}
