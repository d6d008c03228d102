//! Orders chunks of any levels from near to far, as a walk of their octree would.

use std::cmp::Ordering;

use bevy::math::{IVec3, UVec3};

/// A chunk that sorts later cannot hide one that sorts earlier. That holds for any chunks that do not overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Depth(UVec3);

impl Depth {
    /// Along each axis, a bit is set for each split of the octree at which the chunk is on the far side from the eye.
    pub(super) fn new(origin: IVec3, eye: IVec3) -> Self {
        let along = |axis: usize| {
            let [chunk, eye] = [origin[axis], eye[axis]].map(|c| c.cast_unsigned() ^ (1 << 31));
            let Some(parting) = (chunk ^ eye).checked_ilog2() else {
                return 0;
            };
            let away = if chunk > eye { chunk } else { !chunk };
            away & ((1 << parting) - 1) | 1 << parting
        };
        Self(UVec3::new(along(0), along(1), along(2)))
    }
}

impl Ord for Depth {
    /// The highest split that parts two chunks decides.
    fn cmp(&self, other: &Self) -> Ordering {
        let differences = self.0 ^ other.0;
        let highest = (0..3).max_by_key(|&axis| differences[axis].checked_ilog2());
        let axis = highest.expect("there are three axes");
        self.0[axis].cmp(&other.0[axis])
    }
}

impl PartialOrd for Depth {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use bevy::math::DVec3;
    use voxweir_runtime::voxel::{BlockPos, ChunkKey};

    use super::*;

    #[test]
    fn a_ray_from_the_eye_meets_chunks_in_their_order() {
        let mut state = 7_u64;
        let mut random = move || {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            (state >> 40) as f64 / f64::from(1 << 23) - 1.0
        };
        let is_leaf =
            |key: &ChunkKey| key.level() == 0 || key.coords().iter().sum::<i32>() % 3 == 0;
        let leaf_at = |point: DVec3| {
            let mut around = (0..4)
                .rev()
                .map(|level| ChunkKey::containing(BlockPos::containing(point.into()), level));
            around.find(is_leaf).unwrap()
        };
        for _ in 0..300 {
            let [eye, step] =
                [400.0, 2.0].map(|scale| DVec3::new(random(), random(), random()) * scale);
            let mut met: Vec<_> = (0..500)
                .map(|steps| leaf_at(eye + step * f64::from(steps)))
                .collect();
            met.dedup();
            let depths = met
                .iter()
                .map(|key| Depth::new(key.origin().to_array().into(), eye.floor().as_ivec3()));
            assert!(
                depths.is_sorted_by(|near, far| near < far),
                "from {eye}: {met:?}"
            );
        }
    }
}
