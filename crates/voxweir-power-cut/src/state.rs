//! A small world as plain arrays: its blocks, and where each of a game's items is.

use anyhow::{Context, Result};
use voxweir_save::Save;
use voxweir_voxel::{BlockBox, BlockPos, ChunkKey, DataOwner};

/// Twelve chunks, so that one edit can be more than the world may keep unsaved.
const SIZE: [i32; 3] = [192, 6, 64];

const ITEMS: u8 = 8;
pub(crate) const HOLDERS: usize = 6;

/// An item is this many bytes of its number, so that a holder of several takes more than a page.
pub(crate) const ITEM_BYTES: usize = 1500;

#[derive(Clone, PartialEq)]
pub(crate) struct State {
    /// For each place, its block's shade of blue, or zero for air.
    pub(crate) blocks: Vec<u8>,
    /// The data of each [`holder`].
    pub(crate) items: [Vec<u8>; HOLDERS],
}

pub(crate) fn place(index: usize) -> BlockPos {
    let index = index as i32;
    BlockPos::new(
        index % SIZE[0],
        index / SIZE[0] % SIZE[1],
        index / SIZE[0] / SIZE[1],
    )
}

/// Two chests, a chunk and three inventories. The chests are above the blocks that edits reach, in the same chunks.
pub(crate) fn holder(number: usize) -> DataOwner {
    match number {
        0 | 1 => DataOwner::Block(BlockPos::new(150 * number as i32, SIZE[1], 9)),
        2 => DataOwner::Chunk(ChunkKey::new(0, [2, 0, 1])),
        _ => DataOwner::World(format!("inventory/{number}").into()),
    }
}

impl State {
    pub(crate) fn empty() -> Self {
        Self {
            blocks: vec![0; SIZE.iter().product::<i32>() as usize],
            items: Default::default(),
        }
    }

    pub(crate) fn of(save: &mut Save) -> Result<Self> {
        let mut state = Self::empty();
        let area = BlockBox::new(place(0), place(state.blocks.len() - 1));
        for key in ChunkKey::covering(area, 0) {
            for (voxel, block) in save.read_chunk(key)?.unwrap_or_default().non_air() {
                let BlockPos { x, y, z } = key.block_at(voxel);
                let shade = save.blocks().get(block).context("it has no name")?.colour()[2];
                state.blocks[(x + SIZE[0] * (y + SIZE[1] * z)) as usize] = shade;
            }
        }
        let world_data = save.world_data()?;
        let mut chunk = |key| save.read_chunk(key).map(Option::unwrap_or_default);
        for (number, items) in state.items.iter_mut().enumerate() {
            *items = match holder(number) {
                DataOwner::Block(at) => {
                    (chunk(ChunkKey::containing(at, 0))?.block_data(at.in_chunk())).to_vec()
                }
                DataOwner::Chunk(key) => chunk(key)?.chunk_data().to_vec(),
                DataOwner::World(key) => world_data.get(&*key).map_or(Vec::new(), |it| it.to_vec()),
            };
        }
        Ok(state)
    }

    /// It is also true before the items are made.
    pub(crate) fn has_each_item_once(&self) -> bool {
        let mut all = self.items.concat();
        all.sort_unstable();
        all.is_empty() || all == all_items()
    }
}

pub(crate) fn all_items() -> Vec<u8> {
    (0..ITEMS).flat_map(|item| [item; ITEM_BYTES]).collect()
}
