//! Boxes, and the items that a tree holds.

use crate::BvhError;

/// An axis-aligned box. It includes its faces, and may be flat or a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Aabb {
    /// The lowest corner.
    pub min: [f32; 3],
    /// The highest corner.
    pub max: [f32; 3],
}

impl Aabb {
    /// The box between two corners. A tree checks them when it is given the box.
    #[inline]
    pub const fn new(min: [f32; 3], max: [f32; 3]) -> Self {
        Self { min, max }
    }

    /// Whether the boxes share a point. Touching counts.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }

    /// The smallest box that holds both.
    #[inline]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            min: [0, 1, 2].map(|axis| self.min[axis].min(other.min[axis])),
            max: [0, 1, 2].map(|axis| self.max[axis].max(other.max[axis])),
        }
    }
}

/// A box and the id that queries report it by.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Item {
    /// Any number that no other item of the tree has.
    pub id: u32,
    /// A finite box that encloses the item.
    pub bounds: Aabb,
}

impl Item {
    /// Pairs an id with its box.
    #[inline]
    pub const fn new(id: u32, bounds: Aabb) -> Self {
        Self { id, bounds }
    }

    #[inline(always)]
    pub(crate) fn is_valid(&self) -> bool {
        let Aabb { min, max } = self.bounds;
        let ordered = |i: usize| (f32::MIN <= min[i]) & (min[i] <= max[i]) & (max[i] <= f32::MAX);
        ordered(0) & ordered(1) & ordered(2)
    }

    pub(crate) fn check(&self) -> Result<(), BvhError> {
        let Self { id, bounds } = *self;
        let mut coordinates = bounds.min.iter().chain(&bounds.max);
        if self.is_valid() {
            Ok(())
        } else if coordinates.clone().any(|value| value.is_nan()) {
            Err(BvhError::NotANumber { id, bounds })
        } else if coordinates.any(|value| value.is_infinite()) {
            Err(BvhError::Infinite { id, bounds })
        } else {
            Err(BvhError::Inverted { id, bounds })
        }
    }
}

/// Refuses the invalid item with the lowest id, so that the error does not depend on their order.
pub(crate) fn check_all(items: impl IntoIterator<Item = Item>) -> Result<(), BvhError> {
    let invalid = items.into_iter().filter(|item| !item.is_valid());
    invalid
        .min_by_key(|item| item.id)
        .map_or(Ok(()), |item| item.check())
}
