//! Ten thousand chunks, and a scattered order in which to visit them.

use std::hash::{Hash, Hasher};

use voxweir_chunks::ChunkStore;

/// How many chunks there are.
pub const COUNT: usize = 10_000;

/// Three coordinates and a level of detail, packed so that hashing them is one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key([u64; 2]);

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u128(u128::from(self.0[0]) | u128::from(self.0[1]) << 64);
    }
}

/// A small header with its bulk behind a pointer, as a chunk is. The bulk is kept small, so that a
/// benchmark times the container and not the memory.
#[derive(Clone, Debug)]
pub struct Tile(Box<[u8]>);

impl Tile {
    fn new(seed: usize) -> Self {
        Self((0..16).map(|index| (seed + index) as u8).collect())
    }

    /// The value at `index`, which wraps round.
    #[inline]
    pub fn get(&self, index: usize) -> u64 {
        self.0[index % 16].into()
    }

    /// Changes the value at `index`, which wraps round.
    #[inline]
    pub fn toggle(&mut self, index: usize) {
        self.0[index % 16] ^= 1;
    }
}

fn key(index: usize) -> Key {
    let index = index as i32;
    let [x, y, z] =
        [index % 25 - 12, index / 625 - 8, index / 25 % 25 - 12].map(|it| u64::from(it as u32));
    Key([x | y << 32, z])
}

/// Every chunk, in a box of 25 by 16 by 25.
pub fn all() -> impl Iterator<Item = (Key, Tile)> {
    (0..COUNT).map(|index| (key(index), Tile::new(index)))
}

/// Every key once, with no two neighbours in a row.
pub fn scattered_keys() -> Vec<Key> {
    (0..COUNT).map(|index| key(index * 6_131 % COUNT)).collect()
}

/// A store that wholly owns every chunk.
pub fn store() -> ChunkStore<Key, Tile> {
    let mut store = ChunkStore::new();
    for (key, tile) in all() {
        store.insert(key, tile);
    }
    store
}
