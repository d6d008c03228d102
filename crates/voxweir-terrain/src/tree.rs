//! The shapes of trees, as stacks of boxes, which mesh into few quads.

use crate::material::Material;

/// No crown reaches further from its trunk, in blocks.
pub(crate) const MAX_RADIUS: i64 = 3;

/// No tree is taller, in blocks.
pub(crate) const MAX_HEIGHT: i32 = 17;

/// A tree starts this far down, to meet ground that a coarse level has rounded. It only ever
/// replaces air.
const ROOT_DEPTH: i32 = 2;

/// A box of foliage: its lowest layer above the bare trunk, its thickness, and its reach from the
/// trunk along x and z.
type Tier = (i32, i32, [i64; 2]);

const OAK: &[Tier] = &[
    (0, 3, [3, 2]),
    (0, 3, [2, 3]),
    (3, 1, [2, 2]),
    (4, 1, [1, 1]),
];
const YOUNG_OAK: &[Tier] = &[(0, 3, [2, 2]), (3, 1, [1, 1])];
const BIRCH: &[Tier] = &[(0, 4, [2, 1]), (0, 4, [1, 2]), (4, 2, [1, 1])];
const SPRUCE: &[Tier] = &[
    (0, 2, [3, 3]),
    (2, 3, [2, 2]),
    (5, 4, [1, 1]),
    (9, 3, [0, 0]),
];
const FIR: &[Tier] = &[(0, 3, [2, 2]), (3, 3, [1, 1]), (6, 2, [0, 0])];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Tree {
    foliage: Material,
    crown: &'static [Tier],
    bare_trunk: i32,
}

/// A box of a tree, in blocks from the foot of its trunk.
pub(crate) struct Part {
    pub(crate) material: Material,
    pub(crate) bottom: i32,
    pub(crate) thickness: i32,
    pub(crate) reach: [i64; 2],
}

impl Tree {
    /// The kind that bears this foliage, in a size that random `bits` choose.
    pub(crate) fn new(foliage: Material, bits: u8) -> Self {
        let is_large = bits & 1 == 0;
        let (crown, shortest_trunk) = match foliage {
            Material::Needles => (if is_large { SPRUCE } else { FIR }, 2),
            Material::Amber => (BIRCH, 4),
            _ if is_large => (OAK, 4),
            _ => (YOUNG_OAK, 3),
        };
        let bare_trunk = shortest_trunk + i32::from(bits >> 1) % 3;
        Self {
            foliage,
            crown,
            bare_trunk,
        }
    }

    pub(crate) fn trunk(self) -> Part {
        let is_birch = self.foliage == Material::Amber;
        Part {
            material: if is_birch {
                Material::Birch
            } else {
                Material::Wood
            },
            bottom: -ROOT_DEPTH,
            thickness: ROOT_DEPTH + self.bare_trunk,
            reach: [0; 2],
        }
    }

    /// The whole tree as one box of foliage, for when it is only a voxel or two wide.
    pub(crate) fn silhouette(self) -> Part {
        let wide = self.crown().filter(|part| part.reach != [0; 2]);
        let top = wide.fold(0, |top, part| top.max(part.bottom + part.thickness));
        Part {
            material: self.foliage,
            bottom: -ROOT_DEPTH,
            thickness: ROOT_DEPTH + top,
            reach: self.crown[0].2,
        }
    }

    pub(crate) fn crown(self) -> impl Iterator<Item = Part> {
        self.crown
            .iter()
            .map(move |&(layer, thickness, reach)| Part {
                material: self.foliage,
                bottom: self.bare_trunk + layer,
                thickness,
                reach,
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tree_keeps_to_the_stated_size() {
        for foliage in [Material::Leaves, Material::Needles, Material::Amber] {
            for part in (0..=u8::MAX).flat_map(|bits| Tree::new(foliage, bits).crown()) {
                assert!(part.bottom + part.thickness <= MAX_HEIGHT);
                assert!(part.reach.iter().all(|&reach| reach <= MAX_RADIUS));
            }
        }
    }
}
