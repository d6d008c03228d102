//! Checks of what is drawn for holes, overlaps and cracks.

use std::collections::{BTreeMap, BTreeSet};

use voxweir_mesh::SwapGroup;
use voxweir_voxel::{BlockPos, ChunkKey, Face, FaceSet, MAX_LEVEL};

use crate::fixture::Samples;

/// The drawn chunks that cover the top of the slab at a column.
pub(crate) fn covering(drawn: &BTreeSet<ChunkKey>, x: i32, z: i32) -> Vec<ChunkKey> {
    let finest = ChunkKey::containing(BlockPos::new(x, -1, z), 0);
    [finest]
        .into_iter()
        .chain(finest.ancestors())
        .filter(|key| drawn.contains(key))
        .collect()
}

pub(crate) fn columns(radius: i32) -> impl Iterator<Item = (i32, i32)> {
    let line = move || (-radius..radius).step_by(32);
    line().flat_map(move |x| line().map(move |z| (x, z)))
}

/// The seams of each drawn chunk, following a world's groups one at a time.
#[derive(Default)]
pub(crate) struct Screen(pub(crate) BTreeMap<ChunkKey, FaceSet>);

impl Screen {
    /// Checks after every group that what it drew overlaps nothing, and that wherever it meets
    /// another level both sides have a wall.
    pub(crate) fn apply(&mut self, groups: Vec<SwapGroup<Samples>>) {
        for group in groups {
            for change in &group {
                match change.mesh() {
                    Some(mesh) => self.0.insert(change.key(), mesh.seams),
                    None => self.0.remove(&change.key()),
                };
            }
            let drawn = group.iter().filter(|change| change.mesh().is_some());
            drawn.for_each(|change| self.check(change.key()));
        }
    }

    pub(crate) fn check(&self, key: ChunkKey) {
        assert_eq!(self.meeting(key, None), [key], "{key} overlaps another");
        for face in Face::ALL {
            for other in self.meeting(key.neighbour(face), Some(face.opposite())) {
                let is_closed =
                    self.0[&key].contains(face) && self.0[&other].contains(face.opposite());
                assert!(
                    is_closed || other.level() == key.level(),
                    "a crack between {key} and {other}"
                );
            }
        }
    }

    /// The drawn chunks that overlap a chunk, or only those on one of its faces.
    fn meeting(&self, key: ChunkKey, on: Option<Face>) -> Vec<ChunkKey> {
        let (min, max) = (key.bounds().min(), key.bounds().max());
        let mut found = Vec::new();
        for level in 0..=MAX_LEVEL {
            let [low, high] = [min, max].map(|corner| ChunkKey::containing(corner, level));
            let meets = |other: &ChunkKey| {
                let [low, high, at] = [low, high, *other].map(ChunkKey::coords);
                let side = |face: Face| [low, high][usize::from(face.is_positive())][face.axis()];
                (0..3).all(|axis| (low[axis]..=high[axis]).contains(&at[axis]))
                    && on.is_none_or(|face| at[face.axis()] == side(face))
            };
            found.extend(self.0.range(low..=high).map(|(&key, _)| key).filter(meets));
        }
        found
    }
}

pub(crate) fn is_covered_once(drawn: &BTreeSet<ChunkKey>, centre: i32, radius: i32) -> bool {
    columns(radius).all(|(x, z)| covering(drawn, centre + x, z).len() == 1)
}
