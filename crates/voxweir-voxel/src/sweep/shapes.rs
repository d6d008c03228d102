//! Sweeps that meet the colliders of shapes.

use std::array::from_fn;

use super::{Sweep, SweepCast, SweepHit, positions};
use crate::{BlockId, BlockPos, BlockRegistry, COORDINATE_LIMIT, Face};

/// Where the moving box's path crosses a box that stands still.
struct Crossing {
    /// Negative if the two overlap from the start.
    fraction: f64,
    face: Face,
    plane: f64,
}

impl Sweep {
    /// Like [`cast`](Self::cast), but a block that `stops` the box does so only with its
    /// [colliders](crate::Shape::colliders).
    ///
    /// The box can leave a collider that it overlaps from the start. The answer is unknown if the box
    /// first reaches a place where an unknown block could have a collider. If the registry has shapes,
    /// that includes the blocks that it starts in, and the lower half of the block above an unknown one
    /// if a shape is as high as a fence.
    ///
    /// ```
    /// use voxweir_voxel::{Block, BlockId, BlockPos, BlockRegistry, Shape, Sweep, SweepCast};
    ///
    /// let mut blocks = BlockRegistry::new();
    /// let fence = blocks.register(Block::opaque("fence", [150, 110, 60]).with_shape(Shape::fence()))?;
    /// let row = |at: BlockPos| Some(if [at.y, at.z] == [0, 0] { fence } else { BlockId::AIR });
    ///
    /// let jump = Sweep::new([0.7, 1.25, 2.0], [1.3, 3.0, 2.6], [0.0, 0.0, -4.0]).unwrap();
    /// let SweepCast::Hit(hit) = jump.cast_shapes(&blocks, row, |block| !block.is_air()) else { panic!() };
    /// assert_eq!(hit.plane, 0.625);
    /// # Ok::<(), voxweir_voxel::RegistryError>(())
    /// ```
    pub fn cast_shapes(
        self,
        blocks: &BlockRegistry,
        mut block_at: impl FnMut(BlockPos) -> Option<BlockId>,
        mut stops: impl FnMut(BlockId) -> bool,
    ) -> SweepCast {
        let Some(tallest) = blocks.tallest_model else {
            return self.cast(block_at, stops);
        };
        // A collider may stand up into the box from the block below.
        let mut reach = self;
        if tallest > 1.0 {
            reach.min[1] = (self.min[1] - 1.0).max((-COORDINATE_LIMIT).into());
        }
        let (mut first, mut answer) = (1.0, SweepCast::Clear);
        let mut visit = |entered: [[i32; 3]; 2], now: f64| {
            if now > first {
                return Some(());
            }
            for position in positions(entered) {
                let mut hit = |block, crossing: Crossing| {
                    let Crossing {
                        fraction,
                        face,
                        plane,
                    } = crossing;
                    let is_tie_won = fraction == first && matches!(answer, SweepCast::Unknown(_));
                    if fraction >= 0.0 && (fraction < first || is_tie_won) {
                        // The absolute value makes a zero positive.
                        first = fraction.abs();
                        answer = SweepCast::Hit(SweepHit {
                            position,
                            block,
                            face,
                            plane,
                            fraction: first,
                        });
                    }
                };
                let unknown = match block_at(position) {
                    None => Some(position),
                    Some(block) if stops(block) => {
                        let met = |crossing| hit(block, crossing);
                        self.cross_block(position, block, blocks, &mut block_at, met)
                            .err()
                    }
                    Some(_) => None,
                };
                if let Some(unknown) = unknown
                    && let Some(crossing) = self.cross(position, [0.0; 3], [1.0, tallest, 1.0])
                    && crossing.fraction.max(0.0) < first
                {
                    (first, answer) = (crossing.fraction.max(0.0), SweepCast::Unknown(unknown));
                }
            }
            None
        };
        if self.motion != [0.0; 3] {
            visit(reach.start_corners(), 0.0);
            reach.walk(|entered, _, fraction| visit(entered, fraction));
        }
        answer
    }

    /// Reports each collider of a block that lies in the path, or else a neighbour that is not known.
    fn cross_block(
        &self,
        position: BlockPos,
        block: BlockId,
        blocks: &BlockRegistry,
        block_at: impl FnMut(BlockPos) -> Option<BlockId>,
        met: impl FnMut(Crossing),
    ) -> Result<(), BlockPos> {
        (blocks.colliders_at(position, block, block_at)?)
            .filter_map(|it| self.cross(position, it.min(), it.max()))
            .for_each(met);
        Ok(())
    }

    /// `None` if the moving box never overlaps this one from now on.
    #[inline]
    fn cross(&self, position: BlockPos, min: [f32; 3], max: [f32; 3]) -> Option<Crossing> {
        let [low, high]: [[f64; 3]; 2] = [min, max].map(|corner| {
            from_fn(|axis| f64::from(position.to_array()[axis]) + f64::from(corner[axis]))
        });
        let (mut latest, mut exit) = (None::<Crossing>, f64::INFINITY);
        for (axis, motion) in self.motion.into_iter().enumerate() {
            let (to_low, to_high) = (low[axis] - self.max[axis], high[axis] - self.min[axis]);
            if motion == 0.0 {
                if to_low >= 0.0 || to_high <= 0.0 {
                    return None;
                }
                continue;
            }
            let (plane, near, far) = match motion > 0.0 {
                true => (low[axis], to_low, to_high),
                false => (high[axis], to_high, to_low),
            };
            let (fraction, face) = (near / motion, Face::along(axis, motion < 0.0));
            if latest.as_ref().is_none_or(|it| fraction >= it.fraction) {
                latest = Some(Crossing {
                    fraction,
                    face,
                    plane,
                });
            }
            exit = exit.min(far / motion);
        }
        latest.filter(|it| it.fraction < exit && exit > 0.0)
    }
}
