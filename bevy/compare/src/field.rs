//! The height field: grass on stone, in rolling hills.

use bevy::prelude::*;

/// No height is further from zero.
pub(crate) const RELIEF: i32 = 48;

/// The y of the lowest air.
pub(crate) fn height(x: i32, z: i32) -> i32 {
    let (x, z) = (x as f32, z as f32);
    let hills = 30.0 * (x * 0.011).sin() * (z * 0.013 + 1.0).cos();
    let knolls = 12.0 * (x * 0.031 + z * 0.017).sin() + 4.0 * (x * 0.083 - z * 0.101).sin();
    (hills + knolls).floor() as i32
}

/// The grass in the middle of a column of chunks.
pub(crate) fn sample(column: IVec2) -> IVec3 {
    let IVec2 { x, y: z } = column * 32 + 16;
    ivec3(x, height(x, z) - 1, z)
}
