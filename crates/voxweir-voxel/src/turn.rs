//! Quarter turns and mirrors.

use crate::Face;

/// One of the 48 ways to turn or mirror a cube onto itself.
///
/// ```
/// use voxweir_voxel::{Face, Turn};
///
/// // North is −z and east is +x.
/// assert_eq!(Turn::clockwise(1).face(Face::NegZ), Face::PosX);
/// assert_eq!(Turn::clockwise(1).then(Turn::MIRROR_X).vector([1, 2, 3]), [3, 2, 1]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Turn {
    /// Where +x, +y and +z go.
    images: [Face; 3],
}

impl Turn {
    /// Leaves everything where it is.
    pub const NONE: Self = Self::to([Face::PosX, Face::PosY, Face::PosZ]);
    /// Exchanges east and west.
    pub const MIRROR_X: Self = Self::to([Face::NegX, Face::PosY, Face::PosZ]);
    /// Exchanges up and down.
    pub const MIRROR_Y: Self = Self::to([Face::PosX, Face::NegY, Face::PosZ]);
    /// Exchanges north and south.
    pub const MIRROR_Z: Self = Self::to([Face::PosX, Face::PosY, Face::NegZ]);

    const fn to(images: [Face; 3]) -> Self {
        Self { images }
    }

    /// Quarter turns, clockwise as seen from above. A negative number turns the other way.
    pub fn clockwise(quarters: i32) -> Self {
        Self::clockwise_from(Face::PosY, quarters)
    }

    /// Quarter turns, clockwise as seen by someone who looks at this side.
    pub fn clockwise_from(side: Face, quarters: i32) -> Self {
        let [next, last] = [1, 2].map(|step| (side.axis() + step) % 3);
        let mut quarter = Self::NONE;
        quarter.images[last] = Face::along(next, side.is_positive());
        quarter.images[next] = Face::along(last, !side.is_positive());
        (0..quarters.rem_euclid(4)).fold(Self::NONE, |turn, _| turn.then(quarter))
    }

    /// This turn, followed by another.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        Self::to(self.images.map(|image| next.face(image)))
    }

    /// The turn that undoes this one.
    #[must_use]
    pub fn inverse(self) -> Self {
        let mut inverse = Self::NONE;
        for (axis, image) in self.images.into_iter().enumerate() {
            inverse.images[image.axis()] = Face::along(axis, image.is_positive());
        }
        inverse
    }

    /// Whether it makes a left hand of a right one.
    pub fn is_mirror(self) -> bool {
        let [x, y, _] = self.images.map(Face::axis);
        let flips = self.images.iter().filter(|image| !image.is_positive());
        (flips.count() % 2 == 1) == ((x + 1) % 3 == y)
    }

    /// Where a side goes.
    pub fn face(self, face: Face) -> Face {
        let image = self.images[face.axis()];
        Face::along(image.axis(), image.is_positive() == face.is_positive())
    }

    /// Where a vector goes. For a block's position, that turns about the middle of block (0, 0, 0).
    pub fn vector(self, vector: [i32; 3]) -> [i32; 3] {
        let mut turned = [0; 3];
        for (image, length) in self.images.into_iter().zip(vector) {
            turned[image.axis()] = length.saturating_mul(image.normal()[image.axis()]);
        }
        turned
    }
}

impl Default for Turn {
    fn default() -> Self {
        Self::NONE
    }
}
