//! A body: a cube that moves and never turns.
//!
//! Lengths are whole numbers of 2^-16 blocks, and speeds are lengths a step. So bodies touch
//! exactly, come exactly to rest, and do the same on every machine and at any distance from zero.

/// One block, as a length.
pub(crate) const BLOCK: i32 = 1 << 16;

pub(crate) type BodyId = u32;

/// The corners of a box.
pub(crate) type Corners = [[i64; 3]; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Body {
    pub(crate) id: BodyId,
    pub(crate) shape: Shape,
    pub(crate) motion: Motion,
}

/// What never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) size: i32,
    pub(crate) colour: [u8; 3],
}

/// What a step changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Motion {
    /// The lowest corner.
    pub(crate) min: [i64; 3],
    pub(crate) velocity: [i32; 3],
    pub(crate) footing: Footing,
    /// Debris is removed when this runs out.
    pub(crate) steps_left: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Footing {
    Airborne,
    /// On a block, or on a body that is not airborne.
    Supported,
    /// Inside a lower body. It rises through any above it, which then climb in their turn.
    Climbing,
    /// Held still, with its speed kept, until the blocks in its way are known.
    Waiting,
}

impl Body {
    pub(crate) fn new(id: BodyId, shape: Shape, min: [i64; 3], velocity: [i32; 3]) -> Self {
        let motion = Motion {
            min,
            velocity,
            footing: Footing::Airborne,
            steps_left: None,
        };
        Self { id, shape, motion }
    }

    #[inline]
    pub(crate) fn corners(&self) -> Corners {
        let ([x, y, z], size) = (self.motion.min, i64::from(self.shape.size));
        [[x, y, z], [x + size, y + size, z + size]]
    }

    pub(super) fn mass(&self) -> i64 {
        i64::from(self.shape.size >> 8).pow(3).max(1)
    }
}

/// How far two boxes overlap along each axis. Zero is touching, and less is a gap.
#[inline]
pub(crate) fn overlap([a_min, a_max]: &Corners, [b_min, b_max]: &Corners) -> [i64; 3] {
    let along = |axis: usize| a_max[axis].min(b_max[axis]) - a_min[axis].max(b_min[axis]);
    [along(0), along(1), along(2)]
}

/// A length in blocks. It is exact, as no length has over 53 bits.
#[inline]
pub(crate) fn in_blocks([x, y, z]: [i64; 3]) -> [f64; 3] {
    let convert = |length| length as f64 / f64::from(BLOCK);
    [convert(x), convert(y), convert(z)]
}
