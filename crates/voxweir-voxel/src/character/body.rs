//! A character's box, and its moves along one axis.
//!
//! Every coordinate is a multiple of [`GRID`], which an `f64` holds exactly out to the coordinate limit. So a box
//! that rests against a plane touches it, and never lies a rounding error inside.

use crate::collision::Corners;
use crate::{
    BlockBox, BlockId, BlockPos, BlockRegistry, COORDINATE_LIMIT, Matter, Surroundings, Sweep,
    SweepCast,
};

pub(super) const GRID: f64 = 1.0 / (1 << 20) as f64;

/// The ends of the world along each axis.
const LIMITS: [f64; 2] = [-COORDINATE_LIMIT as f64, COORDINATE_LIMIT as f64 + 1.0];

pub(super) fn on_grid(length: f64) -> f64 {
    (length / GRID).round() * GRID
}

#[derive(Clone, Copy)]
pub(super) struct Body {
    pub(super) feet: [f64; 3],
    pub(super) width: f64,
    pub(super) height: f64,
}

/// Why a move fell short.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Obstacle {
    Block(BlockPos, BlockId),
    Unknown(BlockPos),
    EndOfWorld,
}

impl Body {
    pub(super) fn corners(self) -> Corners {
        let ([x, y, z], half) = (self.feet, self.width / 2.0);
        [
            [x - half, y, z - half],
            [x + half, y + self.height, z + half],
        ]
    }

    pub(super) fn is_within_limit(self) -> bool {
        (self.corners().as_flattened().iter()).all(|c| (LIMITS[0]..=LIMITS[1]).contains(c))
    }

    pub(super) fn blocks(self) -> BlockBox {
        self.sweep([0.0; 3]).start_blocks()
    }

    pub(super) fn shifted(mut self, axis: usize, distance: f64) -> Self {
        self.feet[axis] += distance;
        self
    }

    /// Moves it as far as it can go. It does not start toward an unknown block.
    pub(super) fn moved<L, M>(
        self,
        axis: usize,
        distance: f64,
        surroundings: &Surroundings<'_, L, M>,
    ) -> (Self, Option<Obstacle>)
    where
        L: Fn(BlockPos) -> Option<BlockId>,
        M: Fn(&BlockRegistry, BlockId) -> Matter,
    {
        let [low, high] = self.corners().map(|corner| corner[axis]);
        let mut motion = [0.0; 3];
        motion[axis] = distance.clamp(LIMITS[0] - low, LIMITS[1] - high);
        let (made, obstacle) = match surroundings.cast(self.sweep(motion)) {
            SweepCast::Hit(hit) => (
                hit.plane - if distance > 0.0 { high } else { low },
                Some(Obstacle::Block(hit.position, hit.block)),
            ),
            SweepCast::Unknown(position) => (0.0, Some(Obstacle::Unknown(position))),
            SweepCast::Clear if motion[axis] == distance => (distance, None),
            SweepCast::Clear => (motion[axis], Some(Obstacle::EndOfWorld)),
        };
        (self.shifted(axis, made), obstacle)
    }

    fn sweep(self, motion: [f64; 3]) -> Sweep {
        let [min, max] = self.corners();
        Sweep::new(min, max, motion).expect("a body has a volume, and stays within the limit")
    }
}
