//! Which meshes a change to a chunk can alter.

use voxweir_mesh::Neighbourhood;
use voxweir_voxel::{CHUNK_SIZE, ChunkKey, VoxelPos};

use crate::edits::Change;

/// Light reaches 15 voxels. With one more, all the light within 16 blocks of an edit comes with its mesh.
const LIGHT_REACH: usize = 16;

/// What must be made again of a mesh.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Redo {
    Light,
    All,
}

/// Each has a bit for each of [`Neighbourhood::OFFSETS`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Touched {
    faces: u32,
    light: u32,
}

impl Touched {
    pub(crate) const ALL: Self = Self {
        faces: (1 << 27) - 1,
        light: 0,
    };

    /// What the change that this one reverses has touched.
    pub(crate) fn by_reverse(reverse: &Change, reach: usize) -> Self {
        let by_step = |step: &Change| {
            step.listed().map_or(Self::ALL, |voxels| {
                let each = voxels.map(|(voxel, _)| Self::by(voxel, reach));
                each.fold(Self::default(), Self::union)
            })
        };
        (reverse.steps().iter().map(by_step)).fold(Self::default(), Self::union)
    }

    /// The chunks that this voxel can light or shade from nearby, and those whose mesher, reading `reach`
    /// voxels past its border, sees it.
    fn by(voxel: VoxelPos, reach: usize) -> Self {
        let [x, y, z] = voxel.to_array();
        let within = |reach: usize| {
            let along = |coordinate: usize, stride: u32| {
                let (is_low, is_high) = (coordinate < reach, CHUNK_SIZE - coordinate <= reach);
                u32::from(is_low) | 1 << stride | u32::from(is_high) << (2 * stride)
            };
            along(x, 1) * along(z, 3) * along(y, 9)
        };
        Self {
            faces: within(reach),
            light: within(LIGHT_REACH),
        }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            faces: self.faces | other.faces,
            light: self.light | other.light,
        }
    }

    pub(crate) fn around(self, key: ChunkKey) -> impl Iterator<Item = (ChunkKey, Redo)> {
        let offsets = Neighbourhood::OFFSETS.into_iter().enumerate();
        offsets.filter_map(move |(index, offset)| {
            let redo = match [self.faces, self.light].map(|bits| bits >> index & 1 == 1) {
                [true, _] => Redo::All,
                [_, true] => Redo::Light,
                _ => return None,
            };
            Some((key.offset(offset), redo))
        })
    }
}
