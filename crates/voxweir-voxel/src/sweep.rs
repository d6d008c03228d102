//! Swept boxes over any block lookup.

mod shapes;

use std::array::from_fn;

use crate::{BlockBox, BlockId, BlockPos, COORDINATE_LIMIT, Face};

/// An axis-aligned box, and the straight move that it is to make.
///
/// Touching a block is not meeting it, so a box slides along a floor and through a gap of its own size.
///
/// ```
/// use voxweir_voxel::{BlockId, BlockPos, Face, Sweep, SweepCast};
///
/// let ground = |at: BlockPos| Some(BlockId::new((at.y < 0).into()));
/// let fall = Sweep::new([0.2, 1.0, 0.2], [0.8, 2.8, 0.8], [3.0, -4.0, 0.0]).unwrap();
/// let SweepCast::Hit(hit) = fall.cast(ground, |block| !block.is_air()) else { panic!() };
/// assert_eq!((hit.fraction, hit.face), (0.25, Face::PosY));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sweep {
    min: [f64; 3],
    max: [f64; 3],
    motion: [f64; 3],
}

/// Where a moving box met a block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepHit {
    /// The block's position.
    pub position: BlockPos,
    /// The block.
    pub block: BlockId,
    /// The face that the box met, of the block or of one of its colliders.
    pub face: Face,
    /// That face's coordinate along its axis. To rest the box there, use this: one worked out from
    /// `fraction` may be rounded to just inside the block.
    pub plane: f64,
    /// How much of the move the box can make: at least 0, and less than 1.
    pub fraction: f64,
}

/// How a sweep ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SweepCast {
    /// The box met a block that stops it.
    Hit(SweepHit),
    /// It can make its whole move. Nothing lies past the coordinate limit.
    Clear,
    /// It first reached this block, which the lookup does not know.
    Unknown(BlockPos),
}

impl Sweep {
    /// The box from `min` to `max`, to be moved by `motion`. `None` if the box has no volume or
    /// reaches past the coordinate limit, or the motion is not finite.
    #[inline]
    pub fn new(min: [f64; 3], max: [f64; 3], motion: [f64; 3]) -> Option<Self> {
        let limit = f64::from(COORDINATE_LIMIT);
        let is_valid = |axis: usize| {
            -limit <= min[axis]
                && min[axis] < max[axis]
                && max[axis] <= limit + 1.0
                && motion[axis].is_finite()
        };
        (0..3).all(is_valid).then_some(Self { min, max, motion })
    }

    /// The blocks that the box overlaps before it moves.
    pub fn start_blocks(self) -> BlockBox {
        let [low, high] = self.start_corners();
        BlockBox::new(low.into(), high.into())
    }

    /// Visits the blocks that the box enters, in order, until one `stops` it. `block_at` answers
    /// `None` for a block that it does not know.
    ///
    /// The [`start_blocks`](Self::start_blocks) are not visited, so a box can leave a block that
    /// was put on it. The cost follows the volume that is swept. Every block counts as a cube;
    /// [`cast_shapes`](Self::cast_shapes) meets their real shapes.
    pub fn cast(
        self,
        mut block_at: impl FnMut(BlockPos) -> Option<BlockId>,
        mut stops: impl FnMut(BlockId) -> bool,
    ) -> SweepCast {
        let answer = self.walk(|entered, face, fraction| {
            let mut unknown = None;
            for position in positions(entered) {
                match block_at(position) {
                    Some(block) if stops(block) => {
                        let plane =
                            position.to_array()[face.axis()] + i32::from(face.is_positive());
                        return Some(SweepCast::Hit(SweepHit {
                            position,
                            block,
                            face,
                            plane: plane.into(),
                            fraction,
                        }));
                    }
                    Some(_) => {}
                    None => unknown = unknown.or(Some(position)),
                }
            }
            unknown.map(SweepCast::Unknown)
        });
        answer.unwrap_or(SweepCast::Clear)
    }

    /// Gives `visit` the lowest and highest block of each layer that the box enters, the face by which it
    /// does and the fraction of the move, until there is an answer.
    #[inline]
    fn walk<T>(self, mut visit: impl FnMut([[i32; 3]; 2], Face, f64) -> Option<T>) -> Option<T> {
        // The lowest and the highest block that the box overlaps.
        let mut corners = self.start_corners();
        let front = self.motion.map(|c| usize::from(c > 0.0));
        let step = self.motion.map(|c| if c > 0.0 { 1 } else { -1 });
        loop {
            let entries: [f64; 3] = from_fn(|axis| match corners[front[axis]][axis] {
                slab if slab == step[axis] * COORDINATE_LIMIT => f64::INFINITY,
                slab => self.passes(front[axis], axis, slab),
            });
            let axis = usize::from(entries[1] < entries[0]);
            let axis = if entries[2] < entries[axis] { 2 } else { axis };
            // The absolute value makes a zero positive.
            let fraction = entries[axis].abs();
            if fraction >= 1.0 {
                return None;
            }
            corners[front[axis]][axis] += step[axis];
            for axis in 0..3 {
                let back = 1 - front[axis];
                while self.passes(back, axis, corners[back][axis]) <= fraction {
                    if corners[back][axis] == step[axis] * COORDINATE_LIMIT {
                        return None;
                    }
                    // Rounding must not let a very thin box pass between two slabs.
                    if corners[back][axis] == corners[front[axis]][axis] {
                        break;
                    }
                    corners[back][axis] += step[axis];
                }
            }

            let mut slab = corners;
            slab[1 - front[axis]][axis] = slab[front[axis]][axis];
            if let answer @ Some(_) = visit(slab, Face::along(axis, front[axis] == 0), fraction) {
                return answer;
            }
        }
    }

    #[inline]
    fn start_corners(self) -> [[i32; 3]; 2] {
        [
            self.min.map(|c| c.floor() as i32),
            self.max.map(|c| c.ceil() as i32 - 1),
        ]
    }

    /// The fraction at which the box's low (0) or high (1) side comes to the far end of a slab of
    /// blocks. It is computed afresh, because a running sum would drift.
    #[inline]
    fn passes(&self, side: usize, axis: usize, slab: i32) -> f64 {
        let motion = self.motion[axis];
        if motion == 0.0 {
            return f64::INFINITY;
        }
        let start = if side == 0 { self.min } else { self.max }[axis];
        (f64::from(slab + i32::from(motion > 0.0)) - start) / motion
    }
}

/// The blocks from one corner to another, with x running fastest and y slowest.
#[inline]
pub(crate) fn positions([low, high]: [[i32; 3]; 2]) -> impl Iterator<Item = BlockPos> {
    let mut next = low;
    std::iter::from_fn(move || {
        let position = (next[1] <= high[1]).then_some(BlockPos::from(next))?;
        next[0] += 1;
        for (axis, outer) in [(0, 2), (2, 1)] {
            if next[axis] > high[axis] {
                (next[axis], next[outer]) = (low[axis], next[outer] + 1);
            }
        }
        Some(position)
    })
}
