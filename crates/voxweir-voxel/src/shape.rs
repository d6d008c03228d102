//! What a block is made of: faces to draw, and boxes to collide with.

mod builder;
mod cover;
mod cuboid;
mod quad;
mod ready_made;
mod units;

use std::sync::Arc;

pub use self::builder::{ShapeBuilder, ShapeError};
use self::cover::Cover;
pub use self::cuboid::ShapeBox;
pub use self::quad::ShapeFace;
pub use self::ready_made::{Half, StairsCorner};
use crate::{Face, FaceSet, Turn};

/// The form of a block: a cube, a fluid, or a model of up to [`MAX_FACES`](Self::MAX_FACES) faces.
///
/// Positions are in blocks from the block's lowest corner, and are kept to 1/4096 of a block. A clone
/// shares the faces. Take a ready-made shape, or make one with a [`ShapeBuilder`].
///
/// ```
/// use voxweir_voxel::{Block, Face, FaceSet, Shape, Turn};
///
/// let slab = Block::opaque("stone_slab[type=bottom]", [128; 3]).with_shape(Shape::slab(Face::NegY));
/// assert_eq!(slab.light_stopping_sides(), FaceSet::EMPTY.with(Face::NegY));
///
/// let upper = slab.turned(Turn::MIRROR_Y);
/// assert_eq!(upper.name(), "stone_slab[type=top]");
/// assert_eq!(upper.shape().colliders()[0].min(), [0.0, 0.5, 0.0]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape(Kind);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
enum Kind {
    #[default]
    Cube,
    Fluid(u8),
    Model(Arc<Parts>),
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Parts {
    faces: Box<[ShapeFace]>,
    colliders: Box<[ShapeBox]>,
    is_cube_from_afar: bool,
    /// What the faces cover of each side, while it is not joined and while it is.
    covers: [[Cover; 2]; 6],
    full_sides: FaceSet,
    joining_sides: FaceSet,
}

/// When a part of a shape is there. [`Block::joins`](crate::Block::joins) says which sides are joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Presence {
    /// Whatever the neighbours are.
    #[default]
    Always,
    /// While the block joins its neighbour on this side, like a fence's rails.
    Joined(Face),
    /// While it does not, like the edge of a lone pane.
    Unjoined(Face),
}

impl Presence {
    /// Whether the part is there in a block that is joined on these sides.
    #[inline]
    pub fn holds(self, joins: FaceSet) -> bool {
        match self {
            Self::Always => true,
            Self::Joined(side) => joins.contains(side),
            Self::Unjoined(side) => !joins.contains(side),
        }
    }

    fn side(self) -> Option<Face> {
        match self {
            Self::Always => None,
            Self::Joined(side) | Self::Unjoined(side) => Some(side),
        }
    }

    fn turned(self, turn: Turn) -> Self {
        match self {
            Self::Always => self,
            Self::Joined(side) => Self::Joined(turn.face(side)),
            Self::Unjoined(side) => Self::Unjoined(turn.face(side)),
        }
    }
}

const CUBE_FACES: [ShapeFace; 6] = ShapeBox::WHOLE.faces();

impl Shape {
    /// The most faces, and the most colliders, that a shape may have.
    pub const MAX_FACES: usize = 1024;

    /// The whole block.
    pub const fn cube() -> Self {
        Self(Kind::Cube)
    }

    /// A fluid whose surface lies this many sixteenths up the block, unless a state of the same block
    /// lies above. Still water has 14.
    ///
    /// # Panics
    /// If the height is not from 1 to 15.
    pub const fn fluid(sixteenths: u8) -> Self {
        assert!(
            matches!(sixteenths, 1..=15),
            "a fluid's height runs from 1 to 15 sixteenths"
        );
        Self(Kind::Fluid(sixteenths))
    }

    /// Whether this is [`cube`](Self::cube).
    #[inline]
    pub fn is_cube(&self) -> bool {
        matches!(self.0, Kind::Cube)
    }

    /// The height of a [`fluid`](Self::fluid), in sixteenths.
    #[inline]
    pub fn fluid_height(&self) -> Option<u8> {
        match self.0 {
            Kind::Fluid(sixteenths) => Some(sixteenths),
            _ => None,
        }
    }

    #[inline]
    fn parts(&self) -> Option<&Parts> {
        match &self.0 {
            Kind::Model(parts) => Some(parts),
            _ => None,
        }
    }

    /// Every face, whether or not it is [present](ShapeFace::presence). A fluid has a cube's.
    #[inline]
    pub fn faces(&self) -> &[ShapeFace] {
        self.parts().map_or(&CUBE_FACES, |parts| &parts.faces)
    }

    /// The boxes that a sweep meets. A fluid has a cube's.
    #[inline]
    pub fn colliders(&self) -> &[ShapeBox] {
        self.parts()
            .map_or(&[ShapeBox::WHOLE], |parts| &parts.colliders)
    }

    /// The sides that its faces cover wholly, whatever the neighbours are. A fluid has none.
    #[inline]
    pub fn full_sides(&self) -> FaceSet {
        match &self.0 {
            Kind::Cube => FaceSet::ALL,
            Kind::Fluid(_) => FaceSet::EMPTY,
            Kind::Model(parts) => parts.full_sides,
        }
    }

    /// The sides on which some part depends.
    #[inline]
    pub fn joining_sides(&self) -> FaceSet {
        self.parts()
            .map_or(FaceSet::EMPTY, |parts| parts.joining_sides)
    }

    /// Whether coarse levels draw it as a cube. Otherwise they leave it out.
    pub fn is_cube_from_afar(&self) -> bool {
        self.parts().is_none_or(|parts| parts.is_cube_from_afar)
    }

    /// Whether this shape's side lies over all of a neighbour's face, whose culling side touches it.
    #[inline]
    pub(crate) fn covers(&self, side: Face, is_joined: bool, face: &ShapeFace) -> bool {
        self.full_sides().contains(side)
            || self.parts().is_some_and(|parts| {
                parts.covers[side.index()][usize::from(is_joined)].lies_over(face, side.opposite())
            })
    }

    /// The shape, turned or mirrored about the block's middle. Each face takes its texture along. A
    /// cube and a fluid stay as they are, and a collider is cut off where it would leave its limits.
    #[must_use]
    pub fn turned(&self, turn: Turn) -> Self {
        self.rebuilt(|face| face.turned(turn), |it| it.turned(turn).as_collider())
    }

    /// The same geometry, with each face textured as a cube's would be at that place: the default
    /// texture coordinates, and in place of a slot below 6, the slot of the way that it looks.
    #[must_use]
    pub fn with_aligned_textures(&self) -> Self {
        self.rebuilt(ShapeFace::aligned, Some)
    }

    fn rebuilt(
        &self,
        face: impl Fn(ShapeFace) -> ShapeFace,
        collider: impl Fn(ShapeBox) -> Option<ShapeBox>,
    ) -> Self {
        let Some(parts) = self.parts() else {
            return self.clone();
        };
        let builder = ShapeBuilder {
            faces: parts.faces.iter().copied().map(face).collect(),
            colliders: parts
                .colliders
                .iter()
                .filter_map(|&it| collider(it))
                .collect(),
            is_cube_from_afar: Some(parts.is_cube_from_afar),
        };
        builder.assemble()
    }
}
