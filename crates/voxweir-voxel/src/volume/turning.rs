//! Turns and mirrors a volume.

use std::collections::BTreeMap;

use super::{ACROSS_A_CHUNK, Volume};
use crate::{BlockBox, BlockId, BlockPos, BlockRegistry, MissingState, Turn};

impl Volume {
    /// The volume, turned or mirrored, with each block in the [state that it becomes](BlockRegistry::turned)
    /// and with its data. Its lowest corner is again (0, 0, 0).
    ///
    /// # Errors
    /// If the registry lacks one of those states.
    pub fn turned(&self, turn: Turn, blocks: &BlockRegistry) -> Result<Self, MissingState> {
        self.turned_with(turn, |block| blocks.turned(block, turn))
    }

    /// As [`turned`](Self::turned), with a function that gives the state which a block becomes, and may
    /// register it. It is called once for each kind of block in the volume.
    ///
    /// # Errors
    /// The function's first.
    pub fn turned_with<E>(
        &self,
        turn: Turn,
        mut state_of: impl FnMut(BlockId) -> Result<BlockId, E>,
    ) -> Result<Self, E> {
        let mut is_used = vec![false; usize::from(self.highest_block().get()) + 1];
        for block in &self.blocks {
            is_used[usize::from(block.get())] = true;
        }
        let numbered = (0..=u16::MAX).map(BlockId::new).zip(is_used);
        let states = numbered.map(|(it, is_used)| if is_used { state_of(it) } else { Ok(it) });
        let states = states.collect::<Result<Vec<_>, E>>()?;

        let far = turn.vector(self.bounds().max().to_array());
        let moved = |position: BlockPos| {
            BlockPos::from(turn.vector(position.to_array())).offset(far.map(|c| (-c).max(0)))
        };
        let mut turned = Self {
            size: far.map(|c| c.unsigned_abs() + 1),
            blocks: vec![BlockId::AIR; self.blocks.len()],
            block_data: BTreeMap::new(),
            chunk_data: BTreeMap::new(),
        };

        // How far a step along the old x goes in the new array.
        let [x, y, z] = turn.vector([1, 0, 0]).map(|c| c as isize);
        let step = x + turned.size[0] as isize * (z + turned.size[2] as isize * y);
        let width = self.size[0] as usize;
        for (number, row) in self.blocks.chunks(width).enumerate() {
            let mut index = turned.index_of(moved(self.position_of(number * width)));
            for block in row {
                turned.blocks[index] = states[usize::from(block.get())];
                index = index.wrapping_add_signed(step);
            }
        }
        for (&index, data) in &self.block_data {
            let index = turned.index_of(moved(self.position_of(index)));
            turned.block_data.insert(index, data.clone());
        }
        for (&corner, data) in &self.chunk_data {
            let chunk = BlockBox::new(moved(corner), moved(corner.offset(ACROSS_A_CHUNK)));
            turned.chunk_data.insert(chunk.min(), data.clone());
        }
        Ok(turned)
    }
}
