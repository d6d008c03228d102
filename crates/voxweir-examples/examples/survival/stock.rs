//! What the player carries, or a chest holds.

use voxweir_runtime::voxel::BlockPos;
use voxweir_runtime::world::Edit;

use crate::land::World;

/// The blocks that can be carried.
pub(crate) const ITEMS: [&str; 7] = [
    "dirt",
    "stone",
    "log",
    "bricks",
    "torch",
    "chest",
    "water[level=5]",
];

/// How many there are of each item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stock(pub(crate) [u32; ITEMS.len()]);

impl Stock {
    pub(crate) fn carried(world: &World) -> Self {
        let at_first = Self([0, 0, 0, 32, 8, 1, 2]);
        world.world_data("carried").map_or(at_first, Self::decode)
    }

    /// `None` while the chest's chunk is not loaded.
    pub(crate) fn in_chest(world: &World, chest: BlockPos) -> Option<Self> {
        world.block_data(chest).map(Self::decode)
    }

    pub(crate) fn to_carried(self) -> Edit {
        Edit::world_data("carried", self.encode())
    }

    pub(crate) fn to_chest(self, chest: BlockPos) -> Edit {
        Edit::block_data(chest, self.encode())
    }

    /// With one fewer of an item, unless there is none.
    pub(crate) fn less(mut self, item: usize) -> Option<Self> {
        self.0[item] = self.0[item].checked_sub(1)?;
        Some(self)
    }

    pub(crate) fn more(mut self, item: usize, count: u32) -> Self {
        self.0[item] = self.0[item].saturating_add(count);
        self
    }

    /// A line for each item, by name, so that a later version can add items.
    fn encode(self) -> String {
        let lines = ITEMS.iter().zip(self.0);
        lines
            .map(|(name, count)| format!("{name} {count}\n"))
            .collect()
    }

    fn decode(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        Self(ITEMS.map(|name| {
            let count = |line: &str| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok();
            text.lines().find_map(count).unwrap_or(0)
        }))
    }
}
