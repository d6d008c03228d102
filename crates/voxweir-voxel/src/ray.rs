//! Ray casts over any block lookup.

mod shapes;

use crate::{BlockId, BlockPos, COORDINATE_LIMIT, Face};

/// A half-line through the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: [f64; 3],
    direction: [f64; 3],
}

/// Where a ray met a block.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The block's position.
    pub position: BlockPos,
    /// The block.
    pub block: BlockId,
    /// The face that the ray entered by, or `None` if it started inside the block. For a slanted face of
    /// a shape, it is the side that is nearest to the way that it looks.
    pub face: Option<Face>,
    /// The distance from the ray's origin, in blocks.
    pub distance: f64,
}

/// How a ray cast ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RayCast {
    /// It met a block that stops it.
    Hit(RayHit),
    /// It ran its whole length, or past the coordinate limit.
    Miss,
    /// It first reached this block, which the lookup does not know.
    Unknown(BlockPos),
}

impl Ray {
    /// A ray from a point along a direction of any length. `None` if the direction is zero or not
    /// finite, or the point is in no block within the coordinate limit.
    pub fn new(origin: [f64; 3], direction: [f64; 3]) -> Option<Self> {
        let length = direction[0].hypot(direction[1]).hypot(direction[2]);
        let inside = origin
            .iter()
            .all(|c| c.floor().abs() <= f64::from(COORDINATE_LIMIT));
        (inside && length.is_normal()).then(|| Self {
            origin,
            direction: direction.map(|c| c / length),
        })
    }

    /// The point at a distance along the ray, such as a [`RayHit`]'s.
    pub fn point_at(self, distance: f64) -> [f64; 3] {
        std::array::from_fn(|axis| self.origin[axis] + distance * self.direction[axis])
    }

    /// Visits the blocks along the ray in order, up to `max_distance`, until one `stops` it.
    /// `block_at` answers `None` for a block that it does not know. Every block counts as a cube;
    /// [`cast_shapes`](Self::cast_shapes) meets their real shapes.
    pub fn cast(
        self,
        max_distance: f64,
        mut block_at: impl FnMut(BlockPos) -> Option<BlockId>,
        mut stops: impl FnMut(BlockId) -> bool,
    ) -> RayCast {
        self.walk(max_distance, |position, face, [distance, _]| {
            let Some(block) = block_at(position) else {
                return Some(RayCast::Unknown(position));
            };
            stops(block).then_some(RayCast::Hit(RayHit {
                position,
                block,
                face,
                distance,
            }))
        })
    }

    /// Gives `visit` each block's position, the face by which the ray enters it, and the distances at
    /// which it enters and leaves, until there is an answer.
    #[inline]
    fn walk(
        self,
        max_distance: f64,
        mut visit: impl FnMut(BlockPos, Option<Face>, [f64; 2]) -> Option<RayCast>,
    ) -> RayCast {
        let mut cell = self.origin.map(|c| c.floor() as i32);
        let mut exits: [f64; 3] = std::array::from_fn(|axis| self.exit(axis, cell[axis]));
        let (mut distance, mut face) = (0.0, None);
        while distance <= max_distance && BlockPos::from(cell).is_within_limit() {
            let axis = (1..3).fold(0, |best, axis| {
                if exits[axis] < exits[best] {
                    axis
                } else {
                    best
                }
            });
            if let Some(answer) = visit(cell.into(), face, [distance, exits[axis]]) {
                return answer;
            }
            let forward = self.direction[axis] > 0.0;
            distance = exits[axis];
            face = Some(Face::ALL[2 * axis + usize::from(!forward)]);
            cell[axis] += if forward { 1 } else { -1 };
            exits[axis] = self.exit(axis, cell[axis]);
        }
        RayCast::Miss
    }

    /// The distance at which the ray leaves a slab of blocks. It is computed afresh, because a
    /// running sum would drift on a long ray.
    fn exit(self, axis: usize, slab: i32) -> f64 {
        let direction = self.direction[axis];
        if direction == 0.0 {
            return f64::INFINITY;
        }
        (f64::from(slab + i32::from(direction > 0.0)) - self.origin[axis]) / direction
    }
}
