//! Makes a shape from boxes and faces.

use std::sync::Arc;

use super::cover::Cover;
use super::units::BLOCK;
use super::{CUBE_FACES, Kind, Parts, Presence, Shape, ShapeBox, ShapeFace};
use crate::{Face, FaceSet};

/// Why a shape was not built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// It has more than [`Shape::MAX_FACES`] faces or colliders.
    #[error("a shape has {0} faces or colliders, and may have at most 1,024")]
    TooManyParts(usize),
    /// The face with this number, counted from 0, reaches too far or has a value that is not a number.
    #[error("face {0} of a shape has a corner or a texture coordinate that is not from -1 to 2")]
    FaceOutOfRange(usize),
    /// The collider with this number, counted from 0, is flat or reaches too far.
    #[error(
        "collider {0} of a shape must have a volume, and lie within its block or half a block above"
    )]
    ColliderOutOfRange(usize),
}

/// Gathers the parts of a [`Shape`].
///
/// Faces may reach one block past their own on every side. Colliders must stay within it, but for half
/// a block above.
///
/// ```
/// use voxweir_voxel::{Face, ShapeBox, ShapeBuilder};
///
/// let table = ShapeBuilder::new()
///     .solid(ShapeBox::in_sixteenths([0, 14, 0], [16, 16, 16]))
///     .solid(ShapeBox::in_sixteenths([6, 0, 6], [10, 14, 10]))
///     .build()?;
/// assert!(table.full_sides().contains(Face::PosY));
/// # Ok::<(), voxweir_voxel::ShapeError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ShapeBuilder {
    pub(super) faces: Vec<ShapeFace>,
    pub(super) colliders: Vec<ShapeBox>,
    pub(super) is_cube_from_afar: Option<bool>,
}

impl ShapeBuilder {
    /// A builder with no parts.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a box that is both drawn and collided with.
    pub fn solid(self, cuboid: ShapeBox) -> Self {
        self.faces(cuboid.faces()).collider(cuboid)
    }

    /// Adds a face to draw.
    pub fn face(self, face: ShapeFace) -> Self {
        self.faces([face])
    }

    /// Adds faces to draw.
    pub fn faces(mut self, faces: impl IntoIterator<Item = ShapeFace>) -> Self {
        self.faces.extend(faces);
        self
    }

    /// Adds a box to collide with, which is not drawn.
    pub fn collider(mut self, cuboid: ShapeBox) -> Self {
        self.colliders.push(cuboid);
        self
    }

    /// Says whether coarse levels draw the shape as a cube, or leave it out. By default it is a cube
    /// if the colliders that are always there add up to a quarter of a block.
    pub fn cube_from_afar(mut self, is_cube: bool) -> Self {
        self.is_cube_from_afar = Some(is_cube);
        self
    }

    /// The shape, without any face that has no area. A plain whole box gives [`Shape::cube`].
    ///
    /// # Errors
    /// If there are too many parts, or one is out of range.
    pub fn build(mut self) -> Result<Shape, ShapeError> {
        let most = self.faces.len().max(self.colliders.len());
        if most > Shape::MAX_FACES {
            return Err(ShapeError::TooManyParts(most));
        }
        let is_astray = |face: &ShapeFace| {
            let mut values = (face.corners.as_flattened().iter()).chain(face.uvs.as_flattened());
            values.any(|value| !(-BLOCK..=2 * BLOCK).contains(value))
        };
        if let Some(number) = self.faces.iter().position(is_astray) {
            return Err(ShapeError::FaceOutOfRange(number));
        }
        if let Some(number) = (self.colliders.iter()).position(|&it| it.as_collider() != Some(it)) {
            return Err(ShapeError::ColliderOutOfRange(number));
        }
        self.faces.retain(ShapeFace::has_area);
        Ok(self.assemble())
    }

    /// The parts must be within their limits.
    pub(super) fn assemble(self) -> Shape {
        let is_cube_from_afar = self.is_cube_from_afar.unwrap_or_else(|| {
            let lasting = self.colliders.iter();
            let lasting = lasting.filter(|it| it.presence() == Presence::Always);
            4 * lasting.map(ShapeBox::volume).sum::<i64>() >= ShapeBox::WHOLE.volume()
        });
        if is_cube_from_afar
            && self.colliders == [ShapeBox::WHOLE]
            && self.faces.len() == CUBE_FACES.len()
            && CUBE_FACES.iter().all(|face| self.faces.contains(face))
        {
            return Shape::cube();
        }
        // A part that depends on another side may be missing, so it covers nothing.
        let covers = Face::ALL.map(|side| {
            [Presence::Unjoined(side), Presence::Joined(side)].map(|now| {
                let is_there =
                    |face: &&ShapeFace| [Presence::Always, now].contains(&face.presence());
                Cover::of(self.faces.iter().filter(is_there), side)
            })
        });
        let is_full = |side: &Face| covers[side.index()] == [Cover::FULL; 2];
        let presences = (self.faces.iter().map(ShapeFace::presence))
            .chain(self.colliders.iter().map(ShapeBox::presence));
        Shape(Kind::Model(Arc::new(Parts {
            full_sides: Face::ALL.into_iter().filter(is_full).collect(),
            joining_sides: presences.filter_map(Presence::side).collect::<FaceSet>(),
            covers,
            is_cube_from_afar,
            faces: self.faces.into(),
            colliders: self.colliders.into(),
        })))
    }
}
