//! The order in which chunks are drawn.

use voxweir_voxel::{CHUNK_SIZE, ChunkKey};

use crate::Camera;

/// Positions are counted in full-detail chunks from here, so that each is a positive 32-bit number.
const BIAS: i64 = 1 << 31;

/// Ranks chunks as a walk of their octree would meet them, taking the eye's side of each node
/// first. So no chunk hides one of a lower rank, whatever their levels, which distance alone does
/// not ensure. No two keys share a rank, so a picture never depends on the order of arrival.
pub(super) struct VisibilityOrder {
    eye: [u32; 3],
}

impl VisibilityOrder {
    pub(super) fn new(camera: &Camera) -> Self {
        Self {
            eye: camera.block().map(|c| biased(c >> CHUNK_SIZE.ilog2())),
        }
    }

    pub(super) fn rank(&self, key: ChunkKey) -> u128 {
        let [x, y, z] = [0, 1, 2].map(|axis| {
            spread(rank_along_axis(
                biased(i64::from(key.coords()[axis]) << key.level()),
                self.eye[axis],
            ))
        });
        (x | y << 1 | z << 2) << 8 | u128::from(key.level())
    }
}

fn biased(coordinate: i64) -> u32 {
    (coordinate + BIAS).clamp(0, u32::MAX.into()) as u32
}

/// Each bit says whether the position is in the far half of one node of a binary tree.
fn rank_along_axis(position: u32, eye: u32) -> u32 {
    let Some(parting) = (position ^ eye).checked_ilog2() else {
        return 0;
    };
    let outwards = if position > eye { position } else { !position };
    1 << parting | outwards & ((1 << parting) - 1)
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
            prop_assert!(met.is_sorted_by(|&near, &far| order.rank(near) < order.rank(far)));
        }
    }
}
