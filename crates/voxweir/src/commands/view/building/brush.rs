//! The shape that a click digs or places.

use std::fmt;

use voxweir_voxel::{BlockBox, BlockId, BlockPos};
use voxweir_world::Edit;

use super::skin::Skin;

const MAX_RADIUS: u32 = 32;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Brush {
    pub(super) radius: u32,
    pub(super) is_cube: bool,
}

impl Brush {
    pub(super) fn grow(&mut self, step: i32) {
        self.radius = self.radius.saturating_add_signed(step).min(MAX_RADIUS);
    }

    pub(super) fn edit(self, centre: BlockPos, block: BlockId) -> Edit {
        match self.is_cube {
            true => Edit::Box {
                blocks: self.bounds(centre),
                block,
            },
            false => Edit::Sphere {
                centre,
                radius: self.radius,
                block,
            },
        }
    }

    pub(super) fn bounds(self, centre: BlockPos) -> BlockBox {
        let radius = self.radius as i32;
        BlockBox::new(centre.offset([-radius; 3]), centre.offset([radius; 3]))
    }

    pub(super) fn covers(self, centre: BlockPos, position: BlockPos) -> bool {
        let square = |axis: usize| (position.to_array()[axis] - centre.to_array()[axis]).pow(2);
        self.bounds(centre).contains(position)
            && (self.is_cube || (0..3).map(square).sum::<i32>() <= self.radius.pow(2) as i32)
    }

    /// About the origin.
    pub(super) fn skin(self) -> Skin {
        let centre = BlockPos::default();
        let all = self.bounds(centre).positions();
        let covers = |position| self.covers(centre, position);
        Skin::of(
            all.filter(|&at| covers(at)).map(|at| (at, BlockId::AIR)),
            covers,
        )
    }
}

/// Nothing for a single block.
impl fmt::Display for Brush {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.radius, self.is_cube) {
            (0, false) => Ok(()),
            (radius, false) => write!(out, ", radius {radius}"),
            (radius, true) => write!(out, ", cube of {}", 2 * radius + 1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_preview_has_the_faces_of_what_is_placed() {
        let faces = |radius, is_cube| Brush { radius, is_cube }.skin().faces().len();
        // From each of six sides, a ball shows a disc: of 1, 5 and 13 blocks.
        assert_eq!([0, 1, 2].map(|radius| faces(radius, false)), [6, 30, 78]);
        assert_eq!(faces(MAX_RADIUS, true), 6 * 65 * 65);
    }
}
