//! Which meshes a change to a chunk can alter.

use voxweir_mesh::Neighbourhood;
use voxweir_voxel::{CHUNK_SIZE, ChunkKey, VoxelPos};

/// A bit for each of [`Neighbourhood::OFFSETS`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Touched(u32);

impl Touched {
    pub(crate) const ALL: Self = Self((1 << 27) - 1);

    /// The chunks whose mesher, reading `reach` voxels past its border, sees this voxel.
    pub(crate) fn by(voxel: VoxelPos, reach: usize) -> Self {
        let [x, y, z] = voxel.to_array();
        let along = |coordinate: usize, stride: u32| {
            let (is_low, is_high) = (coordinate < reach, CHUNK_SIZE - coordinate <= reach);
            u32::from(is_low) | 1 << stride | u32::from(is_high) << (2 * stride)
        };
        Self(along(x, 1) * along(z, 3) * along(y, 9))
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn around(self, key: ChunkKey) -> impl Iterator<Item = ChunkKey> {
        let offsets = Neighbourhood::OFFSETS.into_iter().enumerate();
        offsets
            .filter(move |(index, _)| self.0 >> index & 1 == 1)
            .map(move |(_, offset)| key.offset(offset))
    }
}
