//! What the player carries, or a chest holds.

use voxweir_runtime::{voxel::BlockPos, world::Edit};

use crate::land::World;

/// The blocks that can be carried.
pub(crate) const ITEMS: [&str; 7] = ["dirt", "stone", "log", "bricks", "torch", "chest", WATER];
const WATER: &str = "water[level=5]";

/// How many there are of each item.
pub(crate) type Stock = [u32; ITEMS.len()];

#[derive(Clone, Copy)]
pub(crate) enum Holder {
    Player,
    Chest(BlockPos),
}

impl Holder {
    /// `None` while a chest's chunk is not loaded.
    pub(crate) fn stock(self, world: &World) -> Option<Stock> {
        const AT_FIRST: &[u8] = b"bricks 32\ntorch 8\nchest 1\nwater[level=5] 2";
        let text = String::from_utf8_lossy(match self {
            Self::Player => world.world_data("carried").unwrap_or(AT_FIRST),
            Self::Chest(position) => world.block_data(position)?,
        });
        Some(ITEMS.map(|name| {
            let count = |line: &str| line.strip_prefix(name)?.trim().parse().ok();
            text.lines().find_map(count).unwrap_or(0)
        }))
    }

    /// Writes a line for each item, by name, so that a later version can add items.
    pub(crate) fn set(self, stock: Stock) -> Edit {
        let line = |(name, count)| format!("{name} {count}\n");
        let text = String::from_iter(ITEMS.iter().zip(stock).map(line));
        match self {
            Self::Player => Edit::world_data("carried", text),
            Self::Chest(position) => Edit::block_data(position, text),
        }
    }

    /// `None` if that would leave fewer than none.
    pub(crate) fn add(self, world: &World, item: usize, count: i32) -> Option<Edit> {
        let mut stock = self.stock(world)?;
        stock[item] = stock[item].checked_add_signed(count)?;
        Some(self.set(stock))
    }
}
