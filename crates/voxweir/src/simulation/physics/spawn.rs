//! Where bodies start.

use std::array::from_fn;

use voxweir_voxel::BlockPos;

use super::body::{BLOCK, Body, BodyId, Shape};
use super::{STEPS_A_SECOND, blocks_a_second};

/// A larger cloud is wider and no higher, so that its pile is no denser.
const LAYERS: u32 = 16;
/// The blocks from one body of a cloud to the next.
const SPACING: i32 = 2;
const DEBRIS_STEPS: i32 = 6 * STEPS_A_SECOND;
const COLOURS: [[u8; 3]; 6] = [
    [226, 88, 62],
    [240, 164, 58],
    [246, 214, 104],
    [66, 150, 204],
    [238, 234, 222],
    [150, 98, 180],
];

/// The numbers of SplitMix64, seeded by a body's id.
struct Dice(u64);

impl Dice {
    /// From `low` up to but not including `high`.
    fn between(&mut self, low: i32, high: i32) -> i32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + ((mixed >> 32) % u64::from(high.abs_diff(low))) as i32
    }

    fn either_way(&mut self, most: i32) -> i32 {
        self.between(-most, most)
    }
}

fn columns_a_side(count: u32) -> u32 {
    count.div_ceil(LAYERS).saturating_sub(1).isqrt() + 1
}

/// How many blocks wide a cloud is.
pub(crate) fn cloud_width(count: u32) -> i32 {
    columns_a_side(count) as i32 * SPACING
}

/// Bodies numbered from zero, none touching another, whose lowest layer is centred on a block.
pub(crate) fn cloud(count: u32, base: BlockPos) -> Vec<Body> {
    let side = columns_a_side(count);
    let half = cloud_width(count) / 2;
    let body = |id: u32| {
        let mut dice = Dice(id.into());
        let shape = Shape {
            size: dice.between(BLOCK * 3 / 4, BLOCK * 3 / 2),
            colour: COLOURS[dice.between(0, COLOURS.len() as i32) as usize],
        };
        let [x, y, z] =
            [id % side, id / (side * side), id / side % side].map(|c| c as i32 * SPACING);
        let cell = [x - half, y, z - half];
        let min = from_fn(|axis| {
            let block = i64::from(base.to_array()[axis]) + i64::from(cell[axis]);
            block * i64::from(BLOCK) + i64::from(dice.between(0, SPACING * BLOCK - shape.size))
        });
        let velocity = from_fn(|_| dice.either_way(blocks_a_second(1)));
        Body::new(id, shape, min, velocity)
    };
    (0..count).map(body).collect()
}

/// One piece of a ball of blocks that was dug out. It is too small to remove a block itself.
pub(crate) fn debris(id: BodyId, centre: BlockPos, radius: u8, colour: [u8; 3]) -> Body {
    let mut dice = Dice(id.into());
    let size = dice.between(BLOCK / 5, BLOCK * 2 / 5);
    let reach = i32::from(radius) * BLOCK / 2;
    let min = centre.to_array().map(|block| {
        let offset = dice.between(-reach, reach + BLOCK - size);
        i64::from(block) * i64::from(BLOCK) + i64::from(offset)
    });
    let mut velocity = from_fn(|_| dice.either_way(blocks_a_second(3)));
    velocity[1] += blocks_a_second(6);
    let mut body = Body::new(id, Shape { size, colour }, min, velocity);
    body.motion.steps_left = Some(dice.between(DEBRIS_STEPS / 2, DEBRIS_STEPS) as u16);
    body
}
