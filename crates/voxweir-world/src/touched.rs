//! Which meshes a change to a chunk can alter.

use voxweir_mesh::Neighbourhood;
use voxweir_voxel::{CHUNK_SIZE, ChunkKey, VoxelPos, VoxelSet};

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
            if let Change::Masked(masked) = step {
                return Self::by_all(&masked.1, reach);
            }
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

    /// The union of [`by`](Self::by) for each voxel, found a layer at a time.
    fn by_all(voxels: &VoxelSet, reach: usize) -> Self {
        let layers = voxels.rows().as_chunks::<CHUNK_SIZE>().0;
        let within = |reach: usize| {
            let reach = reach.min(CHUNK_SIZE);
            // The voxels that the chunk before sees, those that this one does, and those that the next does.
            let spans = [0..reach, 0..CHUNK_SIZE, CHUNK_SIZE - reach..CHUNK_SIZE];
            let mut bits = 0;
            for (y, ys) in spans.iter().enumerate() {
                let mut flattened = [0; CHUNK_SIZE];
                for layer in &layers[ys.clone()] {
                    (flattened.iter_mut().zip(layer)).for_each(|(all, row)| *all |= row);
                }
                for (z, zs) in spans.iter().enumerate() {
                    let row = flattened[zs.clone()].iter().fold(0, |all, row| all | row);
                    for (x, xs) in spans.iter().enumerate() {
                        let seen = u64::from(row) & ((1 << xs.end) - (1 << xs.start));
                        bits |= u32::from(seen != 0) << (x + 3 * z + 9 * y);
                    }
                }
            }
            bits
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use voxweir_voxel::Chunk;

    use super::*;

    fn coordinate() -> impl Strategy<Value = usize> {
        prop::sample::select(&[0, 1, 2, 15, 16, 29, 30, 31][..])
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_mask_touches_what_its_list_does(
            places in prop::collection::vec([coordinate(), coordinate(), coordinate()], 0..5),
            reach in 0..=CHUNK_SIZE + 1,
        ) {
            let mut voxels = VoxelSet::new();
            places.into_iter().for_each(|[x, y, z]| voxels.insert(VoxelPos::new(x, y, z)));
            let mut change = Change::Masked(Box::new((Chunk::AIR, voxels)));
            let by_mask = Touched::by_reverse(&change, reach);
            change.shrink();
            prop_assert!(change.listed().is_some());
            let by_list = Touched::by_reverse(&change, reach);
            prop_assert_eq!([by_mask.faces, by_mask.light], [by_list.faces, by_list.light]);
        }
    }
}
