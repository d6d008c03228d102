//! Ray casts that meet the faces of shapes.

use std::array::from_fn;

use super::{Ray, RayCast, RayHit};
use crate::{Block, BlockId, BlockPos, BlockRegistry, Face, FaceSet, Shape};

/// How far outside a face, or outside its block, a hit may lie, so that rounding opens no cracks.
const TOLERANCE: f64 = 1e-9;

/// The face that a ray meets, or `None` if it starts inside, and the distance to it.
type Meeting = (Option<Face>, f64);

impl Ray {
    /// Like [`cast`](Self::cast), but a block that `stops` the ray does so only where its shape is.
    ///
    /// The ray meets the front of each face that is present, as far as it lies within its block, and
    /// the lowered surface of a fluid. Holes in textures do not count. The answer is also unknown if a
    /// shape in the ray's way depends on a neighbour that is.
    ///
    /// ```
    /// use voxweir_voxel::{Block, BlockId, BlockPos, BlockRegistry, Face, Ray, RayCast, Shape};
    ///
    /// let mut blocks = BlockRegistry::new();
    /// let slab = blocks.register(Block::opaque("slab", [128; 3]).with_shape(Shape::slab(Face::NegY)))?;
    /// let floor = |at: BlockPos| Some(if at.y == 0 { slab } else { BlockId::AIR });
    ///
    /// let down = Ray::new([0.5, 3.0, 0.5], [0.0, -1.0, 0.0]).unwrap();
    /// let RayCast::Hit(hit) = down.cast_shapes(10.0, &blocks, floor, |block| !block.is_air()) else { panic!() };
    /// assert_eq!((hit.distance, hit.face), (2.5, Some(Face::PosY)));
    /// # Ok::<(), voxweir_voxel::RegistryError>(())
    /// ```
    pub fn cast_shapes(
        self,
        max_distance: f64,
        blocks: &BlockRegistry,
        mut block_at: impl FnMut(BlockPos) -> Option<BlockId>,
        mut stops: impl FnMut(BlockId) -> bool,
    ) -> RayCast {
        self.walk(max_distance, |position, face, span| {
            let Some(block) = block_at(position) else {
                return Some(RayCast::Unknown(position));
            };
            if !stops(block) {
                return None;
            }
            let meeting = match blocks.get(block).filter(|kind| !kind.shape().is_cube()) {
                None => Ok(Some((face, span[0]))),
                Some(kind) => self.meet(position, kind, face, span, blocks, &mut block_at),
            };
            match meeting {
                Err(unknown) => Some(RayCast::Unknown(unknown)),
                Ok(Some((face, distance))) if distance <= max_distance => {
                    Some(RayCast::Hit(RayHit {
                        position,
                        block,
                        face,
                        distance,
                    }))
                }
                Ok(_) => None,
            }
        })
    }

    fn meet(
        self,
        position: BlockPos,
        block: &Block,
        entered_by: Option<Face>,
        [entry, exit]: [f64; 2],
        blocks: &BlockRegistry,
        mut block_at: impl FnMut(BlockPos) -> Option<BlockId>,
    ) -> Result<Option<Meeting>, BlockPos> {
        // From where it enters, so that a far origin costs no precision within the block.
        let local = Self {
            origin: from_fn(|axis| {
                self.origin[axis] - f64::from(position.to_array()[axis])
                    + entry * self.direction[axis]
            }),
            ..self
        };
        let meeting = if let Some(sixteenths) = block.shape().fluid_height() {
            let (height, above) = (f64::from(sixteenths) / 16.0, position.neighbour(Face::PosY));
            let is_same = |id| blocks.get(id).is_some_and(|it| it.is_same_fluid(block));
            if local.origin[1] <= height
                || above.is_within_limit() && is_same(block_at(above).ok_or(above)?)
            {
                Some((entered_by, 0.0))
            } else {
                let distance = (height - local.origin[1]) / self.direction[1];
                (self.direction[1] < 0.0).then_some((Some(Face::PosY), distance))
            }
        } else {
            let joins = blocks.joins_at(position, block, block_at)?;
            local.meet_model(
                block.shape(),
                joins,
                entered_by.is_none(),
                TOLERANCE * (1.0 + entry),
            )
        };
        let within = meeting.filter(|&(_, distance)| distance <= exit - entry + TOLERANCE);
        Ok(within.map(|(face, distance)| (face, entry + distance.max(0.0))))
    }

    /// The ray starts inside if it is within a collider, and the first face ahead is turned away.
    fn meet_model(
        self,
        shape: &Shape,
        joins: FaceSet,
        starts_here: bool,
        slack: f64,
    ) -> Option<Meeting> {
        let (mut front, mut back) = (None::<Meeting>, f64::INFINITY);
        for face in shape.faces().iter().filter(|it| it.presence().holds(joins)) {
            let [a, b, c, d] = face.corners().map(|corner| corner.map(f64::from));
            let crossings = [[a, b, c], [a, c, d]].map(|triangle| self.cross(triangle));
            for (distance, is_front) in crossings.into_iter().flatten() {
                if !is_front && distance > 0.0 {
                    back = back.min(distance);
                } else if is_front && distance >= -slack && front.is_none_or(|it| distance < it.1) {
                    front = Some((Some(face.facing()), distance));
                }
            }
        }
        let mut colliders = shape
            .colliders()
            .iter()
            .filter(|it| it.presence().holds(joins));
        let is_inside = starts_here
            && back.is_finite()
            && colliders.any(|it| {
                (0..3).all(|axis| {
                    (it.min()[axis].into()..it.max()[axis].into()).contains(&self.origin[axis])
                })
            })
            && front.is_none_or(|it| back <= it.1);
        if is_inside { Some((None, 0.0)) } else { front }
    }

    /// The distance at which the ray's line crosses a triangle, and whether it does so from the front.
    fn cross(self, [a, b, c]: [[f64; 3]; 3]) -> Option<(f64, bool)> {
        let from_a = |point: [f64; 3]| from_fn(|axis| point[axis] - a[axis]);
        let (along, across, start) = (from_a(b), from_a(c), from_a(self.origin));
        let normal = cross_product(along, across);
        let slope = dot(self.direction, normal);
        let turn = cross_product(self.direction, start);
        let (u, v) = (dot(across, turn) / slope, -dot(along, turn) / slope);
        (slope != 0.0 && u >= -TOLERANCE && v >= -TOLERANCE && u + v <= 1.0 + TOLERANCE)
            .then(|| (-dot(start, normal) / slope, slope < 0.0))
    }
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross_product(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    from_fn(|axis| a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3])
}
