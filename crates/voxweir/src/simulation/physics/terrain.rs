//! What the blocks do to a body.

use voxweir_voxel::{BlockId, BlockPos, Sweep, SweepCast};

use super::body::{BLOCK, Body, in_blocks};

/// A body cannot move just now, or ever again.
pub(super) enum Halt {
    Unknown,
    PastCoordinateLimit,
}

/// The densest thing that a body overlaps.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Medium {
    Air,
    Water,
    Solid,
}

pub(super) struct Terrain<F> {
    pub(super) block_at: F,
    pub(super) water: Option<BlockId>,
}

impl<F: FnMut(BlockPos) -> Option<BlockId>> Terrain<F> {
    pub(super) fn medium(&mut self, body: &Body) -> Result<Medium, Halt> {
        let blocks = sweep(body, [0; 3])?.start_blocks();
        let (min, max) = (blocks.min(), blocks.max());
        let mut densest = Medium::Air;
        for y in min.y..max.y + 1 {
            for z in min.z..max.z + 1 {
                for x in min.x..max.x + 1 {
                    let block = (self.block_at)(BlockPos::new(x, y, z)).ok_or(Halt::Unknown)?;
                    densest = densest.max(medium_of(block, self.water));
                }
            }
        }
        Ok(densest)
    }

    /// The first solid block that a move along one axis meets, and the gap before it.
    pub(super) fn first_block(
        &mut self,
        body: &Body,
        axis: usize,
        distance: i32,
    ) -> Result<Option<(i64, BlockPos)>, Halt> {
        let [min, max] = body.corners();
        let block = i64::from(BLOCK);
        let to_next_block = if distance > 0 { -max[axis] } else { min[axis] }.rem_euclid(block);
        if to_next_block >= distance.abs().into() {
            return Ok(None);
        }
        let mut motion = [0; 3];
        motion[axis] = distance.into();
        let stops = |block| medium_of(block, self.water) == Medium::Solid;
        match sweep(body, motion)?.cast(&mut self.block_at, stops) {
            SweepCast::Clear => Ok(None),
            SweepCast::Unknown(_) => Err(Halt::Unknown),
            SweepCast::Hit(hit) => {
                let low = i64::from(hit.position.to_array()[axis]) * block;
                let gap = (low - max[axis]).max(min[axis] - (low + block));
                Ok(Some((gap, hit.position)))
            }
        }
    }
}

fn medium_of(block: BlockId, water: Option<BlockId>) -> Medium {
    if block.is_air() {
        Medium::Air
    } else if Some(block) == water {
        Medium::Water
    } else {
        Medium::Solid
    }
}

fn sweep(body: &Body, motion: [i64; 3]) -> Result<Sweep, Halt> {
    let [min, max] = body.corners();
    Sweep::new(in_blocks(min), in_blocks(max), in_blocks(motion)).ok_or(Halt::PastCoordinateLimit)
}
