//! The order in which chunks are opened.
//!
//! A view's chunks go in the order of asking, and each is finished before the next is opened. Chunks above one another
//! go together at every level, so that a base world reads each column once.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use voxweir_voxel::ChunkKey;

/// The place in the order of a view's chunk, which its inputs share.
pub(super) type Rank = u64;

/// The second number runs along a Z-order curve over the ground.
type Turn = (Rank, u64, Reverse<u8>, ChunkKey);

#[derive(Default)]
pub(super) struct Agenda(BTreeSet<Turn>);

impl Agenda {
    pub(super) fn insert(&mut self, rank: Rank, key: ChunkKey) {
        self.0.insert(turn(rank, key));
    }

    pub(super) fn remove(&mut self, rank: Rank, key: ChunkKey) {
        self.0.remove(&turn(rank, key));
    }

    pub(super) fn pop_if(&mut self, may_open: impl FnOnce(ChunkKey) -> bool) -> Option<ChunkKey> {
        let key = Some(self.0.first()?.3).filter(|&key| may_open(key))?;
        self.0.pop_first();
        Some(key)
    }
}

fn turn(rank: Rank, key: ChunkKey) -> Turn {
    let spread = |coordinate: i32| {
        let mut bits = u64::from((coordinate << key.level()) as u32);
        for shift in [16, 8, 4, 2, 1] {
            bits = (bits | bits << shift) & (u64::MAX / ((1 << shift) + 1));
        }
        bits
    };
    let [x, _, z] = key.coords();
    (rank, spread(x) | spread(z) << 1, Reverse(key.level()), key)
}
