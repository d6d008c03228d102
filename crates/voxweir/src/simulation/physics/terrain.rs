//! What the blocks do to a body.

use std::array::from_fn;

use voxweir_voxel::{Block, BlockId, BlockPos, BlockRegistry, COORDINATE_LIMIT, Sweep, SweepCast};

use super::body::{BLOCK, Body, in_blocks, overlap};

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

pub(super) struct Terrain<'a, F> {
    block_at: F,
    blocks: &'a BlockRegistry,
    water: Option<BlockId>,
    /// Whether the moving body may be in the block of a model, or in the one above.
    is_by_model: bool,
}

impl<'a, F: FnMut(BlockPos) -> Option<BlockId>> Terrain<'a, F> {
    pub(super) fn new(block_at: F, blocks: &'a BlockRegistry, water: Option<BlockId>) -> Self {
        Self {
            block_at,
            blocks,
            water,
            is_by_model: false,
        }
    }

    /// It must come before a body's moves.
    pub(super) fn medium(&mut self, body: &Body) -> Result<Medium, Halt> {
        let blocks = sweep(body, [0; 3])?.start_blocks();
        let (min, max) = (blocks.min(), blocks.max());
        // A fence stands up into the block above its own.
        let lowest = (min.y - i32::from(self.blocks.has_models())).max(-COORDINATE_LIMIT);
        let mut densest = Medium::Air;
        self.is_by_model = false;
        for y in lowest..max.y + 1 {
            for z in min.z..max.z + 1 {
                for x in min.x..max.x + 1 {
                    let position = BlockPos::new(x, y, z);
                    let block = (self.block_at)(position).ok_or(Halt::Unknown)?;
                    let medium = medium_of(block, self.blocks, self.water);
                    let is_inside = match self.blocks.get(block) {
                        Some(model) if medium == Medium::Solid && !model.shape().is_cube() => {
                            self.is_by_model = true;
                            self.overlaps(body, position, model)?
                        }
                        _ => y >= min.y,
                    };
                    if y >= min.y && self.blocks.held_fluid(block).is_some() {
                        densest = densest.max(Medium::Water);
                    }
                    if is_inside {
                        densest = densest.max(medium);
                    }
                }
            }
        }
        Ok(densest)
    }

    fn overlaps(&mut self, body: &Body, position: BlockPos, model: &Block) -> Result<bool, Halt> {
        let joins = self.blocks.joins_at(position, model, &mut self.block_at);
        let joins = joins.map_err(|_| Halt::Unknown)?;
        let place = |corner: [f32; 3]| {
            from_fn(|axis| length(f64::from(position.to_array()[axis]) + f64::from(corner[axis])))
        };
        let mut colliders = model.shape().colliders().iter();
        Ok(colliders.any(|collider| {
            let depths = overlap(
                &body.corners(),
                &[collider.min(), collider.max()].map(place),
            );
            collider.presence().holds(joins) && depths.iter().all(|&depth| depth > 0)
        }))
    }

    /// The first solid block that a move along one axis meets, and the gap before it.
    pub(super) fn first_block(
        &mut self,
        body: &Body,
        axis: usize,
        distance: i32,
    ) -> Result<Option<(i64, BlockPos)>, Halt> {
        let [min, max] = body.corners();
        let front = if distance > 0 { -max[axis] } else { min[axis] };
        if !self.is_by_model && front.rem_euclid(BLOCK.into()) >= distance.abs().into() {
            return Ok(None);
        }
        // This move may take it to a model, which the next one must then look for.
        self.is_by_model = self.blocks.has_models();
        let mut motion = [0; 3];
        motion[axis] = distance.into();
        let stops = |block| medium_of(block, self.blocks, self.water) == Medium::Solid;
        match sweep(body, motion)?.cast_shapes(self.blocks, &mut self.block_at, stops) {
            SweepCast::Clear => Ok(None),
            SweepCast::Unknown(_) => Err(Halt::Unknown),
            SweepCast::Hit(hit) => {
                let gap = front + length(hit.plane) * i64::from(distance.signum());
                Ok(Some((gap, hit.position)))
            }
        }
    }
}

fn medium_of(block: BlockId, blocks: &BlockRegistry, water: Option<BlockId>) -> Medium {
    let is_fluid = |kind: &Block| kind.shape().fluid_height().is_some();
    if block.is_air() {
        Medium::Air
    } else if Some(block) == water || blocks.get(block).is_some_and(is_fluid) {
        Medium::Water
    } else {
        Medium::Solid
    }
}

/// It is exact for the planes of shapes, which are coarser than lengths.
fn length(blocks: f64) -> i64 {
    (blocks * f64::from(BLOCK)) as i64
}

fn sweep(body: &Body, motion: [i64; 3]) -> Result<Sweep, Halt> {
    let [min, max] = body.corners();
    Sweep::new(in_blocks(min), in_blocks(max), in_blocks(motion)).ok_or(Halt::PastCoordinateLimit)
}
