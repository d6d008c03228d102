//! The outer faces of a set of blocks, which are what its preview shows.

use voxweir_voxel::{BlockId, BlockPos, Face};

/// Each is projected in every frame. It is enough for the largest brush.
const MOST_FACES: usize = 26_000;

#[derive(Default)]
pub(super) struct Skin(Vec<(BlockPos, Face, BlockId)>);

impl Skin {
    /// It is empty if it would have too many faces.
    pub(super) fn of(
        blocks: impl Iterator<Item = (BlockPos, BlockId)>,
        contains: impl Fn(BlockPos) -> bool,
    ) -> Self {
        let all =
            blocks.flat_map(|(position, block)| Face::ALL.map(|face| (position, face, block)));
        let outer = all.filter(|&(position, face, _)| !contains(position.neighbour(face)));
        let faces: Vec<_> = outer.take(MOST_FACES + 1).collect();
        match faces.len() > MOST_FACES {
            true => Self::default(),
            false => Self(faces),
        }
    }

    pub(super) fn faces(&self) -> &[(BlockPos, Face, BlockId)] {
        &self.0
    }
}
