//! The order in which chunks are drawn.

use voxweir_voxel::{CHUNK_SIZE, ChunkKey};

use crate::Camera;

/// Positions are counted in full-detail chunks from here, so that each is a positive 32-bit number.
const BIAS: i64 = 1 << 31;

/// The bits of a [`Rank`] that hold the slot. A tree holds no more boxes than these can count.
const SLOT_BITS: u32 = 28;
/// The bits of a [`Rank`] that come from x. Those of y and z are one and two higher.
const X_BITS: u128 = 0x2492_4924_9249_2492_4924_9249 << 32;

/// Where a chunk is in its octree: its coordinates with their bits interleaved, then its level,
/// then the slot that holds it.
#[derive(Clone, Copy)]
pub(super) struct Address(u128);

impl Address {
    pub(super) fn new(key: ChunkKey, slot: u32) -> Self {
        let corner = key.coords().map(|c| i64::from(c) << key.level());
        Self(interleave(corner) | u128::from(u32::from(key.level()) << SLOT_BITS | slot))
    }
}

/// A chunk's turn to be drawn. It keeps the level and the slot, so that sorting moves nothing else.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u128);

impl Rank {
    pub(super) fn slot(self) -> usize {
        self.0 as usize % (1 << SLOT_BITS)
    }

    pub(super) fn is_full_detail(self) -> bool {
        self.0 as u32 >> SLOT_BITS == 0
    }
}

/// Ranks chunks as a walk of their octree would meet them, taking the eye's side of each node
/// first. So no chunk hides one of a lower rank, whatever their levels, which distance alone does
/// not ensure. No two keys tie, so a picture never depends on the order of arrival.
pub(super) struct VisibilityOrder {
    eye: u128,
}

impl VisibilityOrder {
    pub(super) fn new(camera: &Camera) -> Self {
        Self {
            eye: interleave(camera.block().map(|c| c >> CHUNK_SIZE.ilog2())),
        }
    }

    /// Along each axis, a bit says whether the chunk is in the far half of one node.
    #[inline]
    pub(super) fn rank(&self, Address(address): Address) -> Rank {
        let mut rank = u128::from(address as u32);
        for bits in [X_BITS, X_BITS << 1, X_BITS << 2] {
            if let Some(parting) = ((address ^ self.eye) & bits).checked_ilog2() {
                let parting = 1 << parting;
                let outwards = if address & parting != 0 {
                    address
                } else {
                    !address
                };
                rank |= parting | outwards & bits & (parting - 1);
            }
        }
        Rank(rank)
    }
}

fn interleave(chunk: [i64; 3]) -> u128 {
    let [x, y, z] = chunk.map(|c| spread((c + BIAS).clamp(0, u32::MAX.into()) as u32));
    (x | y << 1 | z << 2) << 32
}

/// Moves bit `i` to bit `3 * i`.
fn spread(bits: u32) -> u128 {
    let spread_half = |half: u32| {
        let steps = [
            (16, 0xff00_00ff),
            (8, 0xf00f_00f0_0f00_f00f),
            (4, 0x30c3_0c30_c30c_30c3),
            (2, 0x9249_2492_4924_9249_u64),
        ];
        steps
            .into_iter()
            .fold(u64::from(half), |bits, (shift, mask)| {
                (bits | bits << shift) & mask
            })
    };
    u128::from(spread_half(bits & 0xffff)) | u128::from(spread_half(bits >> 16)) << 48
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use voxweir_voxel::{BlockId, BlockPos, Ray};

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn spreading_moves_every_bit() {
        for bit in 0..32 {
            assert_eq!(spread(1 << bit), 1 << (3 * bit));
        }
        assert_eq!(spread(u32::MAX) << 32, X_BITS);
    }

    /// The leaf that holds a block, in an octree whose nodes are split at random.
    fn leaf(block: BlockPos, seed: i32) -> ChunkKey {
        let is_leaf = |key: &ChunkKey| {
            let [x, y, z] = key.coords();
            key.level() == 0 || (x ^ (y * 3) ^ (z * 7) ^ seed ^ i32::from(key.level())) % 3 == 0
        };
        (0..4)
            .rev()
            .map(|level| ChunkKey::containing(block, level))
            .find(is_leaf)
            .unwrap()
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn a_ray_meets_chunks_of_any_level_in_rising_rank(
            eye in prop::array::uniform3(-300.0..300.0),
            yaw in 0.0..360.0,
            pitch in -90.0..90.0,
            seed in 0..1000,
        ) {
            let camera = Camera::new(eye, yaw, pitch);
            let order = VisibilityOrder::new(&camera);
            let mut met = Vec::new();
            let visit = |block| {
                met.push(leaf(block, seed));
                Some(BlockId::AIR)
            };
            Ray::new(eye, camera.forward()).unwrap().cast(800.0, visit, |_| false);
            met.dedup();
            prop_assert!(met.len() > 1);
            prop_assert!(met.is_sorted_by(|&near, &far| order.rank(Address::new(near, 1)) < order.rank(Address::new(far, 0))));
        }
    }
}
